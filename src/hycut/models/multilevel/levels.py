"""Coarse copies of a hypergraph, on which every cut costs exactly what it does on the original."""

from typing import Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.costs import BoundCost, share, value
from hycut.base.costs.bound import ALL_OR_NOTHING, CARDINALITY
from hycut.base.jit import lean_inline, lean_kernel
from hycut.base.validation import check_count

# The origin of an edge that costs its weight however it is split.
FLAT = -1

# Numba turns a mixture of signed and unsigned integers into floats, and its `int` keeps the type.
signed: Any = np.int64


class Level(NamedTuple):
    """A hypergraph whose vertices are groups of the original's.

    Attributes
    ----------
    offsets, pins
        The vertices of each edge. Every edge has at least two, and something to pay.
    shares : array aligned with `pins`, or empty if all edges are flat
        The sum of `hycut.base.costs.share` over the original pins.
    origins, weights : arrays, shape (n_edges,)
        The original edge, or `FLAT`, and the cost of the dearest split.
    starts, edges, places
        The edges of each vertex, and where it stands in `pins` for each.
    volumes, sizes : arrays, shape (n_vertices,)
        Each group's volume and number of vertices.
    """

    offsets: Array
    pins: Array
    shares: Array
    origins: Array
    weights: Array
    starts: Array
    edges: Array
    places: Array
    volumes: Array
    sizes: Array


def finest(bound: BoundCost, volumes: Array | None = None) -> Level:
    """The vertices of positive degree, in order; or all of them, with the given `volumes`."""
    check_count("pins", len(bound.pins))
    flat = bound.kinds == ALL_OR_NOTHING
    origins = np.where(flat, FLAT, np.arange(len(flat))).astype(np.int32)
    shares = np.empty(0 if flat.all() else len(bound.pins))
    if len(shares):
        _share_out(bound, shares)
    unused, live = np.empty(0, np.uint32), (bound.degrees > 0) | (volumes is not None)
    whole = Level(
        bound.offsets.astype(np.uint32),
        bound.pins.copy(),
        shares,
        origins,
        bound.theta.copy(),
        unused,
        unused,
        unused,
        (bound.degrees if volumes is None else volumes).copy(),
        live.astype(np.float64),
    )
    # The others join the first group. They have no volume, no size and no share in any cost.
    groups = ((np.cumsum(live) - 1) * live).astype(np.uint32)
    return contracted(whole, bound, groups)


def spread(sides: Array, bound: BoundCost) -> Array:
    """Side 1 of the finest level, as a mask over all the original vertices."""
    mask = np.zeros(len(bound.degrees), bool)
    mask[bound.degrees > 0] = sides
    return mask


def contracted(level: Level, bound: BoundCost, groups: Array, count: int | None = None) -> Level:
    """The level with one vertex for each of `groups`, which are numbered from 0.

    Given a `count`, the groups from that number on are left out of their edges.
    """
    volumes, sizes = (np.bincount(groups, own)[:count] for own in (level.volumes, level.sizes))
    edge_arrays = [np.empty_like(array) for array in level[:5]]
    starts = np.zeros(len(volumes) + 1, np.uint32)
    roomy = Level._make([*edge_arrays, starts, level.edges, level.places, volumes, sizes])
    seen = np.full(len(volumes), -1, np.int32)
    table = np.full(2 << len(level.weights).bit_length(), -1, np.int32)
    n_edges = _contract(level, bound, groups, roomy, seen, table)
    n_pins = roomy.offsets[n_edges]
    lengths = n_edges + 1, n_pins, n_pins, n_edges, n_edges
    edge_arrays = [array[:length] for array, length in zip(edge_arrays, lengths, strict=True)]
    edges, places = np.empty((2, n_pins), np.uint32)
    coarse = Level._make([*edge_arrays, starts, edges, places, volumes, sizes])
    _transpose(coarse)
    return coarse


