from itertools import product

import numpy as np
import pytest
from scipy.cluster.hierarchy import dendrogram, fcluster, is_monotonic, is_valid_linkage

import hycut
from hycut import costs
from hycut.tasks.hierarchy import Hierarchy, parts

METHODS = "auto", "sweep", "bisect"


def same_partition(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


def random_edges(rng, n_vertices, n_edges, sizes=(2, 3, 4)):
    return [rng.choice(n_vertices, rng.choice(sizes), False).tolist() for _ in range(n_edges)]


def nested_blocks(rng):
    """Unequal blocks, tied in two pairs."""
    starts = [0, 120, 150, 210, 230]
    spans = [(0, 1, 500), (1, 2, 130), (2, 3, 250), (3, 4, 90), (0, 2, 30), (2, 4, 20), (0, 4, 8)]
    edges = [
        rng.choice(np.arange(starts[first], starts[last]), 3, False)
        for first, last, count in spans
        for _ in range(count)
    ]
    return edges, np.repeat(range(4), np.diff(starts))


@pytest.mark.parametrize("method", METHODS)
def test_nested_blocks_are_found_despite_strays(method):
    edges, truth = nested_blocks(np.random.default_rng(0))
    hg = hycut.Hypergraph([*edges, [230, 231], [232]])
    tree = hycut.hierarchy(hg, 4, method=method)
    assert (tree.labels()[230:] == -1).all()
    assert same_partition(tree.labels(2)[:230], truth // 2)
    assert same_partition(tree.labels(4)[:230], truth)


def test_a_dangling_set_waits_for_real_structure():
    rng = np.random.default_rng(0)
    blocks = [np.add(random_edges(rng, 100, 2000, [2]), 100 * block) for block in range(3)]
    across = np.add(random_edges(rng, 200, 1000, [2]), 100).tolist()
    dangling = [[0, 300], *[[300, 301]] * 10]
    hg = hycut.Hypergraph([*np.vstack(blocks).tolist(), *across, [0, 100], *dangling])
    labels = hycut.hierarchy(hg, 3, method="sweep").labels()
    assert same_partition(labels, [*np.repeat(range(3), 100), 0, 0])


def example_costs(rng, hg):
    triples = np.flatnonzero(hg.sizes == 3)[::-1].tolist()
    tables = costs.Table(1 + rng.random((len(triples), 3)))
    return [
        "all-or-nothing",
        "star",
        "weighted-clique",
        costs.BySize({3: tables}, default="clique"),
        costs.PerEdge([tables], [0] * len(triples), edges=triples, default="star"),
        costs.Cardinality({2: [1], 3: [2, 2], 4: [2, 3, 2]}),
        costs.Function(lambda inside, outside: 1 + ((0 in inside) != (1 in inside)) / 4 * (
            {0, 1} <= {*inside, *outside}
        )),
    ]  # fmt: skip


@pytest.mark.parametrize(("method", "straddling"), list(product(METHODS, ["shrink", "drop"])))
def test_every_level_is_exact_nested_and_a_valid_linkage(method, straddling):
    rng = np.random.default_rng(len(method + straddling))
    for trial in range(7):
        edges = [*random_edges(rng, 13, 6 + 3 * trial), [0, 1, 2]]
        pin_weights = [1 + rng.random(len(edge)) for edge in edges] if trial == 2 else None
        hg = hycut.Hypergraph(edges, 1 + rng.random(len(edges)), pin_weights=pin_weights)
        hg = hg.add(vertices=[99][: trial % 2])
        cost = example_costs(rng, hg)[trial]
        tree = hycut.hierarchy(hg, cost=cost, method=method, straddling=straddling)
        linkage, strays = tree.linkage(), int((tree.leaves < 0).any())
        assert tree.k == np.count_nonzero(tree.leaves >= 0)
        assert is_valid_linkage(linkage) and is_monotonic(linkage)
        assert linkage[-1, 3] == hg.n_vertices
        for k in range(1, tree.k):
            labels, finer = tree.labels(k), tree.labels(k + 1)
            assert set(labels) - {-1} == set(range(k))
            assert ((labels == finer) | (finer == k)).all()
            assert same_partition(fcluster(linkage, k + strays, "maxclust"), labels)


@pytest.mark.parametrize("trial", range(7))
def test_a_part_pays_what_its_edges_paid(trial):
    rng = np.random.default_rng(trial)
    hg = hycut.Hypergraph(random_edges(rng, 12, 60), rng.random(60))
    cost, keep = example_costs(rng, hg)[trial], np.arange(12) < 9
    part = parts.whole(hg, cost, drop=True).within(np.arange(12) < 11).within(keep[:11])
    inside = hg.by_edge.dot(keep) == hg.sizes
    only = hycut.Hypergraph.from_arrays(hg.offsets, hg.pins, range(12), weights=hg.weights * inside)
    for mask in rng.random((5, 12)) < 0.5:
        expected = hycut.cut(only, mask, cost)
        assert hycut.cut(part.hypergraph, mask[:9], part.cost) == pytest.approx(expected)


@pytest.mark.parametrize("method", ["sweep", "bisect"])
def test_measures_and_bounds_against_brute_force(method):
    hg = hycut.Hypergraph(random_edges(np.random.default_rng(1), 9, 30))
    tree = hycut.hierarchy(hg, 4, cost="star", method=method)
    for split in tree.splits:
        inside = tree.labels(split.cluster) == split.parent
        part, moved = hg.restrict(inside), (tree.labels(split.cluster + 1) == split.cluster)[inside]
        assert (split.size, split.remaining) == (moved.sum(), (~moved).sum())
        assert split.normalized_cut == pytest.approx(hycut.normalized_cut(part, moved, "star"))
        masks = list(product([False, True], repeat=part.n_vertices))[1:-1]
        best = min(hycut.conductance(part, np.array(mask), "star") for mask in masks)
        assert 0 < split.lower_bound <= best + 1e-12 <= split.conductance + 2e-12


def test_a_pin_of_no_weight_does_not_take_its_edge_away():
    hg = hycut.Hypergraph([[0, 1, 2], [2, 3]], pin_weights=[[0.3, 0, 0.5], [0.1, 0.1]])
    tree = hycut.hierarchy(hg, cost="weighted-clique", method="sweep", straddling="drop")
    assert tree.k == 3 and tree.leaves[1] == -1


def test_vertices_that_cost_nothing_to_part_are_still_split():
    hg = hycut.Hypergraph([[0, 1, 2]])
    assert hycut.hierarchy(hg, cost=costs.Singletons([0, 0, 1]), method="sweep").k == 3


def test_no_bound_is_claimed_when_weights_were_clipped():
    hg = hycut.Hypergraph([[0, 1, 2], [2, 3, 4], [4, 5, 6]])
    tree = hycut.hierarchy(hg, 2, cost=costs.Singletons([1, 1, 3]), method="sweep")
    assert np.isnan(tree.splits[0].lower_bound)


@pytest.mark.parametrize("method", METHODS)
def test_a_vertex_that_loses_its_edges_follows_its_ties(method):
    edges, truth = nested_blocks(np.random.default_rng(0))
    # Its only edge reaches across the first split, and into the smaller block on its own side.
    hg = hycut.Hypergraph([*edges, [230, 215, 216, 217, 218, 20]])
    labels = hycut.hierarchy(hg, 4, method=method, straddling="drop").labels()
    assert same_partition(labels, [*truth, 3])


def test_each_part_is_cut_from_its_parent(monkeypatch):
    handled, restricted = [], parts._restricted
    monkeypatch.setattr(
        parts, "_restricted", lambda hg, *rest: handled.append(hg.n_pins) or restricted(hg, *rest)
    )
    path = hycut.Hypergraph([[v, v + 1] for v in range(255)])
    hycut.hierarchy(path, 64, method="sweep")
    assert sum(handled) <= 2 * path.n_pins * 7


def test_large_leaves_can_be_drawn():
    hg = hycut.Hypergraph([range(5000)])
    tree = Hierarchy(hg, np.zeros(hg.n_vertices, np.int32), (), "auto")
    assert len(dendrogram(tree.linkage(), no_plot=True)["ivl"]) == 5000


def test_frame_repr_and_mistakes():
    hg = hycut.Hypergraph([[*"abcdef"[i : i + 2]] for i in range(5)], [9, 1, 9, 2, 9])
    tree = hycut.hierarchy(hg, 3)
    assert tree.to_frame([2]).iloc[-1].to_dict() == {
        "vertex": "f", "cluster": 2, "path": "0>2", "k2": 0,
    }  # fmt: skip
    assert "cluster 1 leaves 0 with 2 of 6 vertices" in repr(tree)
    with pytest.raises(hycut.InputError, match="larger k"):
        tree.labels(4)
    with pytest.raises(hycut.InputError, match="only 6 vertices"):
        hycut.hierarchy(hg, 7)
    with pytest.raises(hycut.InputError, match="Did you mean 'sweep'"):
        hycut.hierarchy(hg, method="swep")


def test_command(cli, tmp_path):
    (path := tmp_path / "edges.txt").write_text("a,b\na,b\nb,c\nc,d\nc,d\ne\n")
    options = "hierarchy", path, "--format", "list"
    files = "--splits", tmp_path / "splits.csv", "--linkage", tmp_path / "linkage.csv"
    outcome = cli(*options, "--level", 2, *files)
    assert outcome.out.split()[-2:] == ["d,3,0>1>3,1", "e,-1,,-1"]
    assert len((tmp_path / "splits.csv").read_text().split()) == 4
    assert is_valid_linkage(np.loadtxt(tmp_path / "linkage.csv", delimiter=",", skiprows=1))
    assert cli(*options, "-k", 2, "--level", 3).status == 2
    assert cli(*options, "--splits", path).status == 2
    assert cli(*options, "--splits", files[1], "--linkage", files[1]).status == 2


def equal_blocks(rng):
    """Six blocks of 60 in two families, each block with two halves."""
    spans = [(30, 300), (60, 250), (180, 60), (360, 20)]
    return [
        first + rng.choice(width, 3, False)
        for width, count in spans
        for first in range(0, 360, width)
        for _ in range(count)
    ]


def test_equal_clusters_stay_whole_until_they_are_split_further():
    hg = hycut.Hypergraph(equal_blocks(np.random.default_rng(0)))
    truth = hg.vertices
    tree = hycut.hierarchy(hg, 14)
    for k in 2, 6, 12:
        assert same_partition(tree.labels(k), truth // (360 // k))
    assert same_partition(hycut.hierarchy(hg, 6).labels(), truth // 60)


def test_a_large_fragment_is_not_lost_among_clear_clusters():
    rng = np.random.default_rng(0)
    apart = np.add(random_edges(rng, 45, 300, [3]), 360)
    hg = hycut.Hypergraph([*equal_blocks(rng), *apart])
    assert same_partition(hycut.hierarchy(hg, 7).labels(), hg.vertices // 60)


def test_deep_parts_are_split_from_one_start(monkeypatch):
    monkeypatch.setattr("hycut.tasks.hierarchy.halves.cluster", None)
    monkeypatch.setattr("hycut.tasks.hierarchy._THOROUGH", 0)
    edges, truth = nested_blocks(np.random.default_rng(0))
    hg = hycut.Hypergraph(edges, vertices=range(230))
    assert same_partition(hycut.hierarchy(hg, 4).labels(), truth)
