"""Merging repeated edges, and turning weights into numbers of observations."""

from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array, offsets_of
from hycut.base.backends.seam import Incident, Space
from hycut.base.hashing import hashed
from hycut.base.jit import lean_kernel
from hycut.base.rows import Rows
from hycut.base.threads import parallel


class Distinct(NamedTuple):
    """One copy of each edge that joins something, with the weights of all its copies added up.

    `rows` are the positions of those copies, relation by relation and from the smallest edge up.
    `bounds` has each relation's start among them, and then their number. `index_of` takes any edge
    to its place among them, or to -1.
    """

    rows: Array
    weights: Array
    index_of: Array
    bounds: Array


def edge_keys(by_edge: Rows) -> Array:
    """A hash for each edge, whatever the order of its vertices."""
    keys = np.empty(by_edge.n_rows, np.uint64)
    arrays = by_edge.offsets, by_edge.indices, by_edge.values_or_empty.view(np.uint64)
    parallel(_hash_edges, len(keys), *arrays, keys, work=by_edge.offsets)
    return keys


def distinct_edges(edges: Incident, starts: tuple[int, ...] = (0,)) -> Distinct:
    """The relations begin at `starts`. The order of a relation's edges does not matter."""
    by_edge, keys = edges.by_edge, edge_keys(edges.by_edge)
    live = np.flatnonzero((edges.weights > 0) & (by_edge.sizes > 1))
    bounds = np.append(live.searchsorted(starts), len(live))
    order = np.concatenate([own[keys[own].argsort()] for own in np.split(live, bounds[1:-1])])
    keys = keys[order]
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[1:] != keys[:-1]
    is_first[bounds[bounds < len(keys)]] = True
    index_of, counts = np.full(by_edge.n_rows, -1, np.int32), offsets_of(is_first)
    index_of[order] = indices = counts[1:] - 1
    weights = np.bincount(indices, edges.weights[order]).astype(float)
    weights = weights.clip(max=np.finfo(float).max)
    return Distinct(order[is_first], weights, index_of, counts[bounds])


def restricted(by_edge: Rows, rows: Array, vertices: Array, n_columns: int) -> Rows:
    """The chosen rows on only the listed `vertices`, which are numbered from 0 in that order."""
    numbers, sizes = np.full(by_edge.n_columns, -1, np.int32), np.empty(len(rows), np.int64)
    numbers[vertices] = np.arange(len(vertices))
    source, work = (rows, by_edge.offsets, by_edge.indices, numbers), len(by_edge.indices)
    parallel(_count_kept, len(rows), *source, sizes, work=work)
    offsets, values = offsets_of(sizes), by_edge.values_or_empty
    pins = np.empty(offsets[-1], np.uint32)
    shares = np.empty(0 if by_edge.values is None else offsets[-1])
    parallel(_copy_kept, len(rows), *source, values, offsets, pins, shares, work=offsets)
    return Rows(offsets, pins, n_columns, None if by_edge.values is None else shares)


def edges_at_each_vertex(by_edge: Rows, rows: Array) -> Array:
    """How many of the chosen rows list each vertex."""
    chosen, counts = np.zeros(by_edge.n_rows, bool), np.zeros(by_edge.n_columns, np.int32)
    chosen[rows] = True
    _count_edges(by_edge.offsets, by_edge.indices, chosen, counts)
    return counts


def observations(
    space: Space, by_edge: Rows, by_vertex: Rows, own: slice, weights: Array, counted: Array
) -> Array:
    """How many independent observations each edge stands for. Equal weights give 1, and 0 stays.

    A weight is compared with those usual at the edge's vertices, so that its unit does not matter
    even from one region to another. Repeats come in bursts, so only its logarithm counts. Heavy
    edges are still easy to fit by chance, and Kish's effective sample size allows for that. No
    edge counts for more than one, or it could pay for its vertices' labels all by itself.
    """
    present = weights > 0
    lightest = weights.min(initial=np.inf, where=present)
    extremes = space.largest([weights.max(initial=0), -lightest])
    if extremes[0] <= -extremes[1]:
        return present.astype(float)
    logs, degrees = np.log2(np.where(present, weights, 1)), by_vertex.dot(present.astype(float))
    at_vertices = space.whole((by_vertex.dot(logs) / degrees.clip(1e-300))[own])
    at_vertices = np.pad(at_vertices, (0, by_edge.n_columns - len(at_vertices)))
    totals = by_edge.sums()
    usual = np.where(totals > 0, by_edge.dot(at_vertices) / totals.clip(1e-300), logs)
    counts = np.logaddexp2(0, (logs - usual).clip(-30)) * present
    total, squares = space.total([counts @ counted, counts**2 @ counted])
    return np.minimum(counts * (total / squares), 1)


@lean_kernel
def _hash_edges(
    start: int, stop: int, offsets: Array, pins: Array, share_bits: Array, keys: Array
) -> None:
    """The size leads each key, since loops over edges of one size are easy to predict."""
    for edge in range(start, stop):
        total = np.uint64(0)
        for p in range(np.uint64(offsets[edge]), np.uint64(offsets[edge + 1])):
            key = hashed(np.uint64(pins[p]) + np.uint64(1))
            total += hashed(key ^ share_bits[p]) if len(share_bits) else key
        size = np.uint64(min(offsets[edge + 1] - offsets[edge], 31))
        keys[edge] = size << np.uint64(59) | total >> np.uint64(5)


@lean_kernel
def _count_edges(offsets: Array, pins: Array, chosen: Array, counts: Array) -> None:
    for edge in range(len(chosen)):
        for p in range(np.uint64(offsets[edge]), np.uint64(offsets[edge + 1])):
            counts[pins[p]] += chosen[edge]


@lean_kernel
def _count_kept(
    start: int,
    stop: int,
    rows: Array,
    offsets: Array,
    pins: Array,
    numbers: Array,
    sizes: Array,
) -> None:
    for i in range(start, stop):
        size = 0
        for p in range(np.uint64(offsets[rows[i]]), np.uint64(offsets[rows[i] + 1])):
            size += numbers[pins[p]] >= 0
        sizes[i] = size


@lean_kernel
def _copy_kept(
    start: int,
    stop: int,
    rows: Array,
    offsets: Array,
    pins: Array,
    numbers: Array,
    values: Array,
    new_offsets: Array,
    new_pins: Array,
    new_values: Array,
) -> None:
    for i in range(start, stop):
        free = np.uint64(new_offsets[i])
        for p in range(np.uint64(offsets[rows[i]]), np.uint64(offsets[rows[i] + 1])):
            if numbers[pins[p]] >= 0:
                new_pins[free] = numbers[pins[p]]
                if len(values):
                    new_values[free] = values[p]
                free += np.uint64(1)
