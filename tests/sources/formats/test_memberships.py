"""Membership tables as people save them."""

import gzip
import io
import logging
import lzma
import unicodedata
import uuid
from itertools import product

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import feather, parquet
from shapes import edges_of

import hycut
from hycut import InputError
from hycut.sources.writing import write_table

CLEAN = "order,product,w\nA,tea,1.5\nA,café,1.5\nB,café,2\nB,007,2\nB,7,2\nNA,null,3\nNA,NA,3\n"
EXPECTED = {"A": ["tea", "café"], "B": ["café", "007", "7"], "NA": ["null", "NA"]}
COLUMNS = {"vertex": "product", "edge": "order"}
SEMICOLONS = CLEAN.replace(",", ";")

MESSY = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "commented header": "# " + CLEAN,
    "mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "titles": "Orders; all, of them\nMade,today,here\n\n" + CLEAN,
    "title with a quote": '"Big" orders, 5" and up\n' + CLEAN,
    "empty rows": "\n\n" + CLEAN.replace("\nB,007", "\n\n,,\n  \n,\nB,007") + "\n\n",
    "empty columns": "".join(f",{line.replace(',', ',,')},\n" for line in CLEAN.splitlines()),
    "rows end in a separator": CLEAN.replace("\n", ",\n").replace("w,", "w"),
    "header ends in a separator": CLEAN.replace("w\n", "w,\n"),
    "padding": CLEAN.replace(",", " ,\u00a0 "),
    "padded quotes": "".join('"' + r.replace(",", '", "') + '"\n' for r in CLEAN.splitlines()),
    "header case": CLEAN.replace("order,product,w", " ORDER ,Product,W"),
    "one decomposed": CLEAN.replace("café", unicodedata.normalize("NFD", "café"), 1),
    "weight given once": CLEAN.replace("A,café,1.5", "A,café,"),
    "repeated row": CLEAN + "A,tea,1.5\n",
    "empty ids": CLEAN + ",salt,1\nC, ,1\n",
}


@pytest.mark.parametrize("mess", MESSY)
def test_mess_gives_the_clean_result(read, mess):
    hg = read(MESSY[mess], weight="w", **COLUMNS)
    assert edges_of(hg) == EXPECTED
    assert hg.vertices.tolist() == ["tea", "café", "007", "7", "null", "NA"]
    assert hg.weights.tolist() == [1.5, 2, 3]


@pytest.mark.parametrize("size", [1, 2, 3, 7, 20])
def test_blocks_do_not_show(read, monkeypatch, size):
    monkeypatch.setattr("hycut.sources.files.streams.BLOCK_BYTES", size)
    monkeypatch.setattr("hycut.sources.tables.delimited._RUN_BYTES", size)
    for content in MESSY.values():
        assert edges_of(read(content, **COLUMNS)) == EXPECTED
    content = 'order,product\nA, "x\n\ny,"\nA,5" nail\nB,"1,2\n3,4"\nB,6" nail\n'
    expected = {"A": ["x\n\ny,", '5" nail'], "B": ["1,2\n3,4", '6" nail']}
    assert edges_of(read(content, **COLUMNS)) == expected
    with pytest.raises(InputError, match="line 9: a double quote"):
        read(content + 'C,"open\nC,salt\n', **COLUMNS)


def test_gzip_encoding_and_standard_input(read, monkeypatch):
    assert edges_of(read(gzip.compress(CLEAN.encode()), "IN.CSV.GZ", **COLUMNS)) == EXPECTED
    for encoding in ("cp1252", "utf-16"):
        with pytest.raises(InputError, match=f"line \\d.*UTF-8.*--encoding .*{encoding}"):
            read(CLEAN.encode(encoding), **COLUMNS)
        assert edges_of(read(CLEAN.encode(encoding), encoding=encoding, **COLUMNS)) == EXPECTED
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    assert edges_of(hycut.read("-", **COLUMNS)) == EXPECTED


