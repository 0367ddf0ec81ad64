"""The multilevel search on inputs that have no clear spectral gap."""

import itertools

import numpy as np
import pytest
from shapes import ari, blocks, listed, on_range

import hycut
from hycut import Hypergraph, cluster
from hycut.models.mixture.fit import Mixture

SEEDS = range(2)


@pytest.fixture(params=SEEDS)
def rng(request):
    return np.random.default_rng(request.param)


@pytest.mark.parametrize("k", [2, None])
def test_a_small_cluster_beats_halving_a_large_one(rng, k):
    edges, truth = blocks([20_000, 50], 0.02, rng)
    assert ari(cluster(on_range(edges, len(truth)), k), truth) > 0.9


@pytest.mark.parametrize("k", [4, None])
def test_dense_whiskers_do_not_merge_the_blocks(rng, k):
    edges, truth = blocks([2000] * 4, 0.3, rng)
    for first in range(8000, 9600, 8):
        edges += [*(first + rng.integers(8, size=(40, 3))).tolist(), [first, rng.integers(8000)]]
    assert ari(cluster(on_range(edges, 9600), k), truth) > 0.95


@pytest.mark.parametrize("count", [30, 400])
def test_a_ring_of_cliques(count):
    pairs = list(itertools.combinations(range(5), 2))
    edges = [[5 * c + i, 5 * c + j] for c in range(count) for i, j in pairs]
    edges += [[5 * c, (5 * c + 6) % (5 * count)] for c in range(count)]
    assert ari(cluster(on_range(edges, 5 * count)), np.arange(5 * count) // 5) == 1


@pytest.mark.parametrize("sizes", [[1500] * 4, [400] * 20])
def test_faint_clusters_are_found_from_the_eigenvectors(rng, sizes):
    edges, truth = blocks(sizes, 0.62, rng)
    for k in len(sizes), None:
        assert ari(cluster(on_range(edges, len(truth)), k), truth) > 0.7


def test_skewed_weights_hide_no_clusters(rng):
    edges, truth = blocks([300] * 4, 0.05, rng)
    assert ari(cluster(on_range(edges, 1200, rng.lognormal(0, 1.5, len(edges)))), truth) > 0.95


def test_noise_stays_noise_however_it_is_weighted(rng):
    edges = blocks([3000], 0, rng)[0]
    heavy = rng.lognormal(0, 2, len(edges))
    for hg in on_range(edges[::3], 3000), on_range(edges * 3, 3000), on_range(edges, 3000, heavy):
        assert cluster(hg).k == 1


def test_a_k_that_noise_cannot_fill_is_not_spent_on_crumbs(rng):
    assert cluster(on_range(blocks([4000], 0, rng)[0], 4000), 4).sizes.min() > 300


def test_repeats_are_weights(rng):
    edges = blocks([60] * 20, 0.5, rng)[0]
    heavy, repeated = on_range(edges, 1200, [7] * len(edges)), on_range(edges * 7, 1200)
    assert np.array_equal(cluster(heavy).labels, cluster(repeated).labels)


def test_vertices_in_one_edge_hide_nothing_and_follow_it(rng):
    edges, truth = blocks([100] * 4, 0.1, rng)
    leaves = 400 + np.arange(8 * len(edges)).reshape(-1, 8)
    result = cluster(on_range(np.hstack([edges, leaves]).tolist(), 400 + leaves.size))
    assert (result.k, ari(result, truth)) == (4, pytest.approx(1, abs=0.02))
    is_pure = np.ptp(result.labels[edges], axis=1) == 0
    assert (result.labels[leaves] == result.labels[edges][:, :1])[is_pure].all()


def test_hubs_in_every_edge_hide_nothing(rng):
    edges, truth = blocks([12] * 4, 0.05, rng)
    result = cluster(on_range([[*edge[:2], 48 + rng.integers(3)] for edge in edges], 51))
    assert (result.k, ari(result, truth) > 0.9) == (4, True)
    assert np.median(result.confidence[:48]) > 0.9


def test_one_huge_edge_among_many_clusters(rng):
    edges, truth = blocks([10] * 3000, 0.1, rng)
    assert ari(cluster(on_range([*edges, range(1, 30_000)], 30_000)), truth) > 0.97


@pytest.mark.parametrize("k", [None, 7])
def test_the_thread_count_changes_no_label(k):
    hg = hycut.planted(clusters=100, vertices=60, across_size=30, across_edges=2000, skew=0.5)[0]
    results = []
    for count in 1, 3:
        with hycut.threads(count):
            result = cluster(hg, k)
            results.append([result.labels, result.confidence])
    assert np.array_equal(*results, equal_nan=True)


@pytest.mark.parametrize("noise", [0.5, 0.65, 0.7, 1])
def test_confidence_is_calibrated(noise):
    edges, truth = blocks([1500] * 4, noise, np.random.default_rng(0))
    result = cluster(on_range(edges, 6000), 4)
    commonest = np.array([np.bincount(truth[result.labels == c]).argmax() for c in range(4)])
    placed = result.labels >= 0
    right, confidence = (commonest[result.labels] == truth)[placed], result.confidence[placed]
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.06)
    assert right[confidence > 0.9].sum() >= 0.9 * np.count_nonzero(confidence > 0.9)


