"""Explanations, the report and anomalies: their time, and how much they tell."""

import dataclasses
import sys
import tempfile
from pathlib import Path

import harness
import numpy as np
from sklearn.metrics import roc_auc_score

import hycut

RETAIL = harness.DATA / "exports/online-retail.csv.gz"
COLUMNS = {"vertex": "StockCode", "edge": "InvoiceNo", "name": "Description"}


def speed():
    """Each step starts from a result that has nothing worked out yet."""
    steps = "edge labels", "memberships", "lifts", "assign", "confidence", "report"
    row = harness.table("data", "k", "cluster, s", *steps, "page, MB")
    row("Online Retail", *_times(hycut.read(RETAIL, **COLUMNS)))
    for name in "zoo", "walmart-trips", "P3", "P3x10":
        row(name, *_times(harness.load(name)[0]))
    row("3,000 x 100", *_times(hycut.planted("P1", clusters=3000, vertices=100).hypergraph))


def _times(hg):
    seconds, result = harness.timed(lambda: hycut.cluster(hg), repeats=2, budget=2)
    # A week's data is a fiftieth of the edges, and a tenth of its vertices are new.
    week = hg.restrict(edges=np.arange(hg.n_edges) % 50 == 0)
    ids = [id_ if i % 10 else ("new", i) for i, id_ in enumerate(week.vertices.tolist())]
    week = hycut.Hypergraph.from_arrays(week.offsets, week.pins, ids)
    week = week.restrict(week.by_vertex.sizes > 0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report.html"
        steps = (
            lambda: dataclasses.replace(result).edge_labels,
            lambda: dataclasses.replace(result).memberships,
            lambda: dataclasses.replace(result).lifts,
            lambda: hycut.assign(result, week),
            lambda: dataclasses.replace(result).confidence,
            lambda: hycut.write_report(dataclasses.replace(result), path),
        )
        times = [harness.timed(step, repeats=2, budget=2)[0] for step in steps]
        return result.k, seconds, *times, path.stat().st_size / 1e6


def command():
    """The whole job on Online Retail, from the gzipped file."""
    row = harness.table("options", "seconds", "MiB")
    with tempfile.TemporaryDirectory() as folder:
        base = [f"--{name}={column}" for name, column in COLUMNS.items()]
        for more in "", "--report {}/r.html", "--report {}/r.html -k 20":
            words = "cluster", RETAIL, *base, "-o", f"{folder}/c.csv", *more.format(folder).split()
            row(
                more.replace("{}/", ""),
                *harness.timed_process(sys.executable, "-m", "hycut", *words),
            )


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
    _times(hycut.planted(vertices=300).hypergraph)  # compiles, or loads the compiled code
    harness.main(speed, command, confidence, anomalies)
