"""Clustering again after a change."""

import numpy as np
import pytest
from shapes import ari, communities

import hycut
from hycut import Hypergraph, InputError, cluster

EDGES, TRUTH = communities([405, 395, 390, 370])
HG = Hypergraph(EDGES)


@pytest.fixture(scope="module")
def before():
    return cluster(HG, 4)


def test_new_and_moved_vertices_are_placed_and_numbers_kept(before):
    last = np.arange(1190, 1560)
    moved = [[5, *last[i : i + 3]] for i in range(60)]
    newcomers = [[f"new{i}", *last[i : i + 3]] for i in range(60)] + [["far", "new0"]]
    changed = HG.remove(vertices=[0, 1], edges=range(20)).add(moved + newcomers, vertices=["alone"])
    after = cluster(changed, previous=before)
    labels = dict(zip(changed.vertices, after.labels, strict=True))
    assert after.method == "refined from the previous clusters"
    assert labels[5] == labels["new7"] == labels["far"] == before.labels[-1] == 3
    assert labels["alone"] == -1
    assert after.sizes[3] > after.sizes[0]  # a fresh run would have renumbered them
    assert np.mean(after.labels[4:1558] == before.labels[6:]) > 0.995


def test_clusters_that_no_longer_fit_are_found_afresh(before):
    order = np.random.default_rng(0).permutation(1560)
    shuffled = Hypergraph([order[edge] for edge in EDGES])
    after = cluster(shuffled, previous=before)
    assert hycut.score(after.labels[order], TRUTH).ari > 0.98


def test_another_k_keeps_the_numbers_that_it_can():
    previous = dict(enumerate([2, 0, 1, 1][label] for label in TRUTH))
    after = cluster(HG, 4, previous=previous)
    assert ari(after, TRUTH) > 0.98
    assert [np.bincount(after.labels[c == TRUTH]).argmax() for c in range(4)] == [2, 0, 1, 3]


@pytest.mark.parametrize("previous", [{"0": 0}, {0: "a"}, {}, [0, 1], {0: -5}])
def test_unusable_previous_clusters(previous):
    with pytest.raises(InputError, match="previous"):
        cluster(HG, previous=previous)


def test_a_cluster_that_is_gone_gives_its_number_to_the_last(before):
    after = cluster(HG.restrict(TRUTH != 1), previous=before)
    assert after.k == 3
    assert [np.bincount(after.labels[TRUTH[TRUTH != 1] == c]).argmax() for c in (0, 2, 3)] == [
        0,
        2,
        1,
    ]


def test_a_new_component_is_a_new_cluster(before):
    after = cluster(HG.add(communities([300], first=1560)[0]), previous=before)
    assert np.array_equal(after.labels, np.append(before.labels, [4] * 300))


def test_components_that_shared_a_cluster_still_do():
    hg = Hypergraph([range(100 * c, 100 * c + 30 - c) for c in range(7)])
    before = cluster(hg, 3)
    after = cluster(hg.remove(vertices=range(4)), previous=before)
    assert np.array_equal(after.labels, before.labels[4:])


@pytest.mark.parametrize("ties", [0, 1, 20])
def test_a_new_dense_group_is_a_new_cluster_however_it_is_tied(before, ties):
    group = communities([60], first=1560)[0] + [[1560 + i, 70 * i] for i in range(ties)]
    after = cluster(HG.add(group), previous=before)
    if ties:
        assert np.array_equal(after.labels, np.append(before.labels, [4] * 60))
        assert cluster(HG.add(group), 4, previous=before).k == 4
    else:  # A fragment that small is unplaced in a fresh run too.
        assert np.array_equal(after.labels[1560:] < 0, cluster(HG.add(group)).labels[1560:] < 0)


def test_mostly_new_vertices_do_not_stay_alone():
    after = cluster(HG, previous={0: 0, 1: 0, 500: 1, 900: 2, 1500: 3})
    assert (after.k, ari(after, TRUTH) > 0.98) == (4, True)
    assert ari(cluster(HG, previous={0: 0, 1: 0}), TRUTH) > 0.98