@pytest.mark.parametrize("name", ["walmart-trips", "mathoverflow-answers"])
def test_sparse_real_data_has_clusters(data, name):
    hg, truth = listed(data / name)
    assert hycut.score(cluster(hg).labels, truth).ami > 0.13


def test_a_shops_invoices(data):
    hg = hycut.read(data / "exports/online-retail.csv.gz", vertex="StockCode", edge="InvoiceNo")
    assert np.count_nonzero(cluster(hg).sizes >= 30) >= 8


def test_two_triangles_need_more_edges_to_count_as_structure():
    edges = [[0, 1], [1, 2], [0, 2], [2, 3], [3, 4], [4, 5], [3, 5]]
    assert cluster(Hypergraph(edges)).k == 1
    assert cluster(Hypergraph([*edges, [0, 1, 2], [3, 4, 5]])).k == 2


@pytest.mark.parametrize("spread", [0.5, 2, 10])
def test_pin_weights_neither_make_clusters_nor_hide_them(rng, spread):
    for sizes in [300], [100] * 3:
        edges = [edge for edge in blocks(sizes, 0.1, rng)[0] if len(set(edge)) == 3]
        pin_weights = rng.lognormal(0, spread, (len(edges), 3)).tolist()
        k = cluster(Hypergraph(edges, pin_weights=pin_weights)).k
        assert k == len(sizes) or (spread > 1 and k == 1)


def test_one_pin_that_outweighs_all_others():
    hg = Hypergraph([[0, 1, 2], [0, 1]], pin_weights=[[1, 1e-20, 1e-20], [1, 1e-20]])
    assert cluster(hg, 2).sizes.all()


def test_vertices_joined_only_through_hubs_merge_in_few_rounds(monkeypatch):
    fit, rounds = Mixture.fit, []
    monkeypatch.setattr(Mixture, "fit", lambda *a, **k: rounds.append(1) or fit(*a, **k))
    cluster(Hypergraph([[hub, i] for i in range(2, 20_000) for hub in (0, 1)]), 3)
    assert len(rounds) < 200


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_weights_whose_product_leaves_the_range_of_floats(scale):
    edges = [[0, 1, 2], [0, 1], [1, 2], [2, 3], [3, 4, 5], [4, 5], [3, 4]]
    hg = Hypergraph(edges, [scale] * 7, pin_weights=[[scale] * len(edge) for edge in edges])
    assert cluster(hg, 2).labels.tolist() == [0, 0, 0, 1, 1, 1]
