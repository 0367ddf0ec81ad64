"""The explanations on a Clustering, against dense algebra and planted truth."""

import itertools
import pickle
from pathlib import Path

import numpy as np
import pytest

import hycut
from hycut import Clustering, Hypergraph, costs

ANIMALS = Path(__file__).parents[3] / "examples" / "animals.csv"


def labelled(hg, labels, cost="all-or-nothing"):
    labels = np.array(labels, np.int32)
    sizes = np.bincount(labels + 1)[1:]
    return Clustering(hg, labels, len(sizes), "given", np.empty(0), {}, (), cost, sizes)


def random_case(seed, cost="all-or-nothing", pin_weights=False):
    """Weighted edges of 1 to 8 vertices, and arbitrary labels of which some are -1."""
    rng = np.random.default_rng(seed)
    edges = [rng.choice(30, rng.integers(1, 9), replace=False) for _ in range(60)]
    values = [rng.uniform(0.2, 3, len(edge)) for edge in edges] if pin_weights else None
    hg = Hypergraph(edges, rng.uniform(0.5, 2, 60), pin_weights=values, vertices=range(30))
    return labelled(hg, rng.permutation(np.arange(30) % 5 - 1), cost)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("cost", "price"), [("all-or-nothing", np.sign), ("star", np.abs)])