@lean_inline
def split_cost(bound: BoundCost, origin: int, tally: float) -> float:
    """The cost of an edge that is not flat, when it is split and one side has this tally."""
    # Of the complete costs, only those of cardinality read the count, and it is their tally.
    count = signed(tally) if bound.kinds[origin] == CARDINALITY else 1
    return value(bound, origin, count, tally)


@lean_inline
def price(level: Level, bound: BoundCost, edge: int, count: int, tally: float) -> float:
    """What `edge` costs with `count` of its pins, whose shares sum to `tally`, on one side."""
    if count == 0 or count == level.offsets[edge + 1] - level.offsets[edge]:
        return 0.0
    origin = level.origins[edge]
    return level.weights[edge] if origin == FLAT else split_cost(bound, origin, tally)


@lean_inline
def score_of(cut: float, volume: float, rest: float, size: float, min_size: float) -> float:
    """The conductance, which is at most 1; or, if `size` falls short, 1 plus the shortfall."""
    if size < min_size:
        return 1 + min_size - size
    smaller = min(volume, rest)
    return max(cut, 0.0) / smaller if smaller > 0 else 1.0


@lean_kernel
def _share_out(bound: BoundCost, shares: Array) -> None:
    for edge in range(len(bound.theta)):
        for pin in range(bound.offsets[edge], bound.offsets[edge + 1]):
            shares[pin] = share(bound, edge, pin)


@lean_kernel
def _contract(
    fine: Level, bound: BoundCost, groups: Array, coarse: Level, seen: Array, table: Array
) -> int:
    """Fill in the coarse edges and return their number. Flat edges on one set become one."""
    n_edges = n_pins = 0
    coarse.offsets[0] = 0
    for edge in range(len(fine.weights)):
        origin, weight = fine.origins[edge], fine.weights[edge]
        first, key = n_pins, 0
        for pin in range(fine.offsets[edge], fine.offsets[edge + 1]):
            group = groups[fine.pins[pin]]
            if group >= len(seen):
                continue
            if seen[group] < 0:
                seen[group], coarse.pins[n_pins] = n_pins, group
                if origin != FLAT:
                    coarse.shares[n_pins] = 0.0
                n_pins += 1
                mixed = (signed(group) + 1) * 0x2545F4914F6CDD1D
                key += (mixed ^ (mixed >> 29)) * 0x2545F4914F6CDD1D
            if origin != FLAT:
                coarse.shares[seen[group]] += fine.shares[pin]
        size = n_pins - first
        if size == 2 and origin != FLAT:
            origin, weight = FLAT, split_cost(bound, origin, coarse.shares[first])
        keep = size > 1 and weight > 0
        if keep and origin == FLAT:
            slot = (key >> 31) & (len(table) - 1)
            while keep and table[slot] >= 0:
                other = table[slot]
                pin, last = signed(coarse.offsets[other]), signed(coarse.offsets[other + 1])
                if last - pin == size:
                    while pin < last and seen[coarse.pins[pin]] >= 0:
                        pin += 1
                    if pin == last:
                        coarse.weights[other] += weight
                        keep = False
                slot = (slot + 1) & (len(table) - 1)
            if keep:
                table[slot] = n_edges
        for pin in range(first, n_pins):
            seen[coarse.pins[pin]] = -1
        if keep:
            coarse.origins[n_edges], coarse.weights[n_edges] = origin, weight
            n_edges += 1
            coarse.offsets[n_edges] = n_pins
        else:
            n_pins = first
    return n_edges


@lean_kernel
def _transpose(level: Level) -> None:
    """A serial counting sort, since the threads are busy with hierarchies of their own."""
    starts = level.starts
    for vertex in level.pins:
        starts[vertex] += 1
    for vertex in range(1, len(starts)):
        starts[vertex] += starts[vertex - 1]
    for edge in range(len(level.weights)):
        for pin in range(level.offsets[edge], level.offsets[edge + 1]):
            vertex = level.pins[pin]
            starts[vertex] -= 1
            level.edges[starts[vertex]], level.places[starts[vertex]] = edge, pin
