"""The shortcuts that trade digits for speed."""

import numpy as np
import pytest
from backend_checks import awkward

import hycut
from hycut.linalg.operator import COARSE_ERROR, Products


@pytest.mark.parametrize("spread", [0, 12])
def test_coarse_products_are_as_exact_as_promised(spread):
    rng, hg = np.random.default_rng(0), awkward()
    weights = 10 ** rng.uniform(0, spread, hg.n_edges)
    laplacian = hycut.laplacian(hycut.Hypergraph.from_incidence(hg.incidence(), weights))
    block = rng.standard_normal((hg.n_vertices, 16), np.float32)
    products = Products(laplacian.operator, np.float32)
    products.coarse = True
    error = np.linalg.norm(products.apply(block) - laplacian.toarray() @ block)
    assert 1e-6 < error / np.linalg.norm(block) < 2 * COARSE_ERROR


def test_a_sample_of_rows_that_misses_the_low_eigenvector():
    hg = hycut.Hypergraph([list(range(20_000)), ["a", "b"], ["b", "c"]])
    assert hycut.eigenpairs(hycut.laplacian(hg), 3).values == pytest.approx([0, 0, 0.5])


def test_a_spectrum_too_narrow_for_float32():
    path = [[i, i + 1] for i in range(160)]
    laplacian = hycut.laplacian(hycut.Hypergraph([range(161), *path], [1e9] + [1] * 160))
    found = hycut.eigenpairs(laplacian, 5, tol=1e-10).values
    assert found == pytest.approx(np.linalg.eigvalsh(laplacian.toarray())[:5], abs=1e-10)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_reading_past_a_row_lets_no_nan_in(dtype):
    hg = hycut.planted(clusters=2, vertices=200).hypergraph
    block = np.ones((400, 2), dtype)
    block[7] = np.nan
    near = (hg.incidence() @ hg.incidence().T).toarray()[7] > 0
    assert (np.isnan(hycut.laplacian(hg) @ block).any(axis=1) == near).all()
