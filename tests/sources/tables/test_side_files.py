import pytest

from hycut import InputError
from hycut.base.ids import Ids
from hycut.sources.files.options import Options
from hycut.sources.layout.settle import Expected
from hycut.sources.tables.labels import read_labels
from hycut.sources.tables.side_files import find_text, read_columns


@pytest.fixture
def file(tmp_path):
    def make(content):
        (path := tmp_path / "side.csv").write_bytes(content.encode())
        return path

    return make


@pytest.mark.parametrize("vertices", [None, Ids(["2", "3", "1"]), Ids([2, 3, 1])])
@pytest.mark.parametrize(
    "content",
    [
        "vertex,cluster\n1,x\n2,y\n3,x\n",
        "Who;What;Note\r\n3;x;\r\n\r\n1; x;hm\r\n2;y;\r\n2;y;\r\n",
        "1\tx\n2\ty\n3\tx\n",
        "label,community\n1,x\n2,y\n3,x\n",
        "label,vertex\nx,1\ny,2\nx,3\n",
        "1 x\n2  y\n3 x\n",
        "x\ny\nx\n\n",
        "label\nx\ny\nx",
    ],
)
def test_labels(file, content, vertices):
    labels = read_labels(file(content), vertices)
    assert labels.aligned(Ids([2, 3, 4, 1])).tolist() == ["y", "x", None, "x"]


def test_the_vertices_settle_the_header(file):
    vertices = Ids(["amy", "dan"])
    for header in ("", "person,team\n"):
        labels = read_labels(file(header + "amy,sales\ndan,legal\n"), vertices)
        assert labels.aligned(vertices).tolist() == ["sales", "legal"]
    assert read_labels(file("amy,\ndan,legal\n"), vertices).ids.array.tolist() == ["dan"]


def test_a_rare_first_label_is_no_header(file):
    assert read_labels(file("rare\n" + "a\nb\n" * 20)).labels[0] == "rare"


def test_bad_labels(file):
    with pytest.raises(InputError, match="line 4: vertex 'a' has two labels, '1' and '2'"):
        read_labels(file("vertex,label\na,1\nb,1\na,2\n"))
    with pytest.raises(InputError, match="Which holds each vertex's cluster"):
        read_labels(file("vertex,age,team\na,31,x\nb,44,y\n"))
    for content in ("vertex,team\n", "vertex,team\n,\n", "who,team\namy,\n", "a,b,c\n,,x\n"):
        with pytest.raises(InputError):
            read_labels(file(content), Ids(["amy"]))
    with pytest.raises(InputError, match="empty lines"):
        read_labels(file("1\n\n2\n1\n"))
    labels = read_labels(file("vertex,label\na,1\nb,1\n"))
    with pytest.raises(InputError, match="unknown vertex 'b'"):
        labels.aligned(Ids(["a"]))
    assert labels.aligned(Ids(["a"]), allow_unknown=True).tolist() == ["1"]


def test_columns(file):
    columns = read_columns(file("Points\n\nname;;X\n a ;;1,5\n;;\nb;;\n"), Options(), Expected())
    assert columns.table.to_pydict() == {"name": ["a", "b"], "X": ["1,5", None]}
    assert columns.where(1).endswith("line 6")


def test_names_find_ids_by_their_text():
    assert find_text(Ids([7, "é"]), ["e\u0301", "7", "007", ""]).tolist() == [1, 0, -1, -1]
