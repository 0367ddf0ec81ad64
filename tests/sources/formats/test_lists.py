"""Edge lists as people save them."""

import pytest
from shapes import edges_of

from hycut import InputError


@pytest.mark.parametrize(
    "content",
    [
        "amy,bob\nbob,#c,007\n",
        "amy bob\n  bob #c   007 ",
        "\ufeffamy;bob;\r\n\r\n;;\r\nbob ; #c;007\r\n",
        "# made by hand, today\namy\tbob\rbob\t#c\t007\r",
        '"amy", "bob"\n"bob","#c",007,bob\n',
        "########\n## notes\namy,bob\nbob,#c,007\n",
        "Our meetings,,\n,,\namy,bob,\nbob,#c,007\n",
        "sep=:\namy:bob\nbob:#c:007\n",
    ],
)
def test_lists(read, content):
    assert edges_of(read(content, format="list")) == {
        "1": ["amy", "bob"],
        "2": ["bob", "#c", "007"],
    }


def test_names_in_lists(read):
    hg = read('"Lee, Amy",bob b\n"5"" nail",bob b\n', format="list")
    assert hg.vertices.tolist() == ["Lee, Amy", "bob b", '5" nail']
    assert read('5" nail,x\n6" nail,x\n', format="list").n_vertices == 3
    assert read("10,9\n2,1\n", format="list").vertices.tolist() == ["1", "2", "9", "10"]
    assert edges_of(read("\nx,y\na,b\n", format="list", header=True)) == {"1": ["a", "b"]}
    with pytest.raises(InputError, match="line 2: a double quote"):
        read('a,b\n"c,d\ne,f\n', format="list")


@pytest.mark.parametrize("top", ["", "source,target\n", "My edges, 2nd try\n\nfrom to\n"])
@pytest.mark.parametrize("rows", ["1,2\n2,3,4\n", "1 2\n2\t3  4\n"])
def test_words_above_a_list_of_numbers(read, top, rows):
    assert edges_of(read(top + rows, format="list")) == {"1": ["1", "2"], "2": ["2", "3", "4"]}


def test_doubtful_lists(read):
    with pytest.raises(InputError, match="Is that a header"):
        read("x,1\n1,2\n2,3\n", format="list")
    assert read("x,1\n1,2\n2,3\n", format="list", header=False).n_edges == 3
    with pytest.raises(InputError, match="separator='space'"):
        read("a b\nb c,d\n", format="list")
    assert read("a b\nb c,d\n", format="list", separator="space").n_vertices == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{1, 2, 3}\n{2, 4}\n", "line 1: the brackets"),
        ("['a', 'b']\n['b', 'c']\n", "line 1: the brackets"),
        ("1 2 {}\n2 3 {}\n", "line 1: the brackets"),
        ("a b {'weight': 3}\nb c {'weight': 1}\n", "line 1: the brackets"),
        ("a b 2\nb c 0.25\n", "line 2: '0.25' looks like a weight"),
        ("1,2\n2,3,1.0,4.0\n", "line 2: '1.0' stands among whole numbers"),
        ("1,2,3\n2,3\n3 4\n", "line 3: '3 4' stands among"),
        ("1 2 3\n#2 5\n2 3 4\n", "line 2: '#2' stands among"),
        ("1 2 # first\n2 3\n", "line 1: '#' stands among"),
        ('"a,b"\n"b,c"\n', "line 1: .* no line has two"),
        ("a\uff0cb\nb\uff0cc\n", "line 1: .* no line has two"),
        ("a b\nb\u00a0c\nc a\n", "line 2: a no-break space"),
        ("```csv\na,b\nb,c\n```\n", "line 1: '```csv' is Markdown"),
        ("Lee, A;Ray, B\nDo, C\n", "both ';' and ','"),
        ("source,target\namy,bob\n", "Is that a header"),
        ("meetings\n" + "amy,bob\nbob,carl\n" * 10, "unlike its other lines. Is that a header"),
        ("green tea\ntea,milk\nmilk,eggs\n", "unlike its other lines"),
        ("Team meetings\namy bob\nbob carl\n", "unlike its other lines"),
        ("Meetings, in May\namy,bob\nbob,carl\n", "unlike its other lines"),
        ("our meetings\n" + "a b\nb c\n" * 10, "unlike its other lines"),
        ("Meetings\nMay\namy,bob\nbob,carl\n", "If they are a title"),
        ("#made by us\namy bob\nbob carl\n", "line 1: '#made' may be a comment"),
        ("#comment\namy,bob\n#later\nbob,carl\n", "line 1: '#comment' may be a comment"),
        ("Ice cream\nmilk,bread\nbread,eggs\n", "Is that a header"),
        ('"V1","V2"\n1,2\n2,3\n', "Is that a header"),
    ],
)
def test_lists_that_would_be_misread(read, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content, format="list")
    for way_out in caught.value.choices.values():
        assert read(content, format="list", **way_out).n_edges


@pytest.mark.parametrize(
    ("content", "n_vertices"),
    [
        ("v1,v2\nv3,v4\n", 4),
        ("#a\n#b,#c\nd,#b\ne\n", 5),
        ("amy,bob\nbob,cy\n#1 fan\ncy,dee\n", 5),
        ("zed\namy,bob\nbob,cy\n", 4),
        ("#a,x\n#b,x\n", 3),
        ("Al Do\nBo Ray,Cy Lu\nCy Lu\nCy Lu,Ed\nEd,Cy Lu\n", 4),
        ("v9\nv1,v2\nv2,v3\n", 4),
        ("x,y\na,b\nb,c\n", 5),
        ("1.1,1.2\n1.2,2\n", 3),
        ("a (x),b (y)\nb (y),c (z)\n", 3),
    ],
)
def test_lists_that_only_look_odd(read, content, n_vertices):
    assert read(content, format="list").n_vertices == n_vertices


@pytest.mark.parametrize("top", ["Our members\n\n", "Our meetings\n\nwho,else\n"])
def test_a_header_and_perhaps_a_title(read, top):
    assert read(top + "a,b\nb,c\n", format="list", header=True).n_pins == 4


def test_with_a_separator_every_cell_is_a_name(read):
    content = "Ice cream\n#1\nmilk,bread\nbread,eggs\n"
    assert read(content, format="list", separator=",").n_edges == 4


def test_quotes_span_the_blocks_of_a_long_list(read):
    names = ["," * 999 + "a", "," * 1000 + "b"]
    hg = read('"{}","{}"\n'.format(*names) * 500, format="list", separator=",", header=False)
    assert (hg.vertices.tolist(), hg.n_pins) == (names, 1000)
