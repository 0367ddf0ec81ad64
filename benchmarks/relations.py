"""Features as further relations: accuracy on real data, harm from noise, and a million vertices."""

from functools import partial

import numpy as np
from harness import DATA, main, table, timed
from scipy import io, sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import normalized_mutual_info_score as nmi

import hycut

# The best NMI reported for AHCKA, ANCKA and AHRC.
PUBLISHED = {
    "cora-coauthorship": 0.494,
    "cora-cocitation": 0.460,
    "labelled/cora-graph": 0.556,
    "labelled/query": 0.640,
}
SEEDS = range(10)


def with_features(name):
    def file(stem):
        return next((DATA / name).glob(f"{stem}*"))

    truth, listed = (
        np.loadtxt(file("node-labels"), int),
        hycut.read(file("hyperedges"), format="list"),
    )
    pins = listed.vertices.astype(int)[listed.pins] - 1
    hg = hycut.Hypergraph.from_arrays(listed.offsets, pins, range(len(truth)))
    return hg, sparse.csr_array(io.mmread(file("features"))), truth


def generated(n, k, noise, signal):
    """Edges of four at a mean degree of 8, and 50 draws from 20,000 words for each vertex.

    A pin strays from its edge's cluster with the chance `noise`. With the chance `signal`, a word
    is one of its vertex's cluster. Words follow Zipf's law.
    """
    rng, truth = np.random.default_rng(0), np.arange(n) % k
    pins = rng.integers(n, size=(2 * n, 4))
    pins = np.where(rng.random(pins.shape) < noise, pins, pins // k * k + pins[:, :1] % k)
    hg = hycut.Hypergraph.from_arrays(np.arange(0, pins.size + 1, 4), pins.ravel() % n, range(n))
    words = (10 * 2000 ** rng.random((n, 50), np.float32)).astype(np.int32) - 10
    words = np.where(rng.random(words.shape) < signal, words // k * k + truth[:, None], words)
    offsets = np.arange(0, words.size + 1, 50)
    return hg, sparse.csr_array((np.ones(words.size, bool), words.ravel(), offsets)), truth


def real():
    row = table("data set", "edges", "features", "both", "least", "published", "seconds")
    for name, published in PUBLISHED.items():
        hg, features, truth = with_features(name)
        run = partial(hycut.cluster, hg, len(set(truth)), features=features)
        edges, alone, both = (
            [nmi(truth, run(relation_weights=weights, rng=seed).labels) for seed in SEEDS]
            for weights in ([1, 0], [0, 1], None)
        )
        figures = *map(np.mean, (edges, alone, both)), min(both), published, timed(run)[0]
        row(name.rpartition("/")[2], *np.round(figures, 3))


def propagation():
    row = table("data set", "without features", "logistic regression", "with features")
    for name in list(PUBLISHED)[:2]:
        (hg, features, truth), found = with_features(name), []
        for line in (DATA / name / "train-splits.txt").read_text().splitlines():
            known = np.array(line.replace(",", " ").split(), int) - 1
            labels = dict(zip(known.tolist(), truth[known].tolist(), strict=True))
            guesses = (
                hycut.propagate(hg, labels).labels,
                LogisticRegression().fit(features[known], truth[known]).predict(features),
                hycut.propagate(hg, labels, features=features).labels,
            )
            found += [[np.delete(own == truth, known).mean() for own in guesses]]
        row(name, *np.mean(found, axis=0).round(3))


def noise():
    row = table("stray pins", "telling words", "edges", "features", "both")
    for stray, signal in (0.3, 0), (0.45, 0), (1, 0.2), (1, 0.3), (0.45, 0.2):
        hg, features, truth = generated(20_000, 10, stray, signal)
        results = (
            hycut.cluster(hg, 10, features=features, relation_weights=weights)
            for weights in ([1, 0], [0, 1], None)
        )
        row(stray, signal, *(round(nmi(truth, one.labels), 3) for one in results))


def million():
    row = table("clusters", "k given", "stray pins", "telling words", "NMI", "seconds")
    cases = (10, 0.4, 0.3), (10, 1, 0.3), (10, 0.1, 0), (50, 0.4, 0.3), (100, 0.2, 0.4)
    cases = [(k, True, *rest) for k, *rest in cases] + [
        (10, False, 0.1, 0.3),
        (10, False, 0.4, 0.3),
    ]
    for k, is_given, stray, signal in cases:
        hg, features, truth = generated(1_000_000, k, stray, signal)
        run = partial(hycut.cluster, hg, k if is_given else None, features=features)
        seconds, result = timed(run, repeats=2, budget=15)
        row(
            k,
            "yes" if is_given else "no",
            stray,
            signal,
            round(nmi(truth, result.labels), 3),
            round(seconds, 1),
        )


if __name__ == "__main__":
    main(real, propagation, noise, million)
