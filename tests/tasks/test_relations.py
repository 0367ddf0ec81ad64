"""Features and several relations, in cluster, embed and propagate."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import gammaln, logsumexp
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import normalized_mutual_info_score as nmi

import hycut
from hycut.models.mixture.fit import Mixture
from hycut.models.mixture.tally import TIGHTNESS

N, K = 1500, 5
TRUTH = np.random.default_rng(0).integers(K, size=N)
OTHER = np.random.default_rng(1).integers(K, size=N)


def edges(degree, noise, truth=TRUTH, seed=2):
    """Edges of four, in which each pin strays from the edge's cluster with the chance `noise`."""
    rng, n = np.random.default_rng(seed), len(truth)
    order, sizes = truth.argsort(), np.bincount(truth)
    homes = truth[rng.integers(n, size=(n * degree // 4, 1))]
    pins = order[(sizes.cumsum() - sizes)[homes] + rng.integers(sizes[homes], size=(len(homes), 4))]
    pins = np.where(rng.random(pins.shape) < noise, rng.integers(n, size=pins.shape), pins)
    return hycut.Hypergraph(pins.tolist(), vertices=range(n))


def words(signal, count=20, truth=TRUTH, vocabulary=400):
    """With the chance `signal`, a word's number is its vertex's cluster modulo their number."""
    rng, k = np.random.default_rng(3), truth.max() + 1
    drawn = rng.integers(vocabulary // k * k, size=(len(truth), count))
    drawn = np.where(rng.random(drawn.shape) < signal, drawn // k * k + truth[:, None], drawn)
    offsets = np.arange(0, drawn.size + 1, count)
    return sparse.csr_array((np.ones(drawn.size), drawn.ravel(), offsets), (len(truth), vocabulary))


def blobs(dimensions, distance, truth=TRUTH):
    rng = np.random.default_rng(4)
    centres = rng.normal(size=(K, dimensions)) * distance / np.sqrt(2 * dimensions)
    return centres[truth] + rng.normal(size=(N, dimensions))


def categories(signal, count=1):
    rng = np.random.default_rng(5)
    drawn = np.where(rng.random((count, N)) < signal, TRUTH, rng.integers(K, size=(count, N)))
    return pd.DataFrame({f"c{i}": np.array(list("abcde"))[own] for i, own in enumerate(drawn)})


GOOD, WEAK, NOISE = edges(8, 0.25), edges(6, 0.38), edges(8, 1)


def weights_of(result):
    return [relation.weight for relation in result.relations]


def test_the_gain_is_the_weighted_sum_of_each_relations_dirichlet_multinomial():
    # The second relation's degrees follow the clusters, so its shares differ from the first's.
    second = edges(8, 0.5, seed=9).restrict(edges=np.arange(3000) % 2 == 0)
    second = second.restrict(edges=TRUTH[second.pins[second.offsets[:-1]]] < 3)
    stack = hycut.cluster([GOOD, second], K, relation_weights=[1, 0.25]).explanation.stack
    mixture = Mixture(stack.observer(np.ones(N, bool)).observed(np.inf))
    mixture.count(TRUTH.astype(np.int32), None, steps=0)
    expected, t = [], TIGHTNESS[:-1].astype(float)
    for graph in GOOD, second:
        matrix = graph.incidence()[:, graph.sizes > 1]
        counts, degrees = matrix.T @ np.eye(K)[TRUTH], matrix.sum(axis=1)
        shares = np.bincount(TRUTH, degrees) / degrees.sum()
        alphas, sizes = shares / t[:, None, None], counts.sum(axis=1)
        logs = (gammaln(alphas + counts) - gammaln(alphas) - counts * np.log(shares)).sum(axis=2)
        logs -= gammaln(1 / t[:, None] + sizes) - gammaln(1 / t[:, None])
        expected += [(logsumexp(np.vstack([logs, 0 * sizes]), axis=0) - np.log(len(t) + 1)).sum()]
    assert mixture.gain == pytest.approx(expected[0] + 0.25 * expected[1], rel=0.01)


@pytest.mark.parametrize(
    "features",
    [
        words(0.2),
        words(0.2).toarray(),
        blobs(4, 3),
        blobs(40, 3),
        categories(0.6),
        categories(0.3, 6),
    ],
    ids=["sparse", "dense", "few numbers", "coordinates", "category", "categories"],
)
def test_two_weak_sides_do_better_than_either(features):
    alone = (hycut.cluster(WEAK, K, features=features, relation_weights=w) for w in np.eye(2))
    best = max(nmi(TRUTH, result.labels) for result in alone)
    assert nmi(TRUTH, hycut.cluster(WEAK, K, features=features).labels) > best + 0.04


@pytest.mark.parametrize("k", [K, None])
@pytest.mark.parametrize(
    "noise",
    [words(0), words(0, 150), blobs(2, 0), blobs(40, 0), categories(0, 5), words(0.4, truth=OTHER)],
    ids=["words", "many words", "numbers", "coordinates", "categories", "other groups"],
)
def test_useless_features_change_nothing(noise, k):
    result = hycut.cluster(GOOD, k, features=noise)
    assert weights_of(result) == [1, 0] and result.relations[1].remark
    assert np.array_equal(result.labels, hycut.cluster(GOOD, k).labels)


@pytest.mark.parametrize("features", [words(0.35), blobs(40, 6), categories(1)])
@pytest.mark.parametrize("noise", [NOISE, edges(80, 1), edges(2, 1)])
def test_useless_edges_change_nothing(noise, features):
    alone = hycut.cluster(noise, K, features=features, relation_weights=[0, 1])
    assert nmi(TRUTH, alone.labels) > 0.7
    assert (
        nmi(TRUTH, hycut.cluster(noise, K, features=features).labels)
        > nmi(TRUTH, alone.labels) - 0.02
    )


def test_uncorrelated_coordinates_count_if_they_are_clumped():
    components = PCA(20, whiten=True).fit_transform(blobs(40, 9))
    assert nmi(TRUTH, hycut.cluster(NOISE, K, features=components).labels) > 0.9


@pytest.mark.parametrize("dimensions", [4, 30])
def test_a_continuum_does_not_displace_groups(dimensions):
    rng = np.random.default_rng(0)
    cloud = rng.normal(size=(N, 2)) @ rng.normal(size=(2, dimensions)) + 0.1 * blobs(dimensions, 0)
    assert weights_of(hycut.cluster(GOOD, K, features=cloud)) == [1, 0]


def test_the_same_edges_at_other_weights_are_no_copy():
    pairs = np.random.default_rng(0).integers(N, size=(30 * N, 2))
    weights = np.where(TRUTH[pairs[:, 0]] == TRUTH[pairs[:, 1]], 30, 1)
    plain, weighted = (hycut.Hypergraph(pairs.tolist(), own) for own in (None, weights))
    assert nmi(TRUTH, hycut.cluster([plain, weighted], K).labels) > 0.8


def test_the_callers_matrix_is_left_alone():
    matrix = words(0.3)
    matrix.indices.flags.writeable = False
    assert nmi(TRUTH, hycut.cluster(WEAK, K, features=matrix).labels) > 0.8


def test_a_copy_changes_nothing_even_of_noise():
    result = hycut.cluster([WEAK, WEAK], K)
    assert weights_of(result) == [1, 0]
    assert np.array_equal(result.labels, hycut.cluster(WEAK, K).labels)
    assert hycut.cluster([NOISE, NOISE]).k == 1
    assert weights_of(hycut.cluster([NOISE, NOISE, GOOD])) == [0, 0, 1]


@pytest.mark.parametrize(
    ("noise", "truth"),
    [(0.9, TRUTH), (0.2, TRUTH % 2), (0.6, OTHER), (0.5, np.where(np.arange(N) % 3, TRUTH, OTHER))],
    ids=["faint", "coarse", "unrelated", "biased"],
)
def test_a_far_larger_relation_does_no_harm(noise, truth):
    result = hycut.cluster([edges(160, noise, truth, seed=7), GOOD], K)
    assert nmi(TRUTH, result.labels) > nmi(TRUTH, hycut.cluster(GOOD, K).labels) - 0.02


def test_many_clusters_of_texts():
    truth = np.arange(9000) % 30
    texts = hycut.Hypergraph.from_incidence(words(0.28, 40, truth, 3000) > 0)
    assert nmi(truth, hycut.cluster(texts, 30).labels) > 0.95


def test_large_data_is_clustered_from_samples(monkeypatch):
    for module in "probe", "joint":
        monkeypatch.setattr(f"hycut.tasks.relations.{module}.SEARCHED_PINS", 15_000)
    monkeypatch.setattr("hycut.tasks.relations.probe._PER_CLUSTER", 100)
    for k in K, None:
        for truth in TRUTH, TRUTH % 2:
            result = hycut.cluster(GOOD, k, features=words(0.4, 40, truth, 200))
            assert nmi(TRUTH if k else truth, result.labels) > 0.9


def test_vertices_in_no_edge_are_placed_by_their_features():
    some = GOOD.restrict(edges=GOOD.by_edge.dot(np.arange(N) < 300.0) == 0)
    result = hycut.cluster(some, K, features=words(0.45))
    assert result.hypergraph is some and not result.unplaced
    assert nmi(TRUTH[:300], result.labels[:300]) > 0.85
    assert result.memberships.sum(axis=1) == pytest.approx(np.ones(N))
    assert np.mean(result.confidence[:300]) > 0.9
    assert hycut.embed(some, features=words(0.45)).placed.all()


def test_hypergraphs_are_joined_on_ids():
    def renamed(graph, keep, spell):
        members = np.split(graph.pins, graph.offsets[1:-1])
        return hycut.Hypergraph([[spell(v) for v in own if keep(v)] for own in members][::-1])

    orders = renamed(GOOD, lambda v: v < 1100, int)
    wishes = renamed(edges(8, 0.25, seed=8), lambda v: v > 400, str)
    result = hycut.cluster({"orders": orders, "wishes": wishes}, K)
    vertices = result.hypergraph.vertices
    assert len(vertices) > 0.99 * N and np.array_equal(vertices[:1000], orders.vertices[:1000])
    assert nmi(TRUTH[vertices.astype(int)], result.labels) > 0.8
    assert result.hypergraph.edges[orders.n_edges] == "wishes: 0"
    assert [relation.name for relation in result.relations] == ["orders", "wishes"]
    with pytest.raises(hycut.InputError, match="nothing to join on"):
        hycut.cluster([orders, hycut.Hypergraph([["x", "y"]])])


def test_units_and_threads_change_nothing():
    weights = np.random.default_rng(0).integers(1, 5, WEAK.n_edges)
    features, found = words(0.25, 60), []
    for unit, count in (1, 1), (2.0**-40, 3):
        scaled = hycut.Hypergraph.from_incidence(WEAK.incidence(), weights * unit)
        with hycut.threads(count):
            found += [hycut.cluster(scaled, K, features=features * unit).labels]
    assert np.array_equal(*found)


def described():
    rng, topics = np.random.default_rng(6), np.array(["tea", "jam", "gin", "soap", "nails"])
    fillers = rng.choice(["red", "big", "old", "new", "fine", "raw", "soft"], (2, N))
    titles = [f"{a.title()} {b}, {c}" for a, b, c in zip(topics[TRUTH], *fillers, strict=True)]
    columns = {"title": titles, "aisle": categories(0.8).c0, "price": TRUTH + rng.normal(size=N)}
    return pd.DataFrame(columns), topics


def test_words_and_values_mark_the_clusters(tmp_path):
    frame, topics = described()
    result = hycut.cluster(WEAK, K, features=frame)
    homes = [np.bincount(TRUTH[result.labels == cluster]).argmax() for cluster in range(K)]
    expected = [[f"title: {topics[home]}", f"aisle={'abcde'[home]}"] for home in homes]
    assert [own.tolist() for own in result.characteristic_features(2)] == expected
    assert result.cluster_table(2).characteristic_features.tolist() == expected
    assert result.cluster_names[0].startswith(expected[0][0])
    hycut.write_report(pickle.loads(pickle.dumps(result)), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "What counted" in page and f"<span>{expected[0][1]}</span>" in page


@pytest.mark.parametrize("graph", [hycut.Hypergraph([], vertices=range(N)), NOISE])
def test_features_alone_can_be_explained(graph, tmp_path):
    result = hycut.cluster(graph, K, features=described()[0])
    assert nmi(TRUTH, result.labels) > 0.9 and len(result.cluster_table()) == K
    assert len(result.to_frame("memberships")) >= N and result in result.levels
    hycut.write_report(result, tmp_path / "page.html")
    assert "The groups go by: features" in (tmp_path / "page.html").read_text()


def test_a_table_that_names_its_vertices_may_be_in_any_order_and_add_more(tmp_path):
    frame = described()[0]
    expected, shuffled = (
        hycut.cluster(WEAK, K, features=frame),
        frame.sample(frac=1, random_state=0),
    )
    shuffled.rename_axis("item").to_csv(tmp_path / "items.csv", sep=";", decimal=",")
    last = shuffled.assign(sku=shuffled.index).reset_index(drop=True)
    last.to_csv(tmp_path / "indexed.csv")
    shuffled.to_csv(tmp_path / "bare.csv", header=False)
    for table in shuffled.rename_axis("id"), shuffled.reset_index(), last, *tmp_path.iterdir():
        assert nmi(expected.labels, hycut.cluster(WEAK, K, features=table).labels) > 0.98
    with pytest.raises(hycut.InputError, match="another order"):
        hycut.cluster(WEAK, K, features=shuffled)
    more = hycut.cluster(WEAK.restrict(np.arange(N) < 1000), K, features=frame.rename_axis("id"))
    assert more.hypergraph.vertices.tolist() == list(range(N)) and nmi(TRUTH, more.labels) > 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": np.ones((7, 3))}, "7 rows for 1,500 vertices"),
        ({"features": categories(1)[:7]}, "7 rows for 1,500 vertices"),
        ({"features": {"tags": [["a", "b"]] * N}}, "lists or records"),
        ({"features": np.full((N, 2), "a")}, "real numbers"),
        ({"features": np.where(np.eye(N, 20), np.inf, blobs(20, 1))}, "infinite"),
        ({"features": pd.DataFrame({"vertex": ["x"], "a": [1]})}, "no id of a vertex"),
        ({"features": words(0), "relation_weights": [1]}, "for each of"),
        ({"features": words(0), "relation_weights": [1, -1]}, "0 or more"),
        ({"features": words(0), "relation_weights": [0, 0]}, "not all 0"),
        ({"features": words(0), "relation_weights": {"edges": 1, "words": 1}}, "features"),
        ({"features": words(0), "method": "textbook"}, "method 'auto'"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(hycut.InputError, match=message):
        hycut.cluster(GOOD, K, **options)


def test_tiny_data_keeps_every_relation():
    graph = hycut.Hypergraph([["a", "b"], ["d", "e"]], vertices=list("abcdef"))
    result = hycut.cluster(graph, 2, features={"colour": ["red"] * 3 + ["blue"] * 3})
    assert result.labels.tolist() == [0, 0, 0, 1, 1, 1] and weights_of(result) == [1, 1]


def test_a_cost_and_previous_clusters_apply():
    first = hycut.cluster(WEAK, K, features=words(0.3), cost="clique")
    assert nmi(TRUTH, first.labels) > 0.8
    previous = dict(enumerate((K - 1 - first.labels).tolist()))
    again = hycut.cluster(WEAK, features=words(0.3), previous=previous)
    assert np.mean(again.labels == K - 1 - first.labels) > 0.95


def test_an_embedding_gains_from_features():
    def quality(**options):
        coordinates = hycut.embed(WEAK, K - 1, **options).coordinates
        return nmi(TRUTH, KMeans(K, n_init=3, random_state=0).fit_predict(coordinates))

    assert quality(features=words(0.25)) > quality() + 0.15
    assert quality(features=words(0)) == quality()


def accuracy(graph, **options):
    result = hycut.propagate(graph, dict(enumerate(TRUTH[:100].tolist())), **options)
    return np.mean(result.labels[100:] == TRUTH[100:]), np.mean(result.confidence[100:])


def test_propagation_beats_either_side():
    features = words(0.2)
    guesses = LogisticRegression().fit(features[:100], TRUTH[:100]).predict(features[100:])
    both, confidence = accuracy(WEAK, features=features)
    assert both > max(accuracy(WEAK)[0], np.mean(guesses == TRUTH[100:])) + 0.05
    assert confidence == pytest.approx(both, abs=0.08)


def test_the_labels_choose_between_unrelated_groups():
    assert accuracy(GOOD, features=blobs(40, 9, OTHER))[0] > 0.95
    assert accuracy(edges(8, 0.05, OTHER), features=words(0.35))[0] > 0.85


@pytest.mark.parametrize("counts", [(200, 10), (10, 10), (3, 3)])
def test_few_or_unequal_labels_choose_too(counts):
    truth = np.arange(N) % 2
    labels = {2 * i + own: own for own, count in enumerate(counts) for i in range(count)}
    result = hycut.propagate(edges(8, 0.25, truth), labels, features=words(0.9, 12, OTHER))
    assert np.mean(result.labels == truth) > 0.9
