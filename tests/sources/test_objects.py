from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from scipy import sparse
from shapes import edges_of

import hycut
from hycut import Hypergraph, InputError
from hycut.base.arrow import texts
from hycut.base.attributes import Attributes
from hycut.base.ids import Ids, number


def pins_of(hg):
    weights = np.ones(hg.n_pins) if hg.pin_weights is None else hg.pin_weights
    flags = np.zeros(hg.n_pins) if hg.directions is None else hg.directions
    owners = hg.by_edge.row_of_entry()
    columns = hg.edges[owners], hg.weights[owners], hg.vertices[hg.pins], weights, flags
    return set(zip(*columns, strict=True))


@pytest.mark.parametrize("library", ["pandas", "polars", "arrow"])
@pytest.mark.parametrize("ids", [["007", "7", "NA"], [5, 1, 3]])
def test_frames(library, ids):
    pytest.importorskip("pyarrow" if library == "arrow" else library)
    hg = Hypergraph({ids[0]: ids[:2], ids[2]: ids[1:]}, [2, 3], pin_weights=[[1, 2], [3, 4]])
    frame = hycut.convert(hg, library)
    assert frame.shape == (4, 4)
    assert pins_of(hycut.read(frame)) == pins_of(hg)


def test_pandas_types():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(
        {
            "v": pd.Categorical(["b", "a", None, "b"], ["unused", "a", "b"]),
            "e": [1, 1, 1, None],
            "mixed": [1, "x", None, 2.5],
            "other": [object()] * 4,
        }
    )
    hg = hycut.read(frame.set_index("v"), vertex="v", edge="e")
    assert (hg.vertices.tolist(), hg.edges.tolist()) == (["b", "a"], [1])
    assert hycut.read(frame, vertex="mixed", edge="v").vertices.tolist() == ["1", "x", "2.5"]


def test_polars_types():
    pl = pytest.importorskip("polars")
    frame = pl.DataFrame(
        {"to": [["a", "b"], ["b"]], "e": pl.Series(["x", "y"], dtype=pl.Categorical)}
    )
    expected = Hypergraph({"x": ["a", "b"], "y": ["b"]})
    assert pins_of(hycut.read(frame.lazy(), vertex="to", edge="e")) == pins_of(expected)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok"])
@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_sparse_matrices(layout, index):
    dense = np.array([[1, 0], [2, 3], [0, 0]])
    matrix = sparse.csr_array(dense)
    matrix.indices, matrix.indptr = matrix.indices.astype(index), matrix.indptr.astype(index)
    matrix = matrix.asformat(layout)
    assert (hycut.convert(hycut.read(matrix), "scipy").toarray() == dense).all()
    pattern = hycut.read(matrix, vertex="columns", ignore="values")
    assert (pattern.incidence().toarray() == (dense.T != 0)).all()


@pytest.mark.parametrize("library", ["xgi", "hypernetx", "networkx"])
@pytest.mark.parametrize("directions", [None, [1, 2, 3, 1]])
def test_graph_libraries(library, directions):
    pytest.importorskip(library)
    pins = {} if library == "xgi" else {("a", 1): {"role": "cc"}}
    hg = Hypergraph.from_arrays(
        [0, 2, 4, 4],
        [0, 1, 1, 2],
        ["a", 1, "1", "alone"],
        ["a", 7, "empty"],
        weights=[2, 1, 3],
        vertex_weights=[1, 2, 3, 4],
        pin_weights=None if library == "xgi" else [1, 2, 3, 4],
        directions=directions,
        attributes=Attributes({"alone": {"age": 3}}, {7: {"kind": "x"}}, pins),
    )
    back = hycut.read(hycut.convert(hg, library))
    assert pins_of(back) == pins_of(hg)
    assert dict(zip(back.vertices, back.vertex_weights, strict=True)) == {
        "a": 1,
        1: 2,
        "1": 3,
        "alone": 4,
    }
    assert set(back.edges) == set(hg.edges)
    assert back.attributes == hg.attributes


@pytest.mark.parametrize("library", ["xgi", "hypernetx"])
def test_their_own_hypergraphs(library):
    edges = {"e": ["a", "b"], "f": ["b", "c"]}
    theirs = pytest.importorskip(library).Hypergraph(edges)
    assert pins_of(hycut.read(theirs)) == pins_of(Hypergraph(edges))


def test_plain_graphs():
    networkx = pytest.importorskip("networkx")
    graph = networkx.karate_club_graph()
    hg = hycut.read(graph)
    joint = (hg.incidence() * hg.weights @ hg.incidence().T).toarray()
    assert (np.triu(joint, 1) == np.triu(networkx.to_numpy_array(graph))).all()
    assert hycut.read(networkx.Graph([(1, 2, {"weight": None})])).weights.tolist() == [1]
    women = hycut.read(networkx.davis_southern_women_graph())
    assert (women.n_vertices, women.n_edges, women.n_pins) == (18, 14, 89)


