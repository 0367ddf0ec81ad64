import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from cost_examples import FAMILIES, X, example, members, random_hypergraph

import hycut
from hycut import Hypergraph
from hycut.base.hypergraph import HEAD, TAIL

METHODS = ["model", "linear", "zhou", "nonlinear"]


def test_zhou_is_the_closed_form():
    given = np.zeros((7, 3))
    given[[0, 3, 6], [0, 1, 2]] = 1
    scaled = X.incidence().toarray() / np.sqrt(np.outer(X.incidence().sum(axis=1), X.sizes))
    scores = np.linalg.solve(np.eye(7) - 0.9 * scaled @ scaled.T, given)
    found = hycut.propagate(X, {6: "c", 0: "a", 3: "b"}, method="zhou", alpha=0.1, tol=1e-10)
    free = [1, 2, 4, 5]
    assert found.classes.tolist() == ["a", "b", "c"]
    assert found.scores[free] == pytest.approx((scores / scores.sum(axis=1, keepdims=True))[free])
    assert found.confidence == pytest.approx(found.scores.max(axis=1))


def test_a_series_with_gaps():
    labels = pd.Series(["b", pd.NA, "a"], index=[6, 3, 0], dtype="string")
    assert hycut.propagate(X, labels).labels.tolist() == list("aaaabbb")


def test_two_nonlinear_classes_go_by_the_sign():
    # The levels of a = (1, 0, ..., -1) are positive on 0..3, and equal on 1..3 and on 4..5.
    found = hycut.propagate(X, {0: "a", 6: "b"}, "all-or-nothing", tol=1e-12)
    assert found.labels.tolist() == list("aaaabbb")
    assert found.confidence[1:4] == pytest.approx(found.confidence[1], abs=1e-5)
    assert 0.5 < found.confidence[1] < 1


@pytest.mark.parametrize("method", METHODS)
def test_labels_come_back_as_given(method):
    hg = Hypergraph([["a", "b"], ["c", "d"], ["e", "f"], ["g", "h"], ["i"], ["j"]])
    labels = {"a": ("x", 1), "c": 0, "e": "0", "g": float("nan"), "h": None, "i": 0}
    found = hycut.propagate(hg, labels, method=method)
    expected = [("x", 1), ("x", 1), 0, 0, "0", "0", None, None, 0, None]
    assert found.labels.tolist() == expected
    assert found.n_unreached == 3
    assert (found.confidence > 0.5).tolist() == [label is not None for label in expected]
    assert found.confidence[[0, 2, 4, 8, 6, 7, 9]].tolist() == [1, 1, 1, 1, 0, 0, 0]
    aligned = [labels.get(vertex) for vertex in hg.vertices]
    assert hycut.propagate(hg, aligned, method=method).labels.tolist() == expected


@pytest.mark.parametrize("method", METHODS)
def test_labels_reach_the_far_end_of_a_path(method):
    hg = Hypergraph([[i, i + 1] for i in range(999)])
    found = hycut.propagate(hg, {0: "left", 999: "right"}, method=method)
    assert found.labels.tolist() == ["left"] * 500 + ["right"] * 500


@pytest.mark.parametrize("method", ["model", "linear", "nonlinear"])
def test_many_classes_with_unequal_numbers_of_labels(method):
    hg, truth = hycut.planted("P1", clusters=20, vertices=60)
    chosen = np.concatenate([np.flatnonzero(truth == c)[: 2 + c] for c in range(20)])
    found = hycut.propagate(hg, {v: truth[v] for v in chosen}, method=method)
    assert (found.labels == truth).mean() > 0.95


@pytest.mark.parametrize("family", FAMILIES)
def test_reach_under_every_cost(family):
    rng = np.random.default_rng(2)
    for _ in range(5):
        hg = random_hypergraph(rng, n=14, n_edges=10, max_size=4)
        graph = nx.empty_graph(14, nx.DiGraph)
        for edge in range(hg.n_edges):
            flags = hg.directions[hg.offsets[edge] :] if family == "directed" else [3] * 4
            pins = list(zip(members(hg, edge), flags, strict=False))
            graph.add_edges_from((u, v) for u, a in pins for v, b in pins if a & TAIL and b & HEAD)
        found = hycut.propagate(hg, {0: "a", 1: "b"}, example(family, hg, rng)[0])
        expected = {0, 1} | nx.descendants(graph, 0) | nx.descendants(graph, 1)
        assert set(np.flatnonzero(found.labels.astype(bool))) == expected
        assert found.scores.sum(axis=1) == pytest.approx([float(v in expected) for v in range(14)])


@pytest.mark.parametrize("cost", [None, "weighted-star"])
def test_nothing_passes_without_weight(cost):
    hg = Hypergraph([[0, 1, 2], [1, 3]], [1, 0], pin_weights=[[1, 2, 0], [1, 1]])
    assert hycut.propagate(hg, {0: "a"}, cost).labels.tolist() == ["a", "a", None, None]


