"""Small hypergraphs with known clusters, and other helpers that tests share."""

import numpy as np

import hycut


def communities(sizes, rng=0, degree=12, noise=0.25, first=0):
    """Edges of four vertices within each community and some across, and the true labels."""
    rng = np.random.default_rng(rng)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    edges = []
    for community, size in enumerate(sizes):
        members = first + np.flatnonzero(truth == community)
        edges += [rng.choice(members, 4, replace=False).tolist() for _ in range(size * degree // 4)]
        edges += np.column_stack([members, np.roll(members, 1)]).tolist()
    n_across = int(noise * len(truth) * degree / 4)
    edges += [(first + rng.choice(len(truth), 4, replace=False)).tolist() for _ in range(n_across)]
    return edges, truth


def blocks(sizes, noise, rng):
    """Triples at a mean degree of 10, of which the share `noise` ignore the blocks."""
    truth, n = np.repeat(np.arange(len(sizes)), sizes), sum(sizes)
    homes = truth[rng.integers(n, size=10 * n // 3)]
    inside = (np.cumsum(sizes) - sizes)[homes, None] + rng.integers(
        np.array(sizes)[homes, None], size=(len(homes), 3)
    )
    is_noise = rng.random((len(homes), 1)) < noise
    return np.where(is_noise, rng.integers(n, size=inside.shape), inside).tolist(), truth


def on_range(edges, n, weights=None):
    return hycut.Hypergraph(edges, weights, vertices=range(n))


def ari(result, truth):
    """Agreement on the first vertices, which are the ones that have a true label."""
    return hycut.score(result.labels[: len(truth)], truth).ari


def chain(n, size=2):
    pins = (np.arange(n - size + 1)[:, None] + np.arange(size)).ravel()
    return hycut.Hypergraph.from_arrays(np.arange(0, len(pins) + 1, size), pins, range(n))


def listed(folder):
    """A public data set in list format, with its classes."""
    truth = np.loadtxt(folder / "node-labels.txt", int)
    hg = hycut.read(next(folder.glob("hyperedges.txt*")), format="list")
    return hg, truth[hg.vertices.astype(int) - 1]


def edges_of(hg):
    return {edge: hg.members(edge).tolist() for edge in hg.edges}
