import numpy as np
import pytest
from cost_examples import FAMILIES, X, brute_cut, example, random_hypergraph

import hycut
from hycut import Hypergraph


def ring_of_communities(count, size=60):
    """The first communities are the same whatever the count."""
    rng, edges = np.random.default_rng(0), []
    inside = [rng.permutation(size)[:4] for _ in range(4 * size)]
    for first in range(0, count * size, size):
        edges += [edge + first for edge in inside]
        edges += [[first + i, (first + size + 2 * i) % (count * size)] for i in range(20)]
    return Hypergraph(edges)


@pytest.mark.parametrize("cost", ["all-or-nothing", "star", "clique"])
@pytest.mark.parametrize("n_seeds", [1, 10])
def test_finds_a_planted_community(cost, n_seeds):
    hg, truth = hycut.planted("P1", clusters=20, vertices=100)
    community = np.flatnonzero(truth == 3)
    found = hycut.local_cluster(hg, community[:n_seeds], cost)
    assert found.clear
    assert np.array_equal(hg.vertices[found.mask], found.members)
    assert len(np.setxor1d(found.members, community)) <= 2
    assert found.conductance == pytest.approx(hycut.conductance(hg, found.members, cost))


def test_work_does_not_depend_on_the_rest():
    small, large = (hycut.local_cluster(ring_of_communities(n), [150]) for n in (8, 200))
    assert small.members.tolist() == large.members.tolist() == list(range(120, 180))
    assert small.n_explored == large.n_explored <= 300


@pytest.mark.parametrize("family", FAMILIES)
def test_measures_are_true_for_every_cost(family):
    rng = np.random.default_rng(1)
    for _ in range(4):
        hg = random_hypergraph(rng, n=14, n_edges=16, max_size=4)
        cost, w = example(family, hg, rng)
        degrees = hycut.degrees(hg, cost)
        found = hycut.local_cluster(hg, [seed := degrees.argmax()], cost)
        assert seed in found.members
        assert found.cut == pytest.approx(brute_cut(hg, w, set(found.members)), abs=1e-9)
        inside = degrees[found.members].sum()
        assert found.conductance == pytest.approx(found.cut / min(inside, degrees.sum() - inside))


def test_small_cases():
    assert hycut.local_cluster(X, [0]).members.tolist() == [0, 1, 2, 3]
    assert hycut.local_cluster(X, 6).members.tolist() == [4, 5, 6]
    hg = Hypergraph([["a", "b", "c"], ["x", "y"], ["x", "y"], ["alone"]])
    found = hycut.local_cluster(hg, ["alone", "a"])
    assert (found.members.tolist(), found.conductance) == (["a", "b", "c", "alone"], 0)
    assert hycut.local_cluster(hg, "x", min_size=4).members.tolist() == ["x", "y"]


def test_bounds_on_size():
    hg = ring_of_communities(10)
    assert 1 < len(hycut.local_cluster(hg, [150], max_size=25).members) <= 25
    larger = hycut.local_cluster(hg, [150], min_size=70)
    assert len(larger.members) in (120, 180)


@pytest.mark.parametrize(("size", "seed", "cut"), [(2, 10_000, 2), (2, 0, 1), (4, 10_000, 6)])
def test_a_chain_has_no_clear_boundary(size, seed, cut):
    ids = np.random.default_rng(0).permutation(20_000)
    edges = np.lib.stride_tricks.sliding_window_view(ids, size)
    found = hycut.local_cluster(Hypergraph(edges.tolist(), vertices=range(20_000)), [ids[seed]])
    assert (found.clear, found.cut) == (False, cut)
    assert found.n_explored < 5000


@pytest.mark.parametrize(
    ("seeds", "options", "message"),
    [
        (["zed"], {}, "Unknown seed 'zed'"),
        (["alone"], {}, "no neighbours"),
        (["a", "b", "c"], {}, "outside"),
        (["a", "b"], {"max_size": 1}, "max_size"),
        (["a"], {"min_size": 0}, "min_size"),
    ],
)
def test_mistakes(seeds, options, message):
    with pytest.raises(hycut.InputError, match=message):
        hycut.local_cluster(Hypergraph([["a", "b"], ["b", "c"], ["alone"]]), seeds, **options)


def test_part_of_a_lone_edge_is_not_clear():
    found = hycut.local_cluster(Hypergraph([[0, 1, 2]]), [0])
    assert (found.conductance, found.clear) == (1, False)


def counted_blocks(rng, size=100, count=8):
    inside = rng.integers(size, size=(count, 3 * size, 3)) + size * np.arange(count)[:, None, None]
    edges = np.vstack([*inside, rng.integers(size * count, size=(size * count // 2, 3))])
    return edges, rng.geometric(0.5, len(edges))


def test_heavy_edges_make_no_community_by_chance():
    edges, counts = counted_blocks(np.random.default_rng(0))
    hg, misses = Hypergraph(edges.tolist(), counts, vertices=range(800)), 0
    for seed in range(0, 800, 20):
        found, block = hycut.local_cluster(hg, [seed]).mask, np.arange(800) // 100 == seed // 100
        misses += (found ^ block).sum() > 20
    assert misses <= 2


def test_small_communities_of_heavy_edges_stay_clear():
    pairs = [[a, b] for a in range(500) for b in range(a - a % 5, a)]
    noise = np.random.default_rng(0).integers(500, size=(1500, 2)).tolist()
    found = hycut.local_cluster(Hypergraph(pairs + noise, [10] * len(pairs) + [1] * 1500), [7])
    assert (found.members.tolist(), found.clear) == ([5, 6, 7, 8, 9], True)


@pytest.mark.parametrize("cost", ["all-or-nothing", "clique"])
def test_repeats_are_weights(cost):
    edges, counts = counted_blocks(rng := np.random.default_rng(1))
    weighted = Hypergraph(edges.tolist(), counts)
    repeated = Hypergraph(rng.permuted(rng.permutation(edges.repeat(counts, 0)), axis=1).tolist())
    for seed in range(0, 800, 80):
        one, other = (hycut.local_cluster(hg, [seed], cost) for hg in (weighted, repeated))
        assert one.members.tolist() == other.members.tolist()
        assert one.conductance == pytest.approx(other.conductance)


@pytest.mark.parametrize("family", FAMILIES)
def test_edges_of_the_same_vertices_may_cost_otherwise(family):
    rng = np.random.default_rng(3)
    hg = random_hypergraph(rng, n=6, n_edges=40, max_size=3)
    cost, w = example(family, hg, rng)
    found = hycut.local_cluster(hg, [0], cost)
    assert found.cut == pytest.approx(brute_cut(hg, w, set(found.members)), abs=1e-9)


@pytest.mark.parametrize("unit", [1e-15, 1e160])
def test_units_change_nothing(unit):
    edges = [[0, 1, 2], [0, 1, 2], [2, 3], [3, 4], [4, 5], [3, 5]]
    pin_weights = [unit * np.array(own) for own in [[1, 1, 2], [1, 2, 1], *[[1, 1]] * 4]]
    hg = Hypergraph(edges, [1, 1, 2, 1, 1, 1], pin_weights=pin_weights)
    found = hycut.local_cluster(hg, [0, 1], "weighted-star", max_size=2)
    assert found.cut / unit == pytest.approx(3)
