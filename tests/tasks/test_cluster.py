"""The default pipeline on awkward inputs whose right answer is known."""

import numpy as np
import pytest
from shapes import ari, chain, communities, listed

import hycut
from hycut import Hypergraph, InputError, cluster
from hycut.tasks.eigenmaps.toning import toned_core

EDGES, TRUTH = communities([100] * 5)


def test_finds_planted_clusters_on_the_quick_path():
    hg, truth = hycut.planted(clusters=6, vertices=1500)
    result = cluster(hg, 6)
    assert result.method == "clear spectral gap"
    assert hycut.score(result.labels, truth).jaccard > 0.995
    assert (np.diff(result.sizes) <= 0).all()


def test_refinement_beats_the_textbook_when_large_edges_are_noise():
    hg, truth = hycut.planted(
        clusters=5, vertices=400, inside_edges=800, across_edges=8000, inside_size=3, across_size=10
    )
    assert hycut.score(cluster(hg, 5).labels, truth).jaccard > 0.97
    assert hycut.score(cluster(hg, 5, method="textbook").labels, truth).jaccard < 0.8


@pytest.mark.parametrize("fragments", [[19], [2] * 8 + [3], [10, 5, 4]])
def test_stray_fragments_get_no_cluster(fragments):
    starts = 500 + np.cumsum([0, *fragments[:-1]])
    strays = [range(start, start + size) for start, size in zip(starts, fragments, strict=True)]
    result = cluster(Hypergraph(EDGES + strays), 5)
    assert ari(result, TRUTH) > 0.98
    assert (result.labels[500:] == -1).all()
    assert result.unplaced == {"in small fragments cut off from the rest": 19}


def test_a_fragment_gets_a_cluster_that_the_rest_has_no_use_for():
    edges, truth = communities([300, 300])
    island = communities([30], first=600)[0]
    result = cluster(Hypergraph(edges + island), 3)
    assert ari(result, np.append(truth, [2] * 30)) > 0.98