def test_rows_with_an_empty_id_are_counted(read, caplog):
    with caplog.at_level(logging.INFO, "hycut"):
        read(MESSY["empty ids"] + ",,\n", **COLUMNS)
    assert "skipped 2 rows with an empty id" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("order,product,w\n", "has no row"),
        (CLEAN.replace("product", "produce"), "no column 'product'.*Did you mean 'produce'"),
        (CLEAN.replace(",w", ",w,product").replace("\n", ",x\n"), "2 columns named 'product'"),
        (CLEAN + "\n\nC,salt", "line 11: expected 3 cells"),
        (CLEAN + "C,salt, fine,1\n", "line 9: expected 3 cells"),
        (CLEAN.replace("B,007", 'B,"007'), "line 5: a double quote"),
        (CLEAN.replace("B,007,2", 'B,007,"2').replace("null,3", 'null,"3'), "line 5: a double"),
        ("Title\n\n" + CLEAN + "\nA,salt,4\n", "line 12: edge 'A' has conflicting weights"),
        (CLEAN + "C,salt,-1\n", "line 9: edge 'C' has weight -1"),
        (CLEAN + "C,salt,nan\n", "line 9, edge 'C': 'nan' is not a number"),
        (CLEAN + "C,salt,1e999\n", "'1e999' is too large"),
        (CLEAN + "C,salt,\n", "line 9: edge 'C' has no weight"),
        (CLEAN + 'C,salt,"2,5"\n', "is not a number"),
        (SEMICOLONS.replace("1.5", "1,500"), "line 2.*'1,500' could have a decimal comma"),
    ],
)
def test_errors_name_the_file_line_and_cause(read, content, message):
    with pytest.raises(InputError, match=rf"in\.csv.*{message}"):
        read(content, weight="w", **COLUMNS)


@pytest.mark.parametrize(
    ("cells", "decimal", "expected"),
    [
        (["1,500", "2"], ",", [1.5, 2]),
        (["1,500", "2"], ".", [1500, 2]),
        (["1.500", "2"], ",", [1500, 2]),
        (["0,125", "2"], None, [0.125, 2]),
        (["1.234,5", "2"], None, [1234.5, 2]),
        (["1,234.5", "1e-3"], None, [1234.5, 0.001]),
        (["1\u202f234,5", "+2"], None, [1234.5, 2]),
    ],
)
def test_decimal_marks(read, cells, decimal, expected):
    content = "vertex;edge;weight\na;1;{}\na;2;{}\n".format(*cells)
    assert read(content, decimal=decimal).weights.tolist() == expected


def test_columns_by_position(read):
    rows = "1,2\n3,2\n3,1\n"
    assert edges_of(read(rows, vertex=1, edge="2")) == {"2": ["1", "3"], "1": ["3"]}
    assert edges_of(read("who,what\n" + rows, vertex=1, edge=2)) == {"2": ["1", "3"], "1": ["3"]}
    names = "amy,chess\nbob,golf\n"
    with pytest.raises(InputError, match="Is that a header"):
        read(names, vertex=1, edge=2)
    assert read(names, vertex=1, edge=2, header=False).n_pins == 2
    assert read(names, vertex=1, edge=2, header=True).n_pins == 1


def test_a_delimited_cell_for_each_edge(read):
    mail = "id,to,w\nm1,a; b; c,2\nm2,b;d;,3\nm3,,1\n"
    with pytest.raises(InputError, match="split=';'"):
        read(mail, vertex="to", edge="id")
    hg = read(mail, vertex="to", edge="id", weight="w", split=";")
    assert edges_of(hg) == {"m1": ["a", "b", "c"], "m2": ["b", "d"]}
    assert hg.weights.tolist() == [2, 3]
    assert edges_of(read(mail, vertex="to", split=";")) == {"1": ["a", "b", "c"], "2": ["b", "d"]}
    assert read(mail, vertex="to", edge="id", split="").vertices.tolist() == ["a; b; c", "b;d;"]


