"""The same baskets in every shape that people keep them in."""

import bz2
import gzip
import io
import json
import zipfile

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import dataset, parquet
from shapes import edges_of

import hycut
from hycut import Hypergraph, InputError, LimitError
from hycut.sources.files.options import AmbiguousError

GOODS = ["fig", "oat", "rye", "nut", "pea", "yam", "kale"]
BY_NAME = {"vertex": "good", "edge": "sale"}


def random_baskets(seed=0):
    rng = np.random.default_rng(seed)
    return [rng.choice(GOODS, 2 + i % 3, replace=False).tolist() for i in range(14)]


def sets_of(edges):
    edges = edges_of(edges).values() if isinstance(edges, Hypergraph) else edges
    return [set(edge) for edge in edges]


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def pins(baskets):
    return [(f"s{i}", good) for i, basket in enumerate(baskets) for good in basket]


def flags(baskets, no="0", yes="1"):
    return [[(no, yes)[good in basket] for good in GOODS] for basket in baskets]


def padded(baskets, gap=""):
    return [basket + [gap] * (4 - len(basket)) for basket in baskets]


def keyed(rows, prefix=""):
    return [[f"{prefix}{i}", *row] for i, row in enumerate(rows)]


SHAPES = {
    "memberships": lambda b: lines([("sale", "good"), *pins(b)]),
    "memberships without a header": lambda b: lines(pins(b)),
    "colons": lambda b: lines([(*pin, 4) for pin in pins(b)], "::"),
    "trailing spaces": lambda b: lines([(*pin, "") for pin in pins(b)], " "),
    "aligned": lambda b: "".join(f"{e:<8}{v:>6}\n" for e, v in [("sale", "good"), *pins(b)]),
    "lists": lines,
    "padded": lambda b: lines(padded(b)),
    "padded with NaN": lambda b: lines(padded(b, "NaN")),
    "index": lambda b: lines(keyed(padded(b))),
    "quoted index": lambda b: lines([f'"{cell}"' for cell in row] for row in keyed(padded(b))),
    "header": lambda b: lines([range(4), *padded(b)]),
    "index and header": lambda b: lines([["", *range(4)], *keyed(padded(b))]),
    "two kinds of padding": lambda b: lines(padded(b[:7], "NaN") + padded(b[7:], "None")),
    "numbered headings": lambda b: lines([[f"Item {i}" for i in range(4)], *padded(b)]),
    "sizes first": lambda b: lines([len(own), *row] for own, row in zip(b, padded(b), strict=True)),
    "NumPy's arrays": lambda b: lines([["n", "goods"], *keyed([np.array(own)] for own in b)]),
    "named lists": lambda b: lines(keyed(b, "s")),
    "one-hot": lambda b: lines([GOODS, *flags(b)]),
    "one-hot with a blank row": lambda b: lines([GOODS, [""] * len(GOODS), *flags(b)]),
    "Booleans": lambda b: lines([GOODS, *flags(b, "False", "True")], ";"),
    "one-hot with an index": lambda b: lines([["", *GOODS], *keyed(flags(b))]),
    "one-hot with names": lambda b: lines([["sale", *GOODS], *keyed(flags(b, "", "x"), "s")]),
    "one-hot with numbers": lambda b: lines([["sale", *GOODS], *keyed(flags(b), "10")]),
    "JSON lines": lambda b: lines([json.dumps({"n": i, "goods": v})] for i, v in enumerate(b)),
}


def offered(source):
    with pytest.raises(AmbiguousError) as caught:
        hycut.read(source)
    return caught.value


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", SHAPES)
def test_every_offer_does_as_it_says_and_one_is_right(tmp_path, shape, seed):
    baskets, path = random_baskets(seed), tmp_path / "in.txt"
    path.write_text(SHAPES[shape](baskets))
    question, results = offered(path), []
    for way, options in question.choices.items():
        results.append(hg := hycut.read(path, **options))
        counts = f"{hg.n_vertices} vertices, {hg.n_edges} edges and {hg.n_pins} pins"
        assert counts in question.outcomes[way]
        assert not {"NaN", "False", "True", "x", ""} & set(hg.vertices)
    assert sets_of(baskets) in map(sets_of, results)


@pytest.mark.parametrize("shape", ["one-hot", "Booleans", "one-hot with an index"])
def test_flags_are_not_taken_for_a_list(read, shape):
    with pytest.raises(AmbiguousError, match="one-hot"):
        read(SHAPES[shape](random_baskets()), format="list")


