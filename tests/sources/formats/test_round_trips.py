"""Whatever a format does not warn of losing comes back."""

import json
import warnings
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hycut
from hycut import Hypergraph
from hycut.base.attributes import Attributes

FILES = {
    "a.csv": {},
    "a.tsv.gz": {},
    "a.parquet": {},
    "a.xlsx": {},
    "table.arrow": {"format": "membership"},
    "a.txt": {"format": "list"},
    "a.hgr": {},
    "a.mtx": {},
    "a-nverts.txt": {},
    "a.json": {},
    "a.arrow": {},
    "a.arrow.gz": {},
    "triples.tsv": {"format": "d4m-triples", "vertex": "rows"},
    "d4m.csv": {"format": "d4m-table", "vertex": "rows"},
}
AWKWARD = [
    "007",
    "7",
    "NA",
    "=1+1",
    "#",
    "%",
    "# x",
    "sep=;",
    "vertex",
    "<r>x</r>",
    "_x000D_",
    "1.0",
    "0.5",
    "{}",
    "##",
]
NAMES = st.sampled_from(AWKWARD) | st.text('ab1,;|\t "\n\\é語#', min_size=1, max_size=4).filter(
    lambda name: name == name.strip()
)


@st.composite
def hypergraphs(draw):
    vertices = draw(st.lists(NAMES, min_size=2, max_size=6, unique=True))
    edges = draw(st.lists(NAMES, min_size=1, max_size=5, unique=True))
    members = st.lists(st.integers(0, len(vertices) - 1), unique=True)
    groups = [[0, 1]] + [draw(members) for _ in edges[1:]]
    pins = [pin for group in groups for pin in group]

    def maybe(values, count):
        return draw(st.none() | st.lists(values, min_size=count, max_size=count))

    records = st.dictionaries(st.sampled_from("xy"), st.integers(0, 9) | NAMES, min_size=1)
    return Hypergraph.from_arrays(
        np.cumsum([0, *map(len, groups)]),
        pins,
        vertices,
        edges,
        weights=maybe(st.integers(0, 9), len(edges)),
        pin_weights=maybe(st.sampled_from([0.1, 1 / 3, 2.0, 1e-30, 1.234]), len(pins)),
        directions=maybe(st.integers(0, 3), len(pins)),
        vertex_weights=maybe(st.integers(0, 9), len(vertices)),
        attributes=Attributes(
            draw(st.dictionaries(st.sampled_from(vertices), records)),
            pins=draw(st.dictionaries(st.just((edges[0], vertices[1])), records)),
        ),
    )


def contents(hg, lost="", numbered=False):
    """Everything about a hypergraph but what `lost` names, in a form that compares."""

    def kept(feature, values, count):
        return [None] * count if feature in lost or values is None else values.tolist()

    names = list(range(hg.n_vertices)) if numbered else hg.vertices.tolist()
    pins = list(
        zip(
            [names[pin] for pin in hg.pins],
            kept("pin weights", hg.pin_weights, hg.n_pins),
            kept("directions", hg.directions, hg.n_pins),
            strict=True,
        )
    )
    edges = zip(
        kept("edge ids", hg.edges, hg.n_edges),
        kept("edge weights", hg.weights, hg.n_edges),
        [set(pins[a:b]) for a, b in zip(hg.offsets, hg.offsets[1:], strict=False)],
        strict=True,
    )
    weights = kept("vertex weights", hg.vertex_weights, hg.n_vertices)
    vertices = zip(names, weights, hg.by_vertex.sizes, strict=True)
    return (
        [edge for edge in edges if edge[2] or "empty edges" not in lost],
        {name: weight for name, weight, degree in vertices if degree or "isolated" not in lost},
        None if "attributes" in lost else hg.attributes,
    )


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(hg=hypergraphs())
def test_round_trip(tmp_path_factory, name, hg):
    if name.endswith("xlsx"):
        pytest.importorskip("xlsxwriter")
    path = tmp_path_factory.mktemp("trip") / name
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        hycut.write(hg, path, format=FILES[name].get("format"))
    lost = "".join(str(warning.message) for warning in caught)
    is_membership = name in ("a.csv", "a.tsv.gz", "a.parquet", "a.xlsx", "table.arrow")
    back = hycut.read(
        path, **FILES[name], **dict.fromkeys(["split", "edge_split"] * is_membership, "")
    )
    if "nverts" in name:  # The ids come back as names.
        assert len(back.attributes.vertices) == hg.n_vertices
        lost += "attributes"
    numbered = name.endswith((".hgr", ".mtx", "nverts.txt"))
    assert contents(back, lost, numbered) == contents(hg, lost, numbered)
    assert not lost or not name.startswith(("a.json", "a.arrow"))


