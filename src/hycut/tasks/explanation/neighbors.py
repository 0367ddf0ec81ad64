"""The few vertices with which each one shares the most edges, for how common both are."""

import numpy as np

from hycut.base.arrays import Array
from hycut.base.hypergraph import Hypergraph
from hycut.base.jit import lean_kernel
from hycut.base.threads import parallel

# About so many pairs are looked at in all. Past that, a large edge shows a vertex only the pins
# around its own, and never fewer than the second number to either side.
_PAIRS, _LEAST_REACH = 100_000_000, 4


def neighbors(hypergraph: Hypergraph, vertices: Array, count: int) -> Array:
    """For each of `vertices`, the places among them of its `count` nearest, padded with -1.

    Nearness is the cosine between rows of the incidence matrix, with each edge weighted down by its
    size. The `vertices` should come cluster by cluster, since huge edges are seen only in part.
    """
    by_vertex = hypergraph.by_vertex.take(vertices)
    by_edge, sizes = by_vertex.transposed(), hypergraph.sizes
    weights = (
        hypergraph.weights
        / hypergraph.weights.max(initial=1e-300)
        * (sizes > 1)
        / np.sqrt(sizes.clip(1))
    )
    norms = np.sqrt(
        np.bincount(by_vertex.row_of_entry(), weights[by_vertex.indices], len(vertices))
    )
    reach = max(_PAIRS // (2 * len(by_vertex.indices) + 1), _LEAST_REACH)
    arrays = by_vertex.offsets, by_vertex.indices, by_edge.offsets, by_edge.indices, weights, norms
    found = np.full((len(vertices), count), -1, np.int32)

    def run(start: int, stop: int) -> None:
        scratch = np.zeros(len(vertices)), np.empty(len(vertices) + 1, np.uint32), np.empty(count)
        _find_nearest(start, stop, *arrays, reach, *scratch, found)

    parallel(run, len(vertices), work=_LEAST_REACH * by_vertex.offsets)
    return found


@lean_kernel
def _find_nearest(
    start: int,
    stop: int,
    vertex_offsets: Array,
    edges: Array,
    edge_offsets: Array,
    pins: Array,
    weights: Array,
    norms: Array,
    reach: int,
    shared: Array,
    met: Array,
    best: Array,
    found: Array,
) -> None:
    """Each edge's pins must be ascending. `shared` is all 0 between vertices."""
    for vertex in range(start, stop):
        n_met = np.uint64(0)
        for entry in range(vertex_offsets[vertex], vertex_offsets[vertex + 1]):
            edge = edges[entry]
            weight, first, last = weights[edge], edge_offsets[edge], edge_offsets[edge + 1]
            own, above = first, last
            while last - first > reach and above - own > 1:
                middle = (own + above) >> 1
                own, above = (middle, above) if pins[middle] <= vertex else (own, middle)
            for p in range(
                np.uint64(max(first, own - reach)), np.uint64(min(last, own + reach + 1))
            ):
                other = met[n_met] = pins[p]
                n_met += np.uint64((shared[other] == 0) & (weight > 0))
                shared[other] += weight
        shared[vertex] = 0
        for place in range(len(best)):
            best[place] = 0
        for j in range(n_met):
            other, place = met[j], len(best) - 1
            score, shared[other] = shared[other] / norms[other], 0
            if score > best[place]:
                while place and score > best[place - 1]:
                    best[place], found[vertex, place] = best[place - 1], found[vertex, place - 1]
                    place -= 1
                best[place], found[vertex, place] = score, other