def test_a_delimited_cell_for_each_vertex(read):
    clubs, columns = (
        "who,in,p\namy,chess; golf,1\nbob,golf,2\ncarl,,3\n",
        {"vertex": 1, "edge": "in"},
    )
    for more, options in product(("", "bob,golf; chess,2\n"), ({}, {"split": ";"})):
        with pytest.raises(InputError, match="edges like 'chess; golf'") as caught:
            read(clubs + more, **columns, **options)
        as_lists, as_names = caught.value.choices.values()
        hg = read(clubs, **columns, **as_lists, pin_weight="p")
        assert edges_of(hg) == {"chess": ["amy"], "golf": ["amy", "bob"]}
        assert hg.pin_weights.tolist() == [1, 1, 2]
        assert read(clubs, **columns, **as_names).edges.tolist() == ["chess; golf", "golf"]
    typed = {"vertex": ["amy", "bob"], "edge": [["chess", "golf"], ["golf"]]}
    assert edges_of(hycut.read(typed)) == edges_of(hg)
    with pytest.raises(InputError, match="not both"):
        hycut.read(typed, split=";")


def test_names_with_commas_are_no_lists():
    towns = ["Paris, France", "Lyon, France", "Bern, Switzerland"]
    assert hycut.read({"vertex": [1, 2, 3], "edge": towns}).n_edges == 3
    assert hycut.read({"vertex": [*towns, "Rome"] * 2, "edge": [1, 2] * 4}).n_vertices == 4


def test_a_dictionary_of_delimited_cells(tmp_path):
    table = pa.table({"v": ["b;a", None, "c; b", "b;a"]})
    parquet.write_table(table, path := tmp_path / "a.parquet", 3)
    expected = {"1": ["b", "a"], "3": ["c", "b"], "4": ["b", "a"]}
    assert edges_of(hycut.read(path, vertex="v", split=";")) == expected


def test_pin_weights_follow_their_pins(read):
    hg = read("e,v,p\nx,a,1\ny,a,2\nx,b,3\n", vertex="v", edge="e", pin_weight="p")
    assert hg.incidence().toarray().tolist() == [[1, 2], [3, 0]]


def test_options_without_effect_are_refused(read):
    with pytest.raises(InputError, match="'weight' does not apply to the format 'list'"):
        read("a,b\n", format="list", weight="w")
    with pytest.raises(InputError, match="different columns"):
        read(CLEAN, vertex="order", edge="ORDER")


@pytest.mark.parametrize("save", [parquet.write_table, feather.write_feather])
def test_typed_tables(tmp_path, save):
    table = pa.table(
        {
            "v": pa.array(["b ", None, "a", "b"]).dictionary_encode(),
            "e": [2.0, 2.0, 2.0, 1.0],
            "items": [[3, 1], [], None, [1]],
            "odd": [{"x": 1}] * 4,
        }
    )
    save(table, path := tmp_path / "no extension")
    assert edges_of(hycut.read(path, vertex="V", edge="e")) == {2: ["b", "a"], 1: ["b"]}
    assert edges_of(hycut.read(path, vertex="items")) == {"1": [3, 1], "4": [1]}
    with pytest.raises(InputError, match="neither text nor numbers"):
        hycut.read(path, vertex="odd", edge="e")


def test_workbooks(tmp_path):
    xlsxwriter = pytest.importorskip("xlsxwriter")
    with xlsxwriter.Workbook(path := tmp_path / "in.XLSX") as book:
        book.add_worksheet("Notes").write_row(0, 0, ["about", "this"])
        sheet = book.add_worksheet("Data")
        sheet.write(1, 1, "Title")
        for row, cells in enumerate([["Order", "Product"], [1, "007"], [1, 7], [2.5, "a,b"]], 3):
            sheet.write_row(row, 1, cells)
    assert edges_of(hycut.read(path, **COLUMNS)) == {"1": ["007", "7"], "2.5": ["a,b"]}
    with pytest.raises(InputError, match="sheet='Notes'"):
        hycut.read(path, format="list")
    assert edges_of(hycut.read(path, format="list", sheet="notes")) == {"1": ["about", "this"]}


