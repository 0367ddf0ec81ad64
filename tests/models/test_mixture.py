"""The model's kernels against the Dirichlet-multinomial formula, evaluated by brute force."""

import itertools
import math

import numpy as np
import pytest
from scipy.special import gammaln, logsumexp

import hycut
from hycut.models.mixture import fit
from hycut.models.mixture.fit import Mixture, log_factorial, partition_cost
from hycut.models.mixture.merges import edge_losses, label_savings
from hycut.models.mixture.moves import connected_parts
from hycut.models.mixture.tally import FIXED, MOST_LISTED, TIGHTNESS
from hycut.tasks.clustering.core import find_core


def fitted(k=3, vertices=25, **sizes):
    hg, truth = hycut.planted(clusters=k, vertices=vertices, **sizes)
    mixture = Mixture(find_core(hg, None).observer(None).observed())
    labels = truth[mixture.observed.members].astype(np.int32)
    labels[::7] = np.roll(labels[::7], 5)
    mixture.fit(labels)
    mixture.fit(labels, mixture.priors, steps=0)
    return mixture


def shares_of(mixture, labels):
    """The chance of each cluster for a pin that is in it, which cannot draw its own vertex."""
    degrees = mixture.observed.degrees / mixture.observed.degrees.sum(dtype=float)
    volumes = np.bincount(labels, degrees, mixture.k).clip(1e-12)
    others = volumes - np.bincount(labels, degrees**2, mixture.k) / volumes
    return others / (1 - degrees @ degrees)


def edge_gains(mixture, labels, shares):
    counts = mixture.observed.by_edge.to_scipy() @ np.eye(mixture.k)[labels]
    a = np.minimum(1 / TIGHTNESS.astype(float), 1e7)[:, None, None]
    urn = gammaln(a * shares + counts) - gammaln(a * shares) - counts * np.log(shares)
    whole = gammaln(a + counts.sum(axis=1, keepdims=True)) - gammaln(a)
    priors = mixture.priors[0][mixture.observed.classes]
    return logsumexp((urn.sum(axis=2) - whole[..., 0]).T, b=priors, axis=1)


@pytest.mark.parametrize("size", [2, 3, 6, 30])
def test_gains(size):
    mixture = fitted(vertices=100, inside_size=size, across_size=size)
    expected = edge_gains(mixture, mixture.labels, shares_of(mixture, mixture.labels))
    assert mixture.tally.gains == pytest.approx(expected, abs=0.03)
    assert mixture.gain == pytest.approx(expected @ mixture.observed.weights, rel=5e-3)


def test_margins_are_the_change_in_the_objective():
    mixture = fitted(vertices=300, inside_size=2.3, across_size=2.3, inside_edges=900)
    labels, (rivals, margins) = mixture.labels, mixture.judge(1.0)

    def objective(labels):
        gain = edge_gains(mixture, labels, shares_of(mixture, labels)) @ mixture.observed.weights
        return gain - partition_cost(np.bincount(labels))

    vertices = np.flatnonzero(np.isfinite(margins))[::15]
    moves = (np.where(np.arange(len(labels)) == v, rivals[v], labels) for v in vertices)
    expected = np.array([objective(labels) - objective(moved) for moved in moves])
    assert np.ptp(expected) > 10
    assert margins[vertices] == pytest.approx(expected, abs=0.35)


@pytest.mark.parametrize("k", [2, 6])
@pytest.mark.parametrize("size", [2, 3, 20])
def test_the_estimate_for_a_merge_is_near_the_true_change(k, size):
    mixture = fitted(k, 200, inside_size=size, across_size=size)
    labels, partners = mixture.labels, np.roll(np.arange(k, dtype=np.uint32), 1)[:, None]
    merged = np.where(labels == 1, 0, labels)
    gains = [
        edge_gains(mixture, one, shares_of(mixture, one).clip(1e-9)) @ mixture.observed.weights
        for one in (labels, merged)
    ]
    assert edge_losses(mixture, partners)[1, 0] == pytest.approx(gains[0] - gains[1], rel=0.1)
    saved = partition_cost(mixture.sizes) - partition_cost(
        np.delete(np.bincount(merged, None, k), 1)
    )
    assert label_savings(mixture.sizes, partners)[1, 0] == pytest.approx(saved, abs=1e-3)


@pytest.mark.parametrize(("n", "k"), [(5, 1), (6, 2), (7, 3), (5, 5)])
def test_the_labels_cost_is_a_code_for_the_partitions_into_k(n, k):
    labellings = [one for one in itertools.product(range(k), repeat=n) if len(set(one)) == k]
    total = sum(math.exp(-partition_cost(np.bincount(one))) for one in labellings)
    assert total / math.factorial(k) == pytest.approx(1, rel=1e-3)


def test_log_factorial():
    n = np.array([0, 1, 2, 10, 1e6])
    assert log_factorial(n) == pytest.approx(gammaln(n + 1), abs=1e-5)


def test_the_dense_table_gives_the_same_verdict(monkeypatch):
    mixture = fitted(20, 30, inside_size=20, across_size=60)
    dense = mixture.judge(1.0)
    monkeypatch.setattr(fit, "_TABLE_WIDTH", 0)
    assert np.array_equal(dense.rivals, mixture.judge(1.0).rivals)
    assert dense.margins == pytest.approx(mixture.judge(1.0).margins, rel=1e-5)


def test_an_edge_lists_its_largest_cells_and_credits_the_others():
    mixture = fitted(80, 20, inside_size=5, across_size=100, across_edges=30)
    by_edge, tally, unlisted = mixture.observed.by_edge, mixture.tally, 0
    wide = np.flatnonzero(tally.n_cells > MOST_LISTED)
    assert len(wide) > 10
    for edge in wide:
        cells = tally.cells[by_edge.offsets[edge] :][: tally.n_cells[edge]]
        counts = np.bincount(mixture.labels[by_edge.take(np.array([edge])).indices], minlength=80)
        assert np.array_equal(cells["count"], counts[cells["cluster"]])
        assert cells["count"][:MOST_LISTED].min() >= cells["count"][MOST_LISTED:].max()
        unlisted += cells["stay"][MOST_LISTED:] @ cells["count"][MOST_LISTED:]
    assert tally.unlisted.sum() / FIXED == pytest.approx(unlisted, rel=1e-2, abs=1e-4)


def test_connected_parts():
    ring = hycut.Hypergraph([[i, (i + 1) % 8] for i in range(8)])
    observed = find_core(ring, None).observer(None).observed()
    parts = connected_parts(observed, np.array([0, 0, 1, 1, 0, 0, 1, 0], np.int32))
    assert parts.tolist() == [0, 0, 1, 1, 2, 2, 3, 0]
