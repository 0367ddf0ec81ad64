"""The formats of public collections: KONECT, GMT, METIS, ARFF, Matrix Market and SciPy's."""

import io

import numpy as np
import pytest
from scipy import sparse
from shapes import edges_of

import hycut
from hycut import InputError

KONECT = "% bip posweighted\n% 4 2 3\n1 1 2 \n1 2 1 \n2\t2 3 \n2 3 0.5 1700000000\n"
GMT = 'GLYCOLYSIS\t"Sugar" use, early\tHK1\tPKM\t\nTCA CYCLE\t\tCS\tPKM\tIDH1\n'
METIS = "% a path and a lone vertex\n4 2 011\n5 2 7\n6 1 7 3 9\n% halfway\n1 2 9\n2\n"
ARFF = """% Cheeses
@RELATION cheese
@attribute 'milk of' {cow, "goat, wild"}
@ATTRIBUTE  rind\t{ none , wax }

@data
"""


def test_konect_keeps_its_two_sides_apart(read):
    hg = read(KONECT, "out.any")
    assert edges_of(hg) == {"1": ["1"], "2": ["1", "2"], "3": ["2"]}
    assert hg.pin_weights.tolist() == [2, 1, 3, 0.5]


def test_konect_graphs_and_ratings(read):
    hg = read("% sym positive\n1 2 4\n2 3 1\n", "out.any")
    assert (list(edges_of(hg).values()), hg.weights.tolist()) == ([["1", "2"], ["2", "3"]], [4, 1])
    assert read("% bip signed\n1 1 -1\n2 1 1\n", "out.any").pin_weights is None


def test_gmt(read):
    expected = {"GLYCOLYSIS": ["HK1", "PKM"], "TCA CYCLE": ["CS", "PKM", "IDH1"]}
    assert edges_of(read(GMT, "sets.GMT")) == expected


def test_metis(read):
    hg = read(METIS, "a.graph")
    assert list(edges_of(hg).values()) == [["1", "2"], ["2", "3"]]
    assert (hg.weights.tolist(), hg.vertex_weights.tolist()) == ([7, 9], [5, 6, 1, 2])
    assert read("3 1\n3\n\n1\n", "a.graph").by_vertex.sizes.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    "text",
    ["3 2\n2\n1\n", "2 1\n3\n1\n", "2 5\n2\n1\n", "3 1\n2\n3\n\n", "2 1 1\n2\n1 4\n", "a b\n"],
)
def test_damaged_metis(read, text):
    with pytest.raises(InputError, match=r"a\.graph"):
        read(text, "a.graph")


@pytest.mark.parametrize(
    ("text", "name", "format"),
    [(KONECT, "out.any", "konect"), (GMT, "a.gmt", "gmt"), (METIS, "a.graph", "metis")],
)
def test_none_passes_for_a_list(read, text, name, format):
    with pytest.raises(InputError, match=f"format='{format}'"):
        read(text, name, format="list")


@pytest.mark.parametrize(
    "rows",
    [
        "cow,wax\n'goat, wild', none % soft\n\ncow,?\n%\n% the end\n",
        '{1 wax}\n{0 "goat, wild"}\n{ 0 cow, 1 ? }',
    ],
)
def test_arff(read, rows):
    assert edges_of(read(ARFF + rows, "a.arff")) == {
        "milk of=cow": ["1", "3"],
        "milk of=goat, wild": ["2"],
        "rind=wax": ["1"],
        "rind=none": ["2"],
    }


@pytest.mark.parametrize("row", ["cow", "{2 wax}", "{1}"])
def test_damaged_arff(read, row):
    with pytest.raises(InputError, match="line 8"):
        read(f"{ARFF}cow,wax\n{row}\n", "a.arff")


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_npz(read, layout):
    matrix = sparse.random_array((9, 6), density=0.4, rng=0, format=layout)
    sparse.save_npz(stream := io.BytesIO(), matrix)
    for vertex, expected in ("rows", matrix), ("columns", matrix.T):
        found = hycut.convert(read(stream.getvalue(), "a.npz", vertex=vertex), "scipy")
        assert np.array_equal(found.toarray(), expected.toarray())


def test_npz_of_something_else(read):
    np.savez(stream := io.BytesIO(), format=np.array([{}]))
    with pytest.raises(InputError, match="not a sparse matrix"):
        read(stream.getvalue(), "a.npz")


def test_matrix_market_signs(read):
    start = "%%MatrixMarket matrix "
    hg = read(
        start + "coordinate real general\n2 1 2\n1 1 +1.5\n2 1 2e+1\n", "a.mtx", vertex="rows"
    )
    assert hg.pin_weights.tolist() == [1.5, 20]
    skew = start + "array real skew-symmetric\n3 3\n1\n0\n2\n"
    hg = read(skew, "a.mtx", vertex="rows", ignore="values")
    assert edges_of(hg) == {"1": ["2"], "2": ["1", "3"], "3": ["2"]}