@pytest.mark.parametrize(("name", "zhou"), [("cocitation", 0.670), ("coauthorship", 0.597)])
def test_cora(data, name, zhou):
    def rows(file):
        lines = (data / f"cora-{name}" / file).read_text().split("\n")[:-1]
        return [np.array(line.replace(",", " ").split(), int) - 1 for line in lines]

    truth = np.concatenate(rows("node-labels.txt"))
    hg, accuracies = Hypergraph(rows("hyperedges.txt"), vertices=range(len(truth))), []
    for split in rows("train-splits.txt"):
        found = hycut.propagate(hg, {v: truth[v] for v in split})
        scored = np.isin(hg.components, hg.components[split])
        assert found.n_unreached == np.count_nonzero(~scored)
        scored[split] = False
        accuracies.append((found.labels == truth)[scored].mean())
    assert np.mean(accuracies) >= zhou


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ({9: "a"}, {}, "Unknown labelled vertex 9"),
        ({}, {}, "at least one"),
        ({0: None}, {}, "No vertex has a label"),
        ({0: ["a"]}, {}, "hashable"),
        (["a", "b"], {}, "one label for each"),
        ({0, 1}, {}, "must map"),
        ({0: "a"}, {"column": "team"}, "file or a data frame"),
        ({0: "a"}, {"method": "zhou", "cost": "star"}, "no cost"),
        ({0: "a"}, {"method": "quadratic"}, "Unknown method"),
    ],
)
def test_mistakes(labels, options, message):
    with pytest.raises(hycut.InputError, match=message):
        hycut.propagate(X, labels, **options)


def test_too_many_classes():
    with pytest.raises(hycut.LimitError, match="20,000 classes"):
        hycut.propagate(Hypergraph([range(20_000)]), range(20_000))


def test_stopping_short_is_an_error():
    with pytest.raises(hycut.ConvergenceError, match="short of tol") as raised:
        hycut.propagate(X, {0: "a", 6: "b"}, alpha=1e-3, tol=1e-15)
    assert raised.value.partial.labels.tolist() == list("aaaabbb")


PEOPLE = Hypergraph([["amy", "bob"], ["amy", "bob", "cy"], ["cy", "dan"]])


@pytest.mark.parametrize(
    "text",
    [
        "amy,sales\ndan,legal\n",
        "Team;Name\nsales;amy\nlegal;dan\n",
        "sales,amy\nlegal,dan\n",
        "name,team,notes\namy,sales,\ndan,legal,\n",
        ",name,team\n0,amy,sales\n1,dan,legal\n",
        "Our teams\n\nname,email,Label\namy,a@x,sales\nbob,b@x,\ndan,d@x,legal\n",
        "name,team\namy,sales\nbob,?\ncy,#N/A\ndan,legal\nzed,-\n",
    ],
)
def test_labels_from_a_file(tmp_path, text):
    (path := tmp_path / "labels.csv").write_text(text)
    found = hycut.propagate(PEOPLE, path)
    assert (found.labels.tolist(), found.n_given) == (["sales", "sales", "legal", "legal"], 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,email,team\namy,a@x,sales\n", "Which holds each vertex's label"),
        ("name,boss,label\namy,dan,sales\n", "2 of the columns"),
        ("name,team\ndan,legal\nAmy,sales\n", "Did you mean 'amy'"),
        ("AMY,sales\ndan,legal\n", "Did you mean 'amy'"),
        ("amu,sales\nbob,sales\ndan,legal\n", "unknown vertex 'amu'"),
        ("amy\ndan\n", "vertices but no label"),
        ("team,name\nsales,amy\nlegal,amy\n", "line 3: vertex 'amy' has two"),
        ("name,team\namy,sales\ndan,Sales\n", "both 'sales' and 'Sales'"),
        ("name,team\namy,sales\nbob,NA\ncy,NA\ndan,legal\n", "'NA' seems to fill gaps"),
    ],
)
def test_doubtful_files(tmp_path, text, message):
    (path := tmp_path / "labels.csv").write_text(text)
    with pytest.raises(hycut.InputError, match=message):
        hycut.propagate(PEOPLE, path)


@pytest.mark.parametrize("labels", [("pos", "-"), ("null", "stop"), ("AA", "Aa"), ("team", "x")])
def test_classes_that_only_look_odd(tmp_path, labels):
    (path := tmp_path / "labels.csv").write_text("name,team\namy,{}\ndan,{}\n".format(*labels))
    assert tuple(hycut.propagate(PEOPLE, path).classes) == labels


def test_numbered_classes_are_not_taken_for_the_vertices(tmp_path):
    (path := tmp_path / "labels.csv").write_text("who,what\n101,1\n106,2\n")
    with pytest.raises(hycut.InputError, match="unknown vertex '101'"):
        hycut.propagate(X, path)


def test_from_a_frame_to_a_frame():
    frame = pd.DataFrame({"team": ["+", "-", None, "+"], "id": [0, 6, 3, 99], "age": [30] * 4})
    found = hycut.propagate(X, frame, column="Team", skip_unknown=True).to_frame()
    assert found["label"].tolist() == list("++++---")
    assert found["vertex"].tolist() == list(range(7))
    assert hycut.propagate(X, {0: "a", 1: "", 99: "b"}, skip_unknown=True).classes.tolist() == ["a"]