def test_what_cannot_be_read():
    with pytest.raises(InputError, match="Cannot read 'int'"):
        hycut.read(5)
    with pytest.raises(InputError, match=r"hycut\.Hypergraph"):
        hycut.read([["a", "b"]])
    with pytest.raises(InputError, match="'edge' does not apply"):
        hycut.read(sparse.eye_array(2), edge="e")
    with pytest.warns(hycut.HycutWarning, match="isolated vertices"):
        hycut.convert(Hypergraph([[1]], vertices=[1, 2]), "arrow")


@pytest.mark.parametrize("source", [range(4, 10, 2), [4, 6, 8], texts(["4", "6", "8"])])
def test_ids_of_any_source(source):
    ids = Ids(source)
    plain = ids.array.tolist()
    assert [ids[0], ids[-1]] == [plain[0], plain[-1]]
    for chosen in ([2, 0, -1], [True, False, True]):
        assert ids.take(np.array(chosen)).array.tolist() == ids.array[chosen].tolist()
    with pytest.raises(IndexError):
        ids.take(np.array([3]))


@pytest.mark.parametrize(
    ("ids", "distinct"),
    [
        ([5, -1, 5, 3], [-1, 3, 5]),
        ([10**12, 3], [3, 10**12]),
        ([2, "2", 1.5, 2], [2, "2", 1.5]),
        (["b", "a\0", "b", ""], ["b", "a\0", ""]),
        (["é", "", "é", "a"], ["é", "", "a"]),
        (["b", 1], ["b", 1]),
        (["b", -1, -2], ["b", -1, -2]),  # the numbers share a hash
        ([1, 2**70], [1, 2**70]),
    ],
)
@pytest.mark.parametrize("copies", [1, 60_000])
def test_numbering(ids, distinct, copies):
    ids = ids * copies
    found, codes = number(ids)
    assert (found.tolist(), found[codes].tolist()) == (distinct, ids)


def test_pandas_types_that_arrow_lacks():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(
        {
            "sparse": pd.arrays.SparseArray([1, None, 2], dtype=float),
            "month": pd.PeriodIndex(["2020-01", "2020-01", None], freq="M"),
            "range": pd.cut([1, 5, 9], [0, 5, 10]),
            "sets": [frozenset("ba"), {"c"}, None],
            "mixed": [["a", 1], [], "b"],
        }
    )

    def edges(**columns):
        hg = hycut.read(frame, **columns)
        return {edge: hg.members(edge).tolist() for edge in hg.edges}

    assert edges(vertex="sparse", edge="month") == {"2020-01": [1]}
    assert edges(vertex="sets", edge="range") == {"(0, 5]": ["a", "b", "c"]}
    assert edges(vertex="mixed") == {0: ["a", "1"], 2: ["b"]}


def test_sets_give_one_order_in_every_process():
    assert Hypergraph([set("zyxwvu")]).vertices.tolist() == list("uvwxyz")


def test_hypernetx_default_weights():
    hypernetx = pytest.importorskip("hypernetx")
    graph = hypernetx.Hypergraph(
        {"a": [1, 2], "b": [2, 3]}, default_edge_weight=4, default_node_weight=2
    )
    for _ in range(2):
        hg = hycut.read(graph)
        assert (hg.weights.tolist(), hg.vertex_weights.tolist()) == ([4, 4], [2, 2, 2])
        assert graph.edges["a"].weight == 4  # Looking at an edge makes HyperNetX store it.


def test_a_bipartite_projection_is_an_ordinary_graph():
    networkx = pytest.importorskip("networkx")
    whole = networkx.bipartite.complete_bipartite_graph(3, 2)
    hg = hycut.read(networkx.bipartite.weighted_projected_graph(whole, range(3)))
    assert (hg.n_vertices, hg.sizes.tolist(), hg.weights.tolist()) == (3, [2] * 3, [2] * 3)


def test_xgi_finds_the_weights_in_our_hif(tmp_path):
    xgi = pytest.importorskip("xgi")
    hycut.write(Hypergraph({"a": [1, 2], "b": [2, 3]}, [2.5, 1]), tmp_path / "a.json")
    weights = xgi.read_hif(tmp_path / "a.json").edges.attrs("weight", 1).asdict()
    assert weights == {"a": 2.5, "b": 1}
    assert not hycut.read(tmp_path / "a.json").attributes.edges


def test_polars_wide_integers():
    polars = pytest.importorskip("polars")
    wide = polars.Series([2**100, 5], dtype=polars.Int128)
    frame = polars.DataFrame({"v": ["a", "b"], "e": [1, 1], "wide": wide})
    assert hycut.read(frame, vertex="v", edge="e").vertices.tolist() == ["a", "b"]
    assert hycut.read(frame, vertex="wide", edge="e").n_vertices == 2


@pytest.mark.parametrize("decimal", [pa.decimal32(3, 1), pa.decimal64(3, 1)])
def test_newer_arrow_types(decimal):
    table = pa.table(
        {
            "v": pa.array([["a", "b"], ["b"], ["c"]], pa.list_view(pa.string())),
            "e": pc.run_end_encode(pa.array(["x", "y", "y"])),
            "w": pa.array(map(Decimal, ["1.5", "2", "2"]), decimal),
        }
    )
    hg = hycut.read(table, vertex="v", edge="e", weight="w")
    assert (edges_of(hg), hg.weights.tolist()) == ({"x": ["a", "b"], "y": ["b", "c"]}, [1.5, 2])