def test_a_table_of_categories_is_first_offered_as_one(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "in.csv"
    rows = zip(rng.choice(GOODS, 300), *rng.integers(4, size=(2, 300)), strict=True)
    path.write_text(lines([("good", "rank", "size"), *rows]))
    formats = [options.get("format") for options in offered(path).choices.values()]
    assert formats[0] == "table"
    assert "list" not in formats


def test_leading_columns_on_request(read):
    baskets = random_baskets()
    hg = read(lines(keyed(keyed(baskets, "day"), "s")), format="list", id=1, ignore=2)
    assert edges_of(hg) == {f"s{i}": basket for i, basket in enumerate(baskets)}


def test_frames():
    pd = pytest.importorskip("pandas")
    baskets = random_baskets()
    index = range(100, 100 + len(baskets))
    wide = pd.DataFrame(padded(baskets, None), index)
    hot = pd.DataFrame(flags(baskets, False, True), index, GOODS)
    for frame in wide, hot, hot.astype(int), hot.astype(pd.SparseDtype(bool)):
        hg = hycut.read(frame, **next(iter(offered(frame).choices.values())))
        assert (sets_of(hg), hg.edges.tolist()) == (sets_of(baskets), list(index))
    for frame in wide, wide.astype("string"):
        assert sets_of(Hypergraph(frame.to_numpy().tolist())) == sets_of(baskets)


@pytest.mark.parametrize("gap", [None, float("nan")])
def test_gaps_are_never_vertices(gap):
    hg = Hypergraph([[3, 1, gap], [1, 2, 3]], pin_weights=[[1, 2, 9], [3, 4, 5]])
    assert (hg.vertices.tolist(), hg.pin_weights.tolist()) == ([1, 2, 3], [1, 2, 3, 4, 5])


def zipped(*members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return stream.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    "zip": lambda data: zipped(("in/sales.csv", data), ("__MACOSX/._sales.csv", b"\0")),
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_compression(read, suffix):
    baskets, pack = random_baskets(), PACKERS[suffix]
    packed = pack(SHAPES["memberships"](baskets).encode())
    assert sets_of(read(packed, f"in.csv.{suffix}", **BY_NAME)) == sets_of(baskets)
    with pytest.raises(InputError, match="cut off"):
        read(packed[:-9], f"in.csv.{suffix}", **BY_NAME)
    with pytest.raises(LimitError, match="200 times"):
        read(pack(b"sale,good\n" + b"a,b\n" * 2**24), f"in.csv.{suffix}", **BY_NAME)


@pytest.mark.parametrize("name", ["out.csv.bz2", "out.json.zst", "out.txt.bz2"])
def test_writing_compressed(tmp_path, name):
    baskets, path = random_baskets(), tmp_path / name
    hycut.write(Hypergraph(baskets), path)
    assert b"kale" in pa.input_stream(path).read()
    assert sets_of(hycut.read(path, format="list" if "txt" in name else None)) == sets_of(baskets)


def test_a_zip_of_two_tables_names_them(read):
    with pytest.raises(InputError, match=r"one file, not 'a\.csv', 'b\.csv'"):
        read(zipped(("a.csv", "x"), ("b.csv", "y")), "in.zip")


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_parts(tmp_path, suffix):
    baskets = random_baskets()
    rows, paths = pins(baskets), [tmp_path / f"part-{i}.{suffix}" for i in range(4)]
    for i, (path, part) in enumerate(
        zip(paths, [rows[:6], [], rows[6:20], rows[20:]], strict=True)
    ):
        table = [row[:: (-1) ** i] for row in [("sale", "good"), *part]]
        if suffix == "csv":
            path.write_text(lines(table))
        else:
            parquet.write_table(pa.table({c[0]: c[1:] for c in zip(*table, strict=True)}), path)
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / f".part-0.{suffix}.crc").write_bytes(b"\0crc")
    sources = [tmp_path, tmp_path / f"*.{suffix}", paths, dataset.dataset(paths, format=suffix)]
    for source in sources:
        assert sets_of(hycut.read(source, **BY_NAME)) == sets_of(baskets)


def test_a_folder_names_a_column(tmp_path):
    baskets = random_baskets()
    sales, goods = zip(*pins(baskets), strict=True)
    parquet.write_to_dataset(pa.table({"sale": sales, "good": goods}), tmp_path, ["good"])
    hg = hycut.read(tmp_path, **BY_NAME)
    assert {e: set(v) for e, v in edges_of(hg).items()} == {
        f"s{i}": set(basket) for i, basket in enumerate(baskets)
    }


def test_errors_name_the_part(tmp_path):
    (tmp_path / "a.csv").write_text("sale,good,n\n1,fig,2\n1,oat,1\n")
    (tmp_path / "b.csv").write_text("sale,good,n\n2,fig,1\n2,oat,many\n")
    with pytest.raises(InputError, match=r"b\.csv, line 3"):
        hycut.read(tmp_path, pin_weight="n", **BY_NAME)
    (tmp_path / "c.csv").write_text("sale,good\n3,fig\n")
    with pytest.raises(InputError, match=r"c\.csv has the columns 'sale', 'good', unlike"):
        hycut.read(tmp_path, **BY_NAME)


def test_a_command_never_writes_over_a_part(cli, tmp_path):
    text = SHAPES["memberships"](random_baskets())
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(text)
    for source in tmp_path, tmp_path / "*.csv":
        outcome = cli("cluster", source, "--vertex=good", "--edge=sale", "-o", tmp_path / "b.csv")
        assert (bool(outcome.status), (tmp_path / "b.csv").read_text()) == (True, text)


def right_offer_exists(source, baskets):
    results = [hycut.read(source, **options) for options in offered(source).choices.values()]
    return sets_of(baskets) in map(sets_of, results)


@pytest.mark.parametrize("kind", [float, "Int64"])
@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("header", [False, True])
def test_padded_numbers(tmp_path, kind, index, header):
    pd = pytest.importorskip("pandas")
    numbers = [[str(20 + GOODS.index(good)) for good in own] for own in random_baskets()]
    frame = pd.DataFrame(padded(numbers, None)).astype(float).astype(kind).astype({0: int})
    frame.to_csv(tmp_path / "in.csv", index=index, header=header)
    assert right_offer_exists(tmp_path / "in.csv", numbers)


@pytest.mark.parametrize("name", [None, "sale"])
@pytest.mark.parametrize("suffix", ["parquet", "feather"])
def test_a_stored_index_names_the_rows(tmp_path, name, suffix):
    pd = pytest.importorskip("pandas")
    baskets, path = random_baskets(), tmp_path / f"in.{suffix}"
    index = pd.Index(np.random.default_rng(0).permutation(len(baskets)), name=name)
    hot, wide = (
        pd.DataFrame(flags(baskets, 0, 1), index, GOODS),
        pd.DataFrame(padded(baskets, None), index),
    )
    for frame in hot, wide.rename(columns=str):
        getattr(frame, f"to_{suffix}")(path)
        hg = hycut.read(path, **next(iter(offered(path).choices.values())))
        assert (sets_of(hg), list(map(int, hg.edges))) == (sets_of(baskets), list(index))
        assert list(map(int, hycut.read(path, format="table").vertices)) == list(index)


def test_counts_in_place_of_flags(read):
    hg = read("sale,fig,oat\n101,1,2\n102,3,0\n103,0,1\n", format="one-hot")
    assert edges_of(hg) == {"101": ["fig", "oat"], "102": ["fig"], "103": ["oat"]}
    assert read("fig,oat,rye\n2,0,1\n1,1,0\n0,1,1\n", format="one-hot").n_vertices == 3


def test_what_the_sample_missed(read):
    assert read("a,b,c\nb,c,a\n" * 400 + "a,NaN,NaN\n", format="list").n_vertices == 3
    with pytest.raises(InputError, match="line 601 lacks the number"):
        read(lines(keyed([["a", "b"]] * 600)) + "c,d\n", format="list")


def test_each_part_of_a_list_has_its_own_layout(tmp_path):
    texts = [
        "oat milk,tea\ntea,eggs,jam\n",
        "oat milk\nrye bread\n",
        ",0,1\n0,tea,NaN\n1,jam,tea\n",
    ]
    for i, text in enumerate(texts):
        (tmp_path / f"{i}.txt").write_text(text)
    lists = [["oat milk", "tea"], ["tea", "eggs", "jam"], ["oat milk"], ["rye bread"]]
    assert right_offer_exists(tmp_path, [*lists, ["tea"], ["jam", "tea"]])


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_parts_in_which_integers_became_floats(tmp_path, suffix):
    pd = pytest.importorskip("pandas")
    for i, goods in enumerate([[17, 18], [18, None]]):
        frame = pd.DataFrame({"sale": i, "good": goods})
        getattr(frame, f"to_{suffix}")(tmp_path / f"{i}.{suffix}")
    assert list(map(str, hycut.read(tmp_path, **BY_NAME).vertices)) == ["17", "18"]


def test_ids_never_merge(read, tmp_path):
    table = pa.table({"sale": ["007", "7"], "good": ["fig", "oat"]})
    parquet.write_to_dataset(table, tmp_path, ["sale"])
    assert hycut.read(tmp_path, **BY_NAME).edges.tolist() == ["007", "7"]
    with pytest.raises(InputError, match="too long"):
        read(f"[{10**19}, {10**19 + 1}]\n", "in.jsonl", vertex="vertices")


def test_a_frame_without_rows():
    pd = pytest.importorskip("pandas")
    with pytest.raises(InputError, match="empty"):
        hycut.read(pd.DataFrame({"a": pd.Series([], dtype=str)}), format="list")
