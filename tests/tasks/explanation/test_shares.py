"""The edges' clusters and the overlap, against dense algebra and planted topics."""

import numpy as np
import pytest

import hycut
from hycut import Clustering, Hypergraph


def random_case(seed, k=4, largest=9):
    rng = np.random.default_rng(seed)
    edges = [rng.choice(60, rng.integers(largest), replace=False) for _ in range(90)]
    values = [rng.integers(4, size=len(edge)) for edge in edges] if seed % 2 else None
    hg = Hypergraph(edges, rng.integers(4, size=90), pin_weights=values, vertices=range(60))
    labels = rng.permutation(np.arange(60, dtype=np.int32) % (k + 1) - 1)
    sizes = np.bincount(labels + 1)[1:]
    return Clustering(hg, labels, k, "given", np.empty(0), {}, (), "all-or-nothing", sizes)


def shares(rows):
    return rows / np.maximum(rows.sum(axis=-1, keepdims=True), 1e-300)


@pytest.mark.parametrize("seed", range(4))
def test_an_edge_is_shared_out_by_the_weight_of_its_pins(seed):
    result = random_case(seed)
    held = result.hypergraph.incidence().T @ (result.labels[:, None] == np.arange(4))
    assert result.edge_memberships.toarray() == pytest.approx(shares(held))
    assert (result.edge_labels == np.where(held.any(axis=1), held.argmax(axis=1), -1)).all()
    table = result.columns("edges")
    assert np.nan_to_num(table["share"]) == pytest.approx(shares(held).max(axis=1))


@pytest.mark.parametrize("seed", range(4))
def test_memberships_follow_their_formula(seed):
    result = random_case(seed)
    hg, own = result.hypergraph, 1.0 * (result.labels[:, None] == np.arange(4))
    H, expected = hg.incidence().toarray(), np.zeros((60, 4))
    chance = shares((H @ (hg.weights * hg.connecting)) @ own)
    for v in np.flatnonzero(result.labels >= 0):
        others, weights = H.T @ own - np.outer(H[v], own[v]), H[v] * hg.weights
        excess = (others - np.outer(others.sum(axis=1), chance)).clip(0)
        label = own[v] * (weights.sum() / max(hg.by_vertex.sizes[v], 1) or 1)
        credit = weights @ shares(excess * (weights @ shares(excess) + label)) + label
        expected[v] = shares(credit * ((credit >= 0.1 * credit.max()) | (own[v] > 0)))
    assert result.memberships.toarray() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(2))
def test_rows_sum_to_one_where_edges_meet_many_clusters(seed):
    result = random_case(seed, k=29, largest=60)
    assert result.memberships.sum(axis=1) == pytest.approx(1.0 * (result.labels >= 0))
    table = result.to_frame("memberships")
    assert table.groupby("vertex").share.is_monotonic_decreasing.all()
    assert result.memberships[table.vertex, table.cluster] == pytest.approx(table.share)


@pytest.mark.parametrize("k", [3, 20])
def test_a_common_word_is_spread_over_the_topics_however_sure_its_label_is(k):
    rng, topics = np.random.default_rng(0), np.arange(300 * k) % k
    documents = [
        [*(f"w{topic} {i}" for i in rng.integers(30, size=10)), "the", *["bank"] * (topic < 2)]
        for topic in topics.tolist()
    ]
    result = hycut.cluster(Hypergraph([words[:10] for words in documents[:k]] + documents), k)
    by_word = dict(zip(result.hypergraph.vertices, result.memberships.toarray(), strict=True))
    assert by_word.pop("the") == pytest.approx([1 / k] * k, abs=0.02)
    assert np.sort(by_word.pop("bank"))[-2:] == pytest.approx([0.5, 0.5], abs=0.02)
    assert min(map(max, by_word.values())) > 0.95
    assert hycut.score(result.edge_labels[k:], topics).ari == 1


def test_memberships_do_not_depend_on_the_threads():
    hg = hycut.planted(vertices=1000).hypergraph
    with hycut.threads(1):
        alone = hycut.cluster(hg, 10).memberships
    with hycut.threads(3):
        assert (hycut.cluster(hg, 10).memberships != alone).nnz == 0
