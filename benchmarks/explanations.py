"""Explanations, the report and anomalies: their time, and how much they tell."""

import dataclasses
import tempfile
from pathlib import Path

import harness
import numpy as np
from sklearn.metrics import roc_auc_score

import hycut


def speed():
    """Each step starts from a result that has nothing worked out yet."""
    row = harness.table("data", "k", "cluster, s", "confidence", "table", "report", "page, MB")
    many = hycut.planted("P1", clusters=500, vertices=200).hypergraph
    for name, k in ("zoo", 7), ("walmart-trips", 11), ("P3", 10), ("P3x10", 10), ("500 x 200", 500):
        row(name, k, *_times(many if k == 500 else harness.load(name)[0], k))


def _times(hg, k):
    seconds, result = harness.timed(lambda: hycut.cluster(hg, k), repeats=2, budget=2)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report.html"
        steps = (
            lambda: dataclasses.replace(result).confidence,
            lambda: dataclasses.replace(result).cluster_columns(),
            lambda: hycut.write_report(dataclasses.replace(result), path),
        )
        times = [harness.timed(step, repeats=2, budget=2)[0] for step in steps]
        return seconds, *times, path.stat().st_size / 1e6


def confidence():
    """A label is right if the vertex is of its cluster's commonest class."""
    row = harness.table("data", "right", "right if confidence < 0.8", "if > 0.99", "AUC")
    names = "P3 zoo mushroom 20news-w100 cora-cocitation cora-coauthorship walmart-trips"
    for name in names.split():
        hg, truth = harness.load(name)
        result = hycut.cluster(hg, len(np.unique(truth)))
        placed = result.labels >= 0
        labels, truth, sure = result.labels[placed], truth[placed], result.confidence[placed]
        commonest = np.array([np.bincount(truth[labels == c]).argmax() for c in range(result.k)])
        right = commonest[labels] == truth
        parts = right, right[sure < 0.8], right[sure > 0.99]
        shares = (part.mean() if len(part) else "none" for part in parts)
        row(name, *shares, roc_auc_score(right, sure))


def anomalies():
    """P1, with its across edges drawn here, so that even those inside one cluster are known."""
    row = harness.table("seed", "AUC", "seconds, with clustering")
    for seed in range(3):
        inside = hycut.planted("P1", across_edges=0, rng=seed).hypergraph
        rng = np.random.default_rng(seed)
        hg = inside.add(
            [rng.integers(inside.n_vertices, size=2 + n) for n in rng.poisson(3, 50_000)]
        )
        seconds, found = harness.timed(lambda hg=hg: hycut.anomalies(hg, 10), repeats=2)
        across = np.arange(hg.n_edges) >= inside.n_edges
        row(seed, roc_auc_score(across, np.nan_to_num(found.edge_scores, nan=-99)), seconds)


if __name__ == "__main__":
    _times(hycut.planted(vertices=300).hypergraph, 10)  # compiles, or loads the compiled code
    harness.main(speed, confidence, anomalies)