@pytest.mark.parametrize(
    ("name", "edges"),
    [
        ("out.txt", {"1": ["Zed"], "2": ["amy", "bob"], "3": ["bob", "cy"]}),
        ("out.csv", {"Paris, France": ["amy", "bob"], "London": ["cy", "dee"]}),
        ("out.csv", {"a,b": ["a", "b"], "b,c,a": ["b", "c", "a"]}),
    ],
)
def test_our_own_files_raise_no_question(tmp_path, name, edges):
    hycut.write(hycut.Hypergraph(edges), tmp_path / name)
    found = hycut.read(tmp_path / name, format="list" if name.endswith("txt") else None)
    assert edges_of(found) == edges


def test_the_question_offers_likely_columns(read):
    with pytest.raises(InputError, match="vertex='Product', edge='Order ID'"):
        read("Order date,Customer,Order ID,Product\n2020,amy,1,tea\n2020,amy,1,milk\n")


def test_what_is_not_text(read):
    with pytest.raises(InputError, match=r"line 1: this is not UTF-8.*Unpack any archive"):
        read(lzma.compress(CLEAN.encode()), **COLUMNS)
    with pytest.raises(InputError, match="line 100,009: this is not UTF-8"):
        read((CLEAN + "é,é,1\n" * 100_000).encode() + b"\xe9,", **COLUMNS)
    with pytest.raises(InputError, match="Unknown encoding 'zlib'"):
        read(CLEAN, encoding="zlib", **COLUMNS)


def test_a_table_of_many_blocks(read, monkeypatch):
    monkeypatch.setattr("hycut.sources.tables.cells._MANY", 0)
    rows = [(f"v{i * 7919 % 5003}", f"e{i // 3 % 40_000}") for i in range(150_000)]
    hg = read("v,e\n" + "".join(f"{v},{e}\n" for v, e in rows), vertex="v", edge="e")
    found = zip(hg.vertices[hg.pins], hg.edges[hg.by_edge.row_of_entry()], strict=True)
    assert set(found) == set(rows)


def test_uuids():
    ids = [uuid.UUID(int=i) for i in (2, 1, 2)]
    table = pa.table({"vertex": pa.array([i.bytes for i in ids], pa.uuid()), "edge": [1, 1, 2]})
    assert edges_of(hycut.read(table)) == {1: [str(ids[0]), str(ids[1])], 2: [str(ids[0])]}


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("to\na;b\nb;c\n", {"vertex": "to", "split": ";"}),
        ("1,a;b\n2,b;c\n", {"vertex": 2, "edge": 1, "split": ";", "header": False}),
        ('id;to\n1;"a;b"\n2;"b;c"\n', {"vertex": "to", "split": ";"}),
        ("to,x\n\"['a', 'b']\",\n\"['b', 'c']\",\n[],\n", {"vertex": "to", "split": ","}),
        ('to\n"[a, b]"\n"[b, c]"\n', {"vertex": "to", "split": ","}),
        ("a 1\nb 1\nb 2\nc 2\n", {"vertex": 1, "edge": 2, "header": False}),
        ("v,e\na,1\nb,1\n\ufeffv,e\nb,2\nc,2\n", {"vertex": "v", "edge": "e"}),
    ],
)
def test_more_ways_to_save_memberships(read, content, options):
    hg = read(content, **options)
    assert (edges_of(hg), hg.n_vertices) == ({"1": ["a", "b"], "2": ["b", "c"]}, 3)


def test_nan_is_written_as_an_empty_cell(tmp_path):
    values = [0.5, np.nan]
    write_table({"a": np.array(values, "f4"), "b": values, "c": pa.array(values)}, tmp_path / "t")
    assert (tmp_path / "t").read_text() == "a,b,c\n0.5,0.5,0.5\n,,\n"