@pytest.mark.filterwarnings("ignore::hycut.HycutWarning")
@pytest.mark.parametrize("name", [name for name in FILES if "xlsx" not in name])
def test_batches_do_not_show(tmp_path, monkeypatch, name):
    hg = Hypergraph([[0, 1, 2, 3, 4], [], [1], [2, 5], [0, 5], []], weights=[1, 2, 3, 4, 5, 6])
    results = []
    for size in (2, 100):
        monkeypatch.setattr("hycut.sources.formats.batches.BATCH_PINS", size)
        monkeypatch.setattr("hycut.sources.formats.one_hot.BATCH_PINS", size)
        hycut.write(hg, tmp_path / name, format=FILES[name].get("format"))
        results.append(contents(hycut.read(tmp_path / name, **FILES[name])))
    assert results[0] == results[1]
    assert sum(len(edge[2]) for edge in results[0][0]) == 10


@pytest.mark.parametrize("name", ["a.arrow", "a.json"])
@pytest.mark.parametrize(
    "hg",
    [
        Hypergraph([]),
        Hypergraph([], vertices=["b", "a"]),
        Hypergraph([[]]),
        Hypergraph({5: [1, "1", " a", ""], "5": [2**70, "a\0"]}),
        Hypergraph({9: [3, 1], 2: [1]}, vertices=[3, 2, 1]),
    ],
)
def test_complete_formats_keep_any_ids(tmp_path, name, hg):
    hycut.write(hg, tmp_path / name)
    back = hycut.read(tmp_path / name)
    assert contents(back) == contents(hg)
    assert back.vertices.tolist() == hg.vertices.tolist()


@pytest.mark.parametrize("ids", [[1, "1"], ["a", " a"], ["", "b"], ["é", "e\u0301"]])
def test_ids_that_would_merge_are_refused(tmp_path, ids):
    with pytest.raises(hycut.InputError, match="Rename it"):
        hycut.write(Hypergraph([ids]), tmp_path / "a.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", ["membership", "d4m-triples"])
def test_the_order_of_rows_changes_nothing_and_only_memberships_add_up(tmp_path, format):
    rng = np.random.default_rng(0)
    pins = {(f"v{v}", f"e{e}", (v + e) % 3 + 0.5) for v, e in rng.integers(9, size=(40, 2))}
    lines = [f"{v},{e},{w}\n" for v, e, w in sorted(pins)]
    options = {"vertex": "rows"} if "d4m" in format else {"vertex": 1, "edge": 2, "pin_weight": 3}
    if format == "membership":
        pins = {(v, e, w * (1 + (i < 5))) for i, (v, e, w) in enumerate(sorted(pins))}
    for _ in range(5):
        (path := tmp_path / "a.csv").write_text("".join(rng.permutation(lines + lines[:5])))
        edges, *_ = contents(hycut.read(path, format=format, **options))
        assert {(v, e, w) for e, _, members in edges for v, w, _ in members} == pins


def test_the_binary_form_is_mapped_and_standard(tmp_path):
    hycut.write(Hypergraph({"e": ["a", "b"], "f": ["b"]}), path := tmp_path / "a.arrow")
    rows = [{"edge": "e", "vertices": ["a", "b"]}, {"edge": "f", "vertices": ["b"]}]
    assert pa.ipc.open_file(path).read_all().to_pylist() == rows
    hg = hycut.read(path)
    # A change to the file shows through only if nothing was copied.
    with path.open("r+b") as stream:
        stream.seek(path.read_bytes().rindex(hg.pins.tobytes()))
        stream.write(np.array([1, 0], np.int32).tobytes())
    assert hg.pins.tolist() == [1, 0, 1]


def test_the_stored_binary_file_opens():
    """Never write this file again: it stands for the files that users keep."""
    hg = hycut.read(Path(__file__).parent / "stored" / "version-1.arrow")
    assert contents(hg) == (
        [("e", 2.0, {("amy", 0.5, 1), (7, 1.5, 3)}), ("empty", 1.0, set())],
        {"amy": 1.0, 7: 2.0, ("x", 1): 3.0},
        Attributes({"amy": {"age": 3}}, {}, {("e", 7): {"role": "cc"}}, {"name": "stored"}),
    )


def test_other_tools_read_our_files(tmp_path):
    xgi = pytest.importorskip("xgi")
    from scipy.io import mmread

    hg = Hypergraph({"e": ["a", 'b"'], "f": ["a"]}, pin_weights=[[1, 2.5], [3]])
    hycut.write(hg, path := tmp_path / "a.json")
    assert json.loads(path.read_text())["incidences"][1] == {
        "edge": "e",
        "node": 'b"',
        "weight": 2.5,
    }
    assert xgi.read_hif(str(path)).edges.members(dtype=dict) == {"e": {"a", 'b"'}, "f": {"a"}}
    with pytest.warns(hycut.HycutWarning, match="vertex ids, edge ids"):
        hycut.write(hg, tmp_path / "a.mtx")
    assert mmread(tmp_path / "a.mtx").toarray().tolist() == [[1, 3], [2.5, 0]]