@pytest.mark.parametrize(("count", "size", "repeats"), [(8, 3, 1), (40, 4, 1), (20, 5, 30)])
@pytest.mark.parametrize("k", [2, 5])
def test_dangling_sets_get_no_cluster(count, size, repeats, k):
    edges, truth = communities([2000 // k] * k, noise=0.6)
    for start in range(2000, 2000 + count * size, size):
        edges += [range(start, start + size)] * repeats + [[start, start % 2000]]
    result = cluster(Hypergraph(edges), k)
    assert ari(result, truth) > 0.95
    assert result.labels.min() == 0


def test_hubs_one_vertex_edges_and_an_edge_of_everyone():
    edges = [[*edge, 500] if i % 2 else edge for i, edge in enumerate(EDGES)]
    edges += [[7]] * 500 + [[], [501], [502, 503], list(range(505))]
    result = cluster(Hypergraph(edges, vertices=range(506)), 5)
    assert ari(result, TRUTH) > 0.98
    assert result.unplaced == {
        "joined to no other vertex": 1,
        "joined to others only by an edge that holds every vertex": 2,
        "in small fragments cut off from the rest": 2,
    }


def test_a_hub_does_not_bind_strays_into_a_cluster():
    edges, truth = communities([200] * 4, noise=0.6)
    edges += [range(start, start + 3) for start in range(800, 860, 3) for _ in range(3)]
    assert ari(cluster(Hypergraph([[*edge, 860] for edge in edges]), 4), truth) > 0.97


def test_the_embedding_knows_a_hub_by_weight_as_by_count():
    edges = communities([200] * 4, noise=0.6)[0]
    with_hub, without = [[*edge, 800] for edge in edges[::5]], [*edges[1::5], *edges[2::5], *edges]
    repeated = toned_core(Hypergraph(with_hub * 3 + without), 4, False).expansion.degrees
    weights = [3] * len(with_hub) + [1] * len(without)
    weighted = toned_core(Hypergraph(with_hub + without, weights), 4, False).expansion.degrees
    assert np.allclose(weighted / weighted.sum(), repeated / repeated.sum())
    assert weighted[800] < weighted[:800].max()


def test_few_joined_vertices_among_many_isolated_ones():
    edges, truth = communities([100] * 3)
    result = cluster(Hypergraph([[2 * v + 1 for v in e] for e in edges], vertices=range(2001)), 3)
    assert hycut.score(result.labels[1:600:2], truth).ari == 1


def test_dangling_sets_go_with_the_vertex_that_they_hang_from():
    rng, sizes = np.random.default_rng(1), [20_000, 4000, 150, 150]
    starts, n = np.cumsum([0, *sizes]), sum(sizes)
    edges = [a + rng.integers(z, size=(3 * z, 4)) for a, z in zip(starts, sizes, strict=False)]
    edges = np.vstack([*edges, rng.integers(n, size=(n // 4, 4))]).tolist()
    triples = n + np.arange(120).reshape(40, 3)
    stalks = np.column_stack([triples[:, 0], np.arange(40)])
    labels = cluster(Hypergraph(edges + triples.tolist() * 5 + stalks.tolist()), 4).labels
    assert (labels[triples] == labels[:40, None]).mean() > 0.9
    assert (np.bincount(labels[:n]) >= 150).all()


def test_hundreds_of_clusters():
    hg, truth = hycut.planted(clusters=200, vertices=30)
    result = cluster(hg, 200)
    assert hycut.score(result.labels, truth).jaccard > 0.99


def test_a_dangling_set_is_not_one_of_two_clusters():
    hg, truth = hycut.planted(clusters=2, vertices=3000, across_edges=3000)
    result = cluster(hg.add([[6000, 6001, 6002], [6000, 0], [6001, 1], [6002, 2]]), 2)
    assert ari(result, truth) > 0.99


@pytest.mark.parametrize("k", [4, None])
def test_one_overwhelming_edge_takes_no_cluster(k):
    edges, truth = communities([200] * 4)
    heavy = [0, 1, 250, 700]
    for hg in (
        Hypergraph([*edges, heavy], [1] * len(edges) + [1e6]),
        Hypergraph(edges + [heavy] * 700),
    ):
        result = cluster(hg, k)
        assert ari(result, truth) > 0.97
        assert result.k == 4


@pytest.mark.parametrize("seed", range(8))
def test_a_small_component_beats_a_split_of_noise(seed):
    edges = communities([600], seed)[0] + communities([60], seed, first=600)[0]
    assert cluster(Hypergraph(edges), 2, rng=seed).sizes.tolist() == [600, 60]


@pytest.mark.parametrize("rng", range(3))
def test_very_unequal_clusters(rng):
    edges, truth = communities([3000, 300, 60, 20], rng, noise=0.1)
    result = cluster(Hypergraph(edges), 4, rng=rng)
    assert ari(result, truth) > 0.99
    assert abs(result.sizes[-1] - 20) <= 2


@pytest.mark.parametrize("k", [1, 2, 3, 7])
def test_components_stay_whole_when_there_are_k_or_more(k):
    hg = Hypergraph([range(start, start + 10) for start in range(0, 70, 10)])
    labels = cluster(hg, k).labels.reshape(7, 10)
    assert (labels == labels[:, :1]).all()
    assert set(labels.ravel()) == set(range(k))


def test_components_with_clusters_inside():
    left, right = communities([150, 150])[0], communities([100, 100, 100], first=300)[0]
    truth = np.repeat(range(5), [150, 150, 100, 100, 100])
    assert ari(cluster(Hypergraph(left + right), 5), truth) > 0.98
    assert ari(cluster(Hypergraph(left + right)), truth) > 0.98


@pytest.mark.parametrize("size", [2, 4])
def test_a_long_chain_is_cut_into_runs(size):
    labels = cluster(chain(30_000, size), 4).labels
    assert np.count_nonzero(np.diff(labels)) == 3
    assert np.bincount(labels).min() > 3000


@pytest.mark.parametrize("seed", range(40))
def test_exactly_k_clusters_on_any_small_input(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([2, 3, 5, 12, 40, 250]))
    edges = [rng.choice(n, rng.integers(0, min(n, 6) + 1)) for _ in range(rng.integers(1, 2 * n))]
    edges.append([0, 1])
    weights = 10.0 ** rng.integers(-6, 7, len(edges)) if seed % 3 == 0 else None
    hg = Hypergraph(edges, weights, vertices=range(n))
    joined = np.count_nonzero(np.bincount(hg.components)[hg.components] > 1)
    for k in {1, 2, int(rng.integers(1, joined + 1)), joined, None}:
        for method in ("auto", "textbook") if k else ("auto",):
            result = cluster(hg, k, method=method)
            assert set(result.labels) - {-1} == set(range(k or result.k))
            assert np.count_nonzero(result.labels < 0) == sum(result.unplaced.values())


@pytest.mark.parametrize("n", [6, 400])
def test_vertices_that_are_all_alike(n):
    assert len(cluster(Hypergraph([range(n)]), 3).sizes.nonzero()[0]) == 3
    assert cluster(Hypergraph([range(n)])).k == 1


def test_edge_weights_decide_between_two_ways_to_split():
    grid = np.arange(64).reshape(2, 2, 16)
    rng = np.random.default_rng(0)
    by_row, by_column = (
        [rng.choice(half.ravel(), 3, replace=False) for half in halves for _ in range(150)]
        for halves in (grid, grid.swapaxes(0, 1))
    )
    for weights, truth in (([9, 1], np.arange(64) // 32), ([1, 9], np.arange(64) // 16 % 2)):
        assert ari(cluster(Hypergraph(by_row + by_column, np.repeat(weights, 300)), 2), truth) == 1


@pytest.mark.parametrize("side", [0, 1])
def test_pin_weights_decide_where_a_shared_vertex_goes(side):
    edges, _ = communities([40, 40], noise=0.05)
    pin_weights = [[1] * len(edge) for edge in edges]
    for home in (0, 1):
        edges += [[80, 40 * home + i, 40 * home + i + 1] for i in range(5)]
        pin_weights += [[3 if home == side else 0.2, 1, 1]] * 5
    labels = cluster(Hypergraph(edges, pin_weights=pin_weights), 2).labels
    assert labels[80] == labels[40 * side] != labels[40 * (1 - side)]


@pytest.mark.parametrize("k", [5, 3], ids=["clear", "unclear"])
def test_scaled_weights_and_doubled_edges_change_nothing(k):
    edges = communities([100] * 5, noise=1.2)[0]
    weights = np.random.default_rng(0).integers(1, 3, len(edges))
    expected = cluster(Hypergraph(edges, weights), k).labels
    doubled = edges + [edge for edge, weight in zip(edges, weights, strict=True) if weight == 2]
    for hg in (Hypergraph(doubled), *(Hypergraph(edges, weights * s) for s in (1e-200, 3, 1e200))):
        assert hycut.score(cluster(hg, k).labels, expected).ari > 0.99


def test_light_communities_beside_heavy_ones():
    edges, truth = communities([200] * 4, noise=0)
    weights = [10.0 ** (-4 * (edge[0] // 200)) for edge in edges]
    links = [[v, v + 200] for v in range(0, 600, 20)]
    hg = Hypergraph(edges + links, weights + [10.0 ** (-4 * (v // 200)) for _, v in links])
    assert ari(cluster(hg, 4), truth) > 0.98


@pytest.mark.parametrize("method", ["sweep", "bisect"])
def test_recursive_methods(method):
    result = cluster(Hypergraph([*EDGES, [500, 501]]), 5, method=method)
    assert ari(result, TRUTH) > 0.95
    assert result.unplaced == {"in small fragments cut off from the rest": 2}


def test_a_cost_changes_the_split():
    # Each edge's first two vertices, and its last two, are free to part from the others.
    rng = np.random.default_rng(0)
    edges = [[*rng.choice(20, 2, False), *20 + rng.choice(20, 2, False)] for _ in range(200)]
    pairs = hycut.costs.Function(
        lambda side, _: sum((i in side) != (i + 1 in side) for i in (0, 2)), by_position=True
    )
    assert ari(cluster(Hypergraph(edges), 2, cost=pairs), np.arange(40) // 20) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"k": 0}, "at least 1"),
        ({"k": 2.5}, "whole number"),
        ({"k": 4}, "only 3 vertices that share an edge"),
        ({"k": 2, "method": "texbook"}, "Did you mean 'textbook'"),
        ({"method": "textbook"}, "give k"),
        ({"k": 2, "rng": -1}, "rng"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises(InputError, match=message):
        cluster(Hypergraph([[0, 1, 2], [3]]), **arguments)


@pytest.mark.parametrize("edges", [[], [[]], [[1], [2]]])
def test_nothing_to_cluster(edges):
    with pytest.raises(InputError, match="no edge joins two vertices"):
        cluster(Hypergraph(edges), 1)


def test_high_school_classes(data):
    hg, truth = listed(data / "contact-high-school")
    result = cluster(hg)
    assert result.k == 9
    assert hycut.score(result.labels, truth).ami > 0.98


def test_walmart_is_not_lost_to_its_dangling_sets(data):
    hg, truth = listed(data / "walmart-trips")
    assert hycut.score(cluster(hg, 11).labels, truth).ami > 0.1
