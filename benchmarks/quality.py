"""Choosing k on planted problems, and clustering again after a change."""

from functools import partial

import numpy as np
from harness import load, main, table, timed

import hycut

SEEDS = range(5)


def choosing_k():
    row = table("problem", "true k", "chosen, by seed", "seconds", "times a run with k given")
    uneven = {"vertices": 1000, "spread": 0.7, "skew": 0.6}
    problems = {name: partial(hycut.planted, name) for name in ("P1", "P2", "P3")}
    for k in (2, 5, 13, 20, 35, 50):
        problems[f"{k} unequal clusters, skewed"] = partial(hycut.planted, clusters=k, **uneven)
    problems["pure noise"] = partial(hycut.planted, clusters=1, inside_edges=0, across_edges=40_000)
    problems["contact-high-school"] = lambda rng: load("contact-high-school")
    for name, draw in problems.items():
        chosen = [hycut.cluster(draw(rng=seed)[0], rng=seed).k for seed in SEEDS]
        hg, truth = draw(rng=0)
        k = len(np.unique(truth))
        # With k = 1 given there is nothing to do, so noise is compared with a split in two.
        free, given = (timed(partial(hycut.cluster, hg, asked))[0] for asked in (None, max(k, 2)))
        row(name, k, ", ".join(map(str, chosen)), round(free, 3), round(free / given, 1))


def reclustering():
    """P3x10, after 1% of its edges give way to others. These move 0.1% of the vertices."""
    hg, truth = load("P3x10")
    before, rng = hycut.cluster(hg, 10), np.random.default_rng(0)
    moved = rng.choice(hg.n_vertices, hg.n_vertices // 1000, replace=False)
    gone = np.unique(hg.by_vertex.take(moved).indices)
    gone = np.union1d(gone, rng.choice(hg.n_edges, hg.n_edges // 100 - len(gone), replace=False))
    truth = truth.copy()
    truth[moved] = (truth[moved] + 1) % 10
    hosts, members = np.resize(moved, len(gone)), np.argsort(truth, kind="stable")
    firsts, sizes = np.searchsorted(truth[members], truth[hosts]), np.bincount(truth)[truth[hosts]]
    mates = members[firsts[:, None] + rng.integers(sizes[:, None], size=(len(hosts), 4))]
    changed = hg.remove(edges=gone.tolist()).add(np.column_stack([hosts, mates]).tolist())
    row = table("start", "seconds", "Jaccard")
    for title, previous in (("afresh", None), ("from the previous result", before)):
        seconds, result = timed(partial(hycut.cluster, changed, 10, previous=previous))
        row(title, round(seconds, 3), f"{hycut.score(result.labels, truth).jaccard:.5f}")


if __name__ == "__main__":
    main(choosing_k, reclustering)