def test_conductances(seed, cost, price):
    result = random_case(seed, cost)
    H, weights = result.hypergraph.incidence().toarray(), result.hypergraph.weights
    sizes = H.sum(axis=0)
    degrees = H @ (weights * price(sizes // 2))
    for cluster, found in enumerate(result.conductances):
        inside = result.labels == cluster
        cut = weights @ price(np.minimum(inside @ H, sizes - inside @ H))
        assert found == pytest.approx(cut / min(degrees[inside].sum(), degrees[~inside].sum()))


def test_conductance_of_a_cluster_that_outweighs_the_rest_or_has_all():
    path = Hypergraph([[i, i + 1] for i in range(5)])
    assert labelled(path, [0, 0, 0, 0, 0, 1]).conductances.tolist() == [1, 1]
    assert np.isnan(labelled(path, [0] * 6).conductances).all()
    assert labelled(path, range(6)).conductances.tolist() == [1] * 6


@pytest.mark.parametrize("seed", range(4))
def test_central_vertices_have_the_most_ties_inside_beyond_chance(seed):
    result = random_case(seed, pin_weights=seed % 2)
    hg, labels = result.hypergraph, result.labels
    H = hg.incidence().toarray()
    ties = H * (hg.weights / np.maximum(hg.sizes - 1, 1)) @ (H > 0).T
    np.fill_diagonal(ties, 0)
    degrees = (H > 0) @ (hg.weights * (hg.sizes > 1)) * (labels >= 0)
    chance = np.outer(ties.sum(axis=1) / (degrees.sum() - degrees), degrees) * (1 - np.eye(30))
    inner = ((ties - chance) * (labels[:, None] == labels)).sum(axis=1)
    for cluster, found in enumerate(result.central_vertices(3)):
        block = np.ix_(labels == cluster, labels == cluster)
        assert result.lifts[cluster] == pytest.approx(ties[block].sum() / chance[block].sum())
        assert (labels[found] == cluster).all()
        assert inner[found] == pytest.approx(np.sort(inner[labels == cluster])[:-4:-1])


@pytest.mark.parametrize("seed", range(4))
def test_characteristic_edges_correlate_best(seed):
    result = random_case(seed)
    placed = result.labels >= 0
    H = result.hypergraph.incidence().toarray()[placed]
    for cluster, found in enumerate(result.characteristic_edges(100)):
        with np.errstate(invalid="ignore"):
            phi = np.nan_to_num(np.corrcoef(result.labels[placed] == cluster, H.T)[0, 1:])
        assert phi[found] == pytest.approx(np.sort(phi[phi > 1e-12])[::-1])


def test_lift_tells_clusters_from_shuffled_labels_even_among_huge_edges():
    rng = np.random.default_rng(0)
    truth = np.arange(900) % 3
    cells = np.where(rng.random((12, 900)) < 0.4, truth, rng.integers(3, size=(12, 900)))
    hg = hycut.read({f"c{i}": column for i, column in enumerate(cells)}, format="table")
    # Two rows of a class agree in a column with chance 0.6^2 + 2 * 0.2^2, and any two with 1/3.
    assert labelled(hg, truth).lifts == pytest.approx([0.44 * 3] * 3, abs=0.04)
    shuffled = labelled(hg, rng.permutation(truth))
    assert [shuffled.lift, *shuffled.lifts] == pytest.approx([1] * 4, abs=0.01)
    assert labelled(hg, [0] * 900).lift == pytest.approx(1)


def test_large_quantities_alone_give_no_lift():
    edges = np.random.default_rng(0).random((5000, 100)).argsort()[:, :4]
    hg = Hypergraph(edges, pin_weights=np.where(edges < 20, 100, 1))
    assert labelled(hg, np.arange(100) >= 20).lifts == pytest.approx([1, 1], abs=0.05)


def test_clusters_are_named_by_whichever_side_has_words():
    orders = {"A1": ["tea", "cup", "pot"], "A2": ["tea", "cup"], "A3": ["axe", "log"]}
    assert labelled(Hypergraph(orders), [0, 0, 0, 1, 1]).cluster_names[0] == "tea; cup; pot"
    words = {"tea": [1, 2, 3], "cup": [1, 2], "axe": [4, 5]}
    assert labelled(Hypergraph(words), [0, 0, 0, 1, 1]).cluster_names == ["tea; cup", "axe"]
    table = hycut.read({"size": list("aabbcc"), "hue": list("rrrrgg")}, format="table")
    assert labelled(table, [0, 0, 0, 0, 1, 1]).cluster_names[0] == "hue=r; size=a"


def test_a_vertex_that_goes_with_everything_is_not_central():
    hg, truth = hycut.planted("P1", clusters=3, vertices=30)
    bagged = Hypergraph([[*hg.members(e), 90] if e % 2 else hg.members(e) for e in hg.edges])
    assert 90 not in labelled(bagged, [*truth, 0]).central_vertices()[0]


def test_an_edge_of_no_weight_or_of_every_vertex_characterises_nothing():
    edges = {"all": range(6), "void": [0, 1, 2], "a": [0, 1], "b": [3, 4], "heavy": [4, 5]}
    result = labelled(Hypergraph(edges, [1, 0, 1, 1, 2]), [0, 0, 0, 1, 1, 1])
    assert [own.tolist() for own in result.characteristic_edges()] == [["a"], ["heavy", "b"]]


def test_milk_marks_the_mammals_of_zoo(data):
    hg = hycut.read(data / "zoo/zoo.data", format="table", id=1, ignore=[18], header=False)
    result = hycut.cluster(hg, 7)
    first = [edges[0] for edges in result.characteristic_edges(1)]
    cluster_of = dict(zip(hg.vertices, result.labels, strict=True))
    milk, feathers = "5=1", "3=1"
    assert (first[cluster_of["goat"]], first[cluster_of["lark"]]) == (milk, feathers)


def test_confidence_tells_how_often_a_label_is_right():
    hg, truth = hycut.planted(clusters=3, vertices=1500, inside_edges=1200, inside_size=4)
    result = hycut.cluster(hg, 3)
    placed = result.labels >= 0
    labels, truth, confidence = result.labels[placed], truth[placed], result.confidence[placed]
    majority = np.array([np.bincount(truth[labels == c]).argmax() for c in range(3)])
    right = majority[labels] == truth
    assert right[confidence > 0.99].mean() > 0.99
    assert right[confidence < 0.7].mean() < 0.7
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.08)


@pytest.mark.parametrize("cost", ["all-or-nothing", "star"])
def test_a_mislabelled_vertex_is_doubted_and_its_runner_up_is_right(cost):
    hg, truth = hycut.planted("P1", clusters=4, vertices=100)
    labels, busy = truth.copy(), np.argsort(hg.by_vertex.sizes)[200]
    labels[busy] = (truth[busy] + 1) % 4
    result = labelled(hg, labels, cost)
    assert result.confidence.argmin() == busy and result.confidence[busy] < 0.01
    assert result.runner_up[busy] == truth[busy]


def test_confidence_ignores_the_unit_of_weight_and_unplaced_vertices():
    hg, truth = hycut.planted(clusters=3, vertices=50)
    edges = [hg.members(edge) for edge in hg.edges]
    more = Hypergraph([*edges, [150, 151]], np.full(len(edges) + 1, 1e-3), vertices=range(153))
    result = labelled(more, [*truth, -1, -1, -1])
    assert result.confidence[:150] == pytest.approx(labelled(hg, truth).confidence, abs=1e-4)
    assert np.isnan(result.confidence[150:]).all() and (result.runner_up[150:] == -1).all()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("cost", ["all-or-nothing", "star"])
def test_no_set_goes_below_the_lower_bound(seed, cost):
    rng = np.random.default_rng(seed)
    edges = [rng.choice(8, rng.integers(2, 6), replace=False) for _ in range(6)]
    hg = Hypergraph([*edges, *([i, i + 1] for i in range(7))])
    masks = list(itertools.product([False, True], repeat=7))[1:]
    least = min(hycut.conductance(hg, np.array([*mask, False]), cost) for mask in masks)
    assert 0 < hycut.cluster(hg, 2, cost=cost).lower_bound <= least


def test_no_lower_bound_without_two_clusters_or_a_certificate():
    hg = Hypergraph([[0, 1, 2, 3], [2, 3, 4, 5]])
    assert labelled(hg, [0, 0, 1, 1, 2, 2]).lower_bound is None
    clipped = costs.Singletons([1, 1, 3, 3])
    assert not hycut.project(hg, clipped).certified
    assert labelled(hg, [0, 0, 0, 1, 1, 1], clipped).lower_bound is None


def test_frames_and_pickling():
    pytest.importorskip("pandas")
    result = hycut.cluster(hycut.read(ANIMALS, format="table", id="name"), 3)
    frame, table = result.to_frame(), pickle.loads(pickle.dumps(result)).cluster_table(2)
    assert list(frame) == ["vertex", "cluster", "confidence", "runner_up"]
    assert frame.groupby("cluster").size().tolist() == table["size"].tolist()
    assert frame.groupby("cluster").confidence.mean().tolist() == pytest.approx(table.confidence)
    cow = frame.set_index("vertex").cluster["cow"]
    assert set(table.characteristic_edges[cow]) <= {"milk=1", "legs=4", "type=mammal"}


def test_one_cluster():
    result = hycut.cluster(Hypergraph([["a", "b"], ["b", "c"]], vertices="abcd"), 1)
    assert result.confidence[:3].tolist() == [1, 1, 1] and (result.runner_up == -1).all()
    assert result.central_vertices(1)[0].tolist() == ["b"]
    assert not len(result.characteristic_edges()[0])


def test_notebook_view_is_short_and_keeps_ids_as_text():
    hg = Hypergraph({f"<i>{c}": [f"<b>{c}", f"{c}&"] for c in range(50)})
    view = hycut.cluster(hg, 50)._repr_html_()
    assert "<b>" not in view and "<i>" not in view and "&lt;b&gt;0" in view
    assert view.count("<tr") == 21 and "in 50 groups" in view and "the largest 20" in view
