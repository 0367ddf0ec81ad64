"""Each vertex's share in each cluster, by the company that it keeps in its edges."""

from typing import Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array, offsets_of
from hycut.base.hypergraph import Hypergraph
from hycut.base.jit import lean_inline, lean_kernel
from hycut.base.rows import Rows
from hycut.base.simd import prefetch
from hycut.base.threads import parallel
from hycut.models.mixture.tally import MOST_LISTED

# A share under this part of the vertex's largest is dropped, which keeps the matrix sparse.
_LEAST = 0.1

_AHEAD = np.uint64(16)


class _Edges(NamedTuple):
    """How much each edge has in each of its clusters, how much in all, and its weight."""

    offsets: Array
    clusters: Array
    amounts: Array
    totals: Array
    weights: Array


class _Vertices(NamedTuple):
    offsets: Array
    edges: Array
    pin_weights: Array
    labels: Array


def memberships(hypergraph: Hypergraph, labels: Array, cells: Rows) -> Rows:
    """Vertices x clusters, from the `cells` of `Overlap`.

    Each edge is credited to the clusters that hold more of its other vertices than they would by
    chance, in proportion to the excess. Raw shares would put every vertex in the largest cluster.
    A second round weighs each excess by the vertex's credit from the first, so that an edge which
    spans several clusters goes mostly to the one that the vertex is there for.
    """
    by_vertex, k, totals = hypergraph.by_vertex, cells.n_columns, cells.sums()
    weights = hypergraph.weights / hypergraph.weights.max(initial=1e-300)
    volumes = np.bincount(labels + 1, by_vertex.dot(weights * hypergraph.connecting), k + 1)[1:]
    chance = volumes / (volumes.sum() or 1)
    cells = _most_in_excess(cells, totals, chance)
    edges = _Edges(cells.offsets, cells.indices, cells.values_or_empty, totals, weights)
    vertices = _Vertices(by_vertex.offsets, by_vertex.indices, by_vertex.values_or_empty, labels)
    sizes, pieces = np.empty(len(labels), np.int64), {}

    def run(start: int, stop: int) -> None:
        # Only the pages that are written take memory.
        room = int(np.minimum(1 + MOST_LISTED * by_vertex.sizes[start:stop], k).sum())
        out = np.empty(room, np.uint32), np.empty(room)
        scratch = np.zeros(k), np.zeros(k), np.empty(k + 1, np.uint32)
        used = _credit_clusters(start, stop, vertices, edges, chance, *scratch, sizes, *out)
        pieces[start] = [array[:used] for array in out]

    parallel(run, len(labels), work=4 * by_vertex.offsets)
    clusters, shares = map(np.concatenate, zip(*map(pieces.get, sorted(pieces)), strict=True))
    return Rows(offsets_of(sizes), clusters, k, shares)


def by_value(rows: Rows, scores: Array) -> Array:
    """The order of the entries that has each row's highest `scores` first."""
    return np.lexsort((rows.indices, -scores, rows.row_of_entry()))


def _most_in_excess(cells: Rows, totals: Array, chance: Array) -> Rows:
    """An edge speaks for only so many clusters, so that no step is quadratic in its size."""
    if not len(wide := np.flatnonzero(cells.sizes > MOST_LISTED)):
        return cells
    part, entries = cells.take(wide), cells.entries_of(wide)[1]
    owners = part.row_of_entry()
    excess = part.values_or_empty / totals[wide][owners] - chance[part.indices]
    # An excess lies between -1 and 1, so this sorts by edge and then by excess.
    order = np.argsort(2.0 * owners - excess, kind="stable")
    keep = np.ones(len(cells.indices), bool)
    keep[entries[order]] = np.arange(len(order)) - part.offsets[owners] < MOST_LISTED
    return cells.keep_entries(keep)


@lean_inline
def _excess(edges: _Edges, cell: Any, others: float, own: Any, pin: float, chance: Array) -> Any:
    cluster = edges.clusters[cell]
    return max(edges.amounts[cell] - pin * (cluster == own) - others * chance[cluster], 0.0)


@lean_inline
def _credit_edges(
    vertex: int,
    vertices: _Vertices,
    edges: _Edges,
    chance: Array,
    earlier: Array,
    credit: Array,
    met: Array,
    is_first: bool,
) -> Any:
    """One round, which lists the clusters that get `credit` in `met` and returns their number."""
    own, n_met, mass = np.uint32(vertices.labels[vertex]), np.uint64(1), 0.0
    first, last = np.uint64(vertices.offsets[vertex]), np.uint64(vertices.offsets[vertex + 1])
    met[0], end = own, np.uint64(len(vertices.edges) - 1)
    for p in range(first, last):
        if is_first:
            far = vertices.edges[min(p + _AHEAD + _AHEAD, end)]
            prefetch(edges.offsets, far)
            prefetch(edges.totals, far)
            prefetch(edges.weights, far)
            near = edges.offsets[vertices.edges[min(p + _AHEAD, end)]]
            prefetch(edges.clusters, near)
            prefetch(edges.amounts, near)
        edge = vertices.edges[p]
        pin = vertices.pin_weights[p] if len(vertices.pin_weights) else 1.0
        others, weight = edges.totals[edge] - pin, pin * edges.weights[edge]
        cells = range(np.uint64(edges.offsets[edge]), np.uint64(edges.offsets[edge + 1]))
        total, mass = 0.0, mass + weight
        for cell in cells:
            factor = 1.0 if is_first else earlier[edges.clusters[cell]]
            total += factor * _excess(edges, cell, others, own, pin, chance)
        scale = weight / total if total > 0 else 0.0
        for cell in cells:
            cluster = met[n_met] = edges.clusters[cell]
            factor = scale if is_first else scale * earlier[cluster]
            gain = factor * _excess(edges, cell, others, own, pin, chance)
            n_met += np.uint64((credit[cluster] == 0) & (gain > 0) & (cluster != own))
            credit[cluster] += gain
    # The vertex's own label counts as one more edge, and decides if the others say nothing.
    credit[own] += mass / (last - first) if mass > 0 else 1.0
    return n_met


@lean_kernel
def _credit_clusters(
    start: int,
    stop: int,
    vertices: _Vertices,
    edges: _Edges,
    chance: Array,
    earlier: Array,
    credit: Array,
    met: Array,
    sizes: Array,
    clusters: Array,
    shares: Array,
) -> int:
    """`earlier` and `credit` are all 0 between vertices. Returns the number of shares written."""
    free = 0
    for vertex in range(start, stop):
        row = free
        if vertices.labels[vertex] >= 0:
            n_met = _credit_edges(vertex, vertices, edges, chance, credit, earlier, met, True)
            for j in range(np.int64(n_met)):
                clusters[row + j] = met[j]
            _credit_edges(vertex, vertices, edges, chance, earlier, credit, met, False)
            largest = total = 0.0
            for j in range(np.int64(n_met)):
                largest = max(largest, credit[clusters[row + j]])
            for j in range(np.int64(n_met)):
                cluster = clusters[row + j]
                clusters[free], shares[free] = cluster, credit[cluster]
                is_kept = (credit[cluster] >= _LEAST * largest) | (j == 0)
                total, free = total + credit[cluster] * is_kept, free + is_kept
                earlier[cluster] = credit[cluster] = 0
            for entry in range(row, free):
                shares[entry] /= total
        sizes[vertex] = free - row
    return free
