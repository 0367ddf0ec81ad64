import numpy as np
import pytest
from shapes import ari, communities

import hycut
from hycut import Hypergraph, cluster


@pytest.mark.parametrize("k", [2, 3, 7, 12, 13, 14, 16, 29, 30, 50])
@pytest.mark.parametrize("uneven", [0, 0.6])
def test_planted_k(k, uneven):
    hg, _ = hycut.planted(clusters=k, vertices=200, spread=uneven, skew=uneven, rng=k)
    result = cluster(hg)
    assert result.k == result.candidates[0].k == k
    assert result.candidates[0].saving > 0
    assert len(result.candidates) > 1


@pytest.mark.parametrize("n", [30, 200, 3000])
@pytest.mark.parametrize(
    ("degree", "size", "skew"), [(20, 5, 0), (6, 3, 0), (3, 2, 0), (10, 4, 0.7)]
)
def test_noise_has_one_cluster(n, degree, size, skew):
    for rng in range(3):
        edges = {"inside_edges": 0, "across_edges": n * degree / size, "across_size": size}
        hg = hycut.planted(clusters=1, vertices=n, skew=skew, rng=rng, **edges)[0]
        result = cluster(hg.restrict(hg.components == np.bincount(hg.components).argmax()))
        # So few vertices can beat the test by chance, but only at odds below 20 to 1.
        is_lucky = n == 30 and 0 < result.candidates[0].saving * n < np.log2(20)
        assert (result.k, result.method) == (1, "no clear structure") or is_lucky


def test_dangling_sets_and_strays_do_not_raise_k():
    edges, truth = communities([500] * 4)
    for start in range(2000, 2024, 4):
        edges += [range(start, start + 4)] * 10 + [[start, start - 2000]]
    result = cluster(Hypergraph([*edges, [2024, 2025]]))
    assert result.k == 4
    assert ari(result, truth) > 0.98


def test_components_without_structure_are_the_clusters():
    edges = [edge for first in (0, 200, 400) for edge in communities([200], first, first=first)[0]]
    assert ari(cluster(Hypergraph(edges)), np.arange(600) // 200) == 1
    assert cluster(Hypergraph(np.arange(4000).reshape(-1, 4))).k == 1000


@pytest.mark.parametrize(("size", "degree"), [(2, 8), (3, 5)])
def test_sparse_clusters(size, degree):
    edges = {"inside_edges": 85 * degree / size, "across_edges": 300 * degree / size}
    hg, _ = hycut.planted(clusters=20, vertices=100, inside_size=size, across_size=size, **edges)
    assert cluster(hg).k == 20


@pytest.mark.parametrize("law", ["lognormal", "exponential"])
def test_weights_neither_make_clusters_nor_hide_them(law):
    for sizes in ([800], [200] * 4):
        edges = communities(sizes)[0]
        weights = getattr(np.random.default_rng(0), law)(size=len(edges))
        assert cluster(Hypergraph(edges, weights)).k == len(sizes)
    noise = communities([800])[0]
    assert cluster(Hypergraph(noise + noise[::2] * 2)).k == 1


def test_clusters_that_show_only_in_the_weights():
    pairs = np.column_stack(np.triu_indices(90, 1))
    assert cluster(Hypergraph(pairs, np.where(np.ptp(pairs // 30, axis=1), 1, 10))).k == 3


def test_many_dangling_sets():
    edges, truth = communities([200] * 4)
    for start in range(800, 880, 8):
        edges += [range(start, start + 8)] * 10 + [[start, 3 * (start - 800)]]
    result = cluster(Hypergraph(edges))
    assert (result.k, ari(result, truth) > 0.97) == (4, True)


@pytest.mark.parametrize(("count", "size"), [(2, 4), (2, 5), (20, 6)])
def test_a_row_of_cliques(count, size):
    pairs = np.column_stack(np.triu_indices(size, 1))
    edges = [pair + start for start in range(0, count * size, size) for pair in pairs]
    edges += [[start - 1, start] for start in range(size, count * size, size)]
    assert ari(cluster(Hypergraph(edges)), np.arange(count * size) // size) == 1


def test_hundreds_of_clusters():
    assert hycut.cluster(hycut.planted(clusters=170, vertices=30).hypergraph).k == 170


def test_there_is_no_limit_on_k():
    hg, truth = hycut.planted(clusters=1400, vertices=15)
    result = cluster(hg)
    assert result.k == pytest.approx(1400, abs=5)
    assert ari(result, truth) > 0.98


@pytest.mark.parametrize("count", [200, 1300])
def test_a_plateau_of_dangling_sets_is_not_one_of_clusters(count):
    hg = hycut.planted(clusters=4, vertices=8 * count).hypergraph
    strays = hg.n_vertices + np.arange(3 * count)
    stalks = np.column_stack([strays, strays - hg.n_vertices])
    assert hycut.cluster(hg.add(strays.reshape(-1, 3).tolist() + stalks.tolist())).k == 4


def test_groups_that_one_heavy_edge_each_holds_together():
    noise = np.random.default_rng(0).integers(2000, size=(800, 3)).tolist()
    hg = Hypergraph(np.arange(2000).reshape(200, 10).tolist() + noise, [30] * 200 + [1] * 800)
    assert ari(cluster(hg, 200), np.arange(2000) // 10) > 0.9