@pytest.mark.parametrize("light", [1e-6, 1e-12, 1e-24, 1e-60])
def test_a_label_on_a_light_vertex(light):
    hg = Hypergraph([[i, i + 1] for i in range(5)], [light, 1, 1, 1, light])
    assert hycut.propagate(hg, {0: "a", 5: "b"}).labels.tolist() == list("aaabbb")


def test_minus_one_does_not_mean_unlabelled():
    path = hycut.Hypergraph([[0, 1], [1, 2], [2, 3]])
    assert hycut.propagate(path, [1, None, None, -1]).labels.tolist() == [1, 1, -1, -1]
    with pytest.raises(hycut.InputError, match="use None or NaN"):
        hycut.propagate(path, np.array([0, -1, -1, 1]))


def noisy_blocks(sizes, noise, rng):
    """Triples at a mean degree of 10, of which the share `noise` ignore the blocks."""
    truth, n = np.repeat(np.arange(len(sizes)), sizes), sum(sizes)
    edges = [rng.choice(n, (int(n * 10 * noise / 3), 3))]
    for block, size in enumerate(sizes):
        count = int(size * 10 * (1 - noise) / 3)
        edges.append(rng.choice(np.flatnonzero(truth == block), (count, 3)))
    return Hypergraph(np.vstack(edges).tolist(), vertices=range(n)), truth


def some_labels(truth, counts, rng):
    picks = [rng.choice(np.flatnonzero(truth == c), n, False) for c, n in enumerate(counts)]
    return {v: truth[v] for v in np.concatenate(picks).tolist()}


@pytest.mark.parametrize("n_wrong", [0, 2])
@pytest.mark.parametrize(
    ("sizes", "counts"),
    [
        ([800, 800], [200, 10]),
        ([800, 800], [600, 8]),
        ([1500, 150], [10, 60]),
        ([1200, 400, 100], [10, 10, 10]),
    ],
)
def test_unequal_labels_and_classes(sizes, counts, n_wrong):
    hg, truth = noisy_blocks(sizes, 0.3, rng := np.random.default_rng(0))
    labels = some_labels(truth, counts, rng)
    labels |= dict.fromkeys(list(labels)[:n_wrong], 1)
    found = hycut.propagate(hg, labels)
    assert min((found.labels == truth)[truth == c].mean() for c in range(len(sizes))) > 0.9
    assert all(found.labels[v] == label for v, label in labels.items())


def test_a_class_of_several_clusters():
    hg, blocks = noisy_blocks([150] * 8, 0.1, rng := np.random.default_rng(1))
    labels = {v: block % 2 for v, block in some_labels(blocks, [8] * 8, rng).items()}
    assert (hycut.propagate(hg, labels).labels == blocks % 2).mean() > 0.97


@pytest.mark.parametrize("astray", [0, 0.3])
def test_confidence_is_calibrated(astray):
    hg, truth = noisy_blocks([600] * 3, 0.5, rng := np.random.default_rng(2))
    truth = np.where(rng.random(len(truth)) < astray, rng.integers(3, size=len(truth)), truth)
    found = hycut.propagate(hg, some_labels(truth, [100] * 3, rng))
    assert found.confidence.mean() == pytest.approx((found.labels == truth).mean(), abs=0.05)


def test_confidence_survives_pickling():
    hg, truth = noisy_blocks([100] * 2, 0.5, rng := np.random.default_rng(3))
    found = hycut.propagate(hg, some_labels(truth, [9, 9], rng))
    copy = pickle.loads(pickle.dumps(found))
    assert np.array_equal(copy.confidence, found.confidence)


def test_any_hypergraph_gets_labels_and_probabilities():
    rng = np.random.default_rng(4)
    for _ in range(30):
        n = int(rng.integers(3, 60))
        edges = [rng.choice(n, rng.integers(1, 4), False) for _ in range(rng.integers(1, 3 * n))]
        weights = rng.choice([0, 1, 1, 1e6], len(edges))
        pin_weights = [rng.choice([0, 1, 1, 5], len(edge)) for edge in edges]
        hg = Hypergraph(edges, weights, pin_weights=pin_weights, vertices=range(n))
        labels = {v: int(rng.integers(4)) for v in rng.choice(n, rng.integers(1, n + 1)).tolist()}
        found = hycut.propagate(hg, labels)
        reached = np.isin(hg.components, hg.components[list(labels)])
        assert found.scores.sum(axis=1) == pytest.approx(reached.astype(float))
        assert np.array_equal((found.confidence > 0) & (found.confidence <= 1), reached)


def test_a_stronger_grouping_across_the_classes():
    rng, truth, other = np.random.default_rng(0), np.arange(600) % 2, np.arange(600) // 300
    edges = [rng.choice(np.flatnonzero(other == i % 2), 3, False) for i in range(3000)]
    edges += [rng.choice(np.flatnonzero(truth == i % 2), 3, False) for i in range(1200)]
    found = hycut.propagate(Hypergraph(edges), some_labels(truth, [60, 60], rng))
    assert (found.labels == truth).mean() > 0.75
