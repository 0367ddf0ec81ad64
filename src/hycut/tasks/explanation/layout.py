"""A map of the vertices, on which those that keep the same company lie close together."""

from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array, generator
from hycut.base.progress import progress
from hycut.base.threads import serial_blas
from hycut.linalg.tsne import tsne
from hycut.tasks.explanation.figures import Explanation, highest

# More would be specks.
_POINTS, MOST_CLUSTERS = 1500, 30

# Shares in a few clusters span too few dimensions to fill a plane. So many further coordinates, at
# this scale, are a random projection of the vertex's edges, and bring similar vertices together.
_SKETCH, _SKETCH_SCALE = 8, 0.3


class Layout(NamedTuple):
    """Some vertices by position, and their places in the unit square."""

    vertices: Array
    places: Array


@serial_blas()
def layout(of: Explanation) -> Layout:
    """t-SNE of a sample from the largest clusters, by the clusters of each vertex's neighbours.

    A vertex's own label is not used, so one that fits badly is drawn among another cluster.
    """
    progress("Laying out the vertices")
    rng, clusters = generator(None), highest(of.sizes, MOST_CLUSTERS)
    eligible = np.flatnonzero(np.isin(of.labels, clusters))
    # Small clusters get more than their share of the sample, so that they show.
    draws = rng.exponential(np.sqrt(of.sizes[of.labels[eligible]]))
    vertices = rng.permutation(eligible[highest(-draws, _POINTS)])
    places = tsne(_coordinates(of, vertices, clusters, rng), rng)
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    return Layout(vertices, 0.5 + places / np.maximum(2 * np.abs(places).max(axis=0), 1e-300))


def _coordinates(
    of: Explanation, vertices: Array, clusters: Array, rng: np.random.Generator
) -> Array:
    graph, (met, _) = of.hypergraph, of.edges_met
    rows, weights = (
        graph.by_vertex.take(vertices),
        graph.weights / graph.weights.max(initial=1e-300),
    )
    per_pair = weights * (graph.sizes > 1) / np.maximum(graph.sizes - 1, 1)

    def ties_to(cluster: int) -> Array:
        own = met.take(np.array([cluster]))
        held = np.bincount(own.indices, own.values, graph.n_edges)
        return rows.dot(per_pair * held) - rows.dot(per_pair) * (of.labels[vertices] == cluster)

    shares = np.column_stack(list(map(ties_to, clusters.tolist()))).clip(0)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
    usual = shares.mean(axis=0)
    excess = (shares - usual) / np.sqrt(usual.clip(1e-9))
    # The direction tells the clusters apart, but a vertex with little excess has none to speak of.
    lengths = np.linalg.norm(excess, axis=1, keepdims=True)
    excess /= np.hypot(lengths, np.median(lengths) / 2).clip(1e-9)

    draws = (rng.standard_normal(graph.n_edges) * weights for _ in range(_SKETCH))
    sketch = np.column_stack(list(map(rows.dot, draws)))
    sketch /= np.abs(sketch).max() or 1
    sketch /= np.linalg.norm(sketch, axis=1, keepdims=True).clip(1e-300)
    sketch -= sketch.mean(axis=0)
    return np.hstack([excess, sketch * (_SKETCH_SCALE / np.sqrt(_SKETCH) / (sketch.std() or 1))])
