"""The model's passes over the edges. A SIMD lane stands for one tightness."""

from typing import Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.jit import inline, lean_inline, lean_kernel, subroutine
from hycut.base.simd import (
    LANES,
    add_atomically,
    exp2,
    lane_max,
    lane_sum,
    load,
    log1p,
    prefetch,
    store,
)

TIGHTNESS = np.append(np.geomspace(100, 1 / 3000, LANES - 1), 1e-9).astype(np.float32)

# Among many clusters, an edge speaks for only so many, those with most of its pins. That keeps the
# work linear in its size. Ties go to the same clusters in every edge, so these are judged in full.
MOST_LISTED = 16

# Sums that threads share are kept as integers in this unit, so that their order does not matter.
FIXED = np.float32(2**24)

# A cell is the part of an edge in one cluster. `join` is what the edge gives an outside pin for
# joining the cluster, and `stay` what it gives one of the cell's own pins for staying.
CELL = np.dtype([("cluster", "u4"), ("join", "f4"), ("stay", "f4"), ("count", "f4")])

# Up to this size, an edge's likelihood fits in float32.
FEW_PINS = 4

# Added to every `join`, so that a score of 0 marks the clusters that a vertex has not met.
TRACE = np.float32(1e-20)

# A cluster's rarity is 1 / pi. No vertex is drawn twice, so it is rarer to a pin inside it.
INSIDE, OUTSIDE = 0, 1

# Scoring a pin costs about as much as this many pins of a sparse product.
PIN_WORK = 8

ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)
_PINS_AHEAD = np.uint64(32)


class Edges(NamedTuple):
    """The arrays of `Observed` that describe its edges."""

    offsets: Array
    pins: Array
    shares: Array
    weights: Array
    counted: Array
    classes: Array


class Tally(NamedTuple):
    """What one labelling puts in each edge.

    Edge e has ``n_cells[e]`` cells from its offset on, of which the first few are `listed`. A
    cell's `tightness` is the edge's expected one with a pin of that cell left out. `gains` has the
    logarithm of how much likelier the clusters make each edge. `unlisted` has the sum of `stay`
    over each member's cells that are not listed. If `table` is not empty, it has the listed cells
    again, as each edge's `join` and then its `stay` for every cluster.
    """

    n_cells: Array
    cells: Array
    tightness: Array
    gains: Array
    unlisted: Array
    table: Array
    listed: int


@inline
def log_urn(n: Any, u: Any) -> Any:
    """The sum of ``log(1 + j u)`` over j below n, to about 0.01, by Stirling's series."""
    step = u / (ONE + HALF * u)
    span = (n - ONE) * step
    correction = step * span / (ONE + span) * np.float32(1 / 29)
    return (n - ONE) * (log1p((n - HALF) * u) + log1p(span) / span - ONE) + correction


@inline
def _copies(n: Any, u: Any) -> tuple[Any, Any]:
    """The sums of ``q = j u / (1 + j u)`` and of its square over j below n.

    A pin that follows j others of its cluster was drawn as a copy of one of them with chance q.
    """
    if n == 2:
        q = u / (ONE + u)
        return q, q * q
    first = ONE / (ONE + HALF * u)
    span = (n - ONE) * u * first
    fresh = first * log1p(span) / span
    squares = max(ONE - fresh - fresh + first * first / (ONE + span), (ONE - fresh) * (ONE - fresh))
    return (n - ONE) * (ONE - fresh), (n - ONE) * squares


@lean_kernel
def tally_edges(
    start: int,
    stop: int,
    bounds: Array,
    edges: Edges,
    labels: Array,
    rarity: Array,
    priors: Array,
    tally: Tally,
    slots: Array,
    copies: Array,
    posteriors: Array,
) -> None:
    """Fill in `tally` for some chunks of edges, which start at `bounds`.

    `slots` is scratch that starts at -1. Each cluster's `_copies` are added
    to `copies`, and the edges' posteriors over the tightness to `posteriors`, by chunk and class.
    """
    grid, unweighted = load(TIGHTNESS, 0), len(edges.shares) == 0
    if_apart = ONE / (ONE + grid)
    for chunk in range(start, stop):
        for edge in range(np.uint64(bounds[chunk]), np.uint64(bounds[chunk + 1])):
            first = np.uint64(edges.offsets[edge])
            n_pins = edges.offsets[edge + np.uint64(1)] - edges.offsets[edge]
            prior = load(priors, edges.classes[edge] * LANES)
            if n_pins == 2 and unweighted:
                apart = prior * if_apart
                posterior = _tally_pair(edges, edge, labels, rarity, apart, tally, copies)
            else:
                last, size = _count_cells(edges, edge, labels, slots, tally.cells)
                tally.n_cells[edge] = last - first
                if n_pins <= FEW_PINS and unweighted:
                    likelihoods, scale = _by_products(tally.cells, first, last, size, rarity), ZERO
                else:
                    likelihoods, scale = _by_logarithms(tally.cells, first, last, size, rarity)
                posterior = likelihoods * prior
                evidence = lane_sum(posterior)
                posterior *= ONE / evidence
                tally.gains[edge] = scale + _log(evidence)

                if last - first > tally.listed:
                    _list_largest(tally.cells, first, last, slots)
                _price_cells(edges, edge, first, last, posterior, rarity, tally, copies)
                if last - first > tally.listed:
                    _credit_unlisted(edges, edge, labels, slots, tally)
            if n_pins > 1:
                at = (chunk * len(priors) + edges.classes[edge]) * LANES
                store(posteriors, at, load(posteriors, at) + posterior * edges.counted[edge])


@inline
def _log(x: Any) -> Any:
    return log1p(max(x, ONE / x) - ONE) * (ONE if x > ONE else -ONE)


@inline
def urn(n: Any, u: Any) -> Any:
    """The product of ``1 + j u`` over j below the small whole number n."""
    product = u * ZERO + ONE
    for earlier in range(1, int(n)):
        product *= ONE + u * earlier
    return product


@lean_inline
def _by_products(cells: Array, first: Any, last: Any, size: Any, rarity: Array) -> Any:
    """The edge's likelihood under each tightness, against that of no clusters."""
    grid = load(TIGHTNESS, 0)
    likelihoods = ONE / urn(size, grid)
    for slot in range(first, last):
        likelihoods *= urn(cells[slot].count, grid * rarity[cells[slot].cluster, INSIDE])
    return likelihoods


@lean_inline
def _by_logarithms(cells: Array, first: Any, last: Any, size: Any, rarity: Array) -> Any:
    """The same where it would overflow: divided by its peak, whose logarithm comes second."""
    grid = load(TIGHTNESS, 0)
    logs = log_urn(size, grid) * -ONE if size > ONE else grid * ZERO
    for slot in range(first, last):
        if cells[slot].count > ONE:
            logs += log_urn(cells[slot].count, grid * rarity[cells[slot].cluster, INSIDE])
    peak = lane_max(logs)
    return exp2((logs - peak) * np.float32(1 / np.log(2))), peak


@lean_inline
def _tally_pair(
    edges: Edges, edge: Any, labels: Array, rarity: Array, apart: Any, tally: Tally, copies: Array
) -> Any:
    """All the steps for the commonest edge, in closed form. Returns its posterior.

    `apart` is the prior times the likelihood of a pair in two clusters.
    """
    grid, first = load(TIGHTNESS, 0), np.uint64(edges.offsets[edge])
    second, end = first + np.uint64(1), np.uint64(len(edges.pins) - 1)
    prefetch(labels, edges.pins[min(first + _PINS_AHEAD, end)])
    prefetch(labels, edges.pins[min(second + _PINS_AHEAD, end)])
    one, other = np.uint32(labels[edges.pins[first]]), np.uint32(labels[edges.pins[second]])
    together, chance_apart = np.float32(one == other), lane_sum(apart)
    t = lane_sum(apart * grid) / chance_apart
    inside = rarity[one, INSIDE] * together
    odds = t * inside
    tally.n_cells[edge] = 2 - (one == other)
    alone = edges.weights[edge] * log1p(odds if one == other else t * rarity[one, OUTSIDE])
    joined = edges.weights[edge] * log1p(t * rarity[other, OUTSIDE] * (ONE + together))
    cell, spare = tally.cells[first], tally.cells[second]
    cell.cluster, cell.count, cell.stay = one, ONE + together, alone * together
    cell.join = alone + (joined - alone) * together
    spare.cluster, spare.count, spare.stay, spare.join = other, ONE, ZERO, joined
    tally.tightness[first] = tally.tightness[second] = t
    tally.gains[edge] = log1p(odds) + _log(chance_apart)
    copied = odds / (ONE + odds)
    copies[one, 0] += np.int64(copied * edges.counted[edge] * FIXED)
    copies[one, 1] += np.int64(copied * copied * edges.counted[edge] * FIXED)
    return (apart + apart * grid * inside) * (ONE / (chance_apart * (ONE + odds)))


@lean_inline
def _count_cells(edges: Edges, edge: int, labels: Array, slots: Array, cells: Array) -> Any:
    """Where the edge's cells end, and its size. For now, a cell's `stay` counts its pins."""
    pins, size = edges.pins, ZERO
    first = free = edges.offsets[edge]
    end = np.uint64(len(pins) - 1)
    for p in range(np.uint64(first), np.uint64(edges.offsets[edge + 1])):
        prefetch(labels, pins[min(p + _PINS_AHEAD, end)])
        cluster = np.uint32(labels[pins[p]])
        share = np.float32(edges.shares[p]) if len(edges.shares) else ONE
        # This is written without a branch, which would be mispredicted half the time.
        spare = cells[np.uint64(free)]
        spare.count = spare.stay = ZERO
        slot = slots[cluster] = free if slots[cluster] < first else slots[cluster]
        free += slot == free
        cell = cells[np.uint64(slot)]
        cell.cluster = cluster
        cell.count += share
        cell.stay += ONE
        size += share
    return np.uint64(free), size


@lean_inline
def _price_cells(
    edges: Edges,
    edge: int,
    first: Any,
    last: Any,
    posterior: Any,
    rarity: Array,
    tally: Tally,
    copies: Array,
) -> None:
    grid, cells, weight = load(TIGHTNESS, 0), tally.cells, edges.weights[edge]
    mean = lane_sum(posterior * grid)
    least, second, loosest = mean, mean, first
    for slot in range(first, last):
        cell, t = cells[slot], mean
        n_pins, cell.stay = cell.stay, ZERO
        if n_pins > ONE:
            others = (cell.count - cell.count / n_pins) * rarity[cell.cluster, INSIDE]
            odds = max(ONE / lane_sum(posterior / (ONE + grid * others)) - ONE, ZERO)
            t = max(min(mean, odds / others), TIGHTNESS[-1])
            cell.stay = weight * log1p(odds)
            second = min(second, max(least, t))
            loosest = slot if t < least else loosest
            least = min(least, t)
        tally.tightness[slot] = t
        if cell.count > ONE:
            total, squares = _copies(cell.count, t * rarity[cell.cluster, INSIDE])
            copies[cell.cluster, 0] += np.int64(total * edges.counted[edge] * FIXED)
            copies[cell.cluster, 1] += np.int64(squares * edges.counted[edge] * FIXED)
    # Whichever other cell a pin leaves, the edge is at least this tight without it.
    for slot in range(first, min(last, first + np.uint64(tally.listed))):
        cell, t = cells[slot], second if slot == loosest else least
        cell.join = weight * log1p(t * cell.count * rarity[cell.cluster, OUTSIDE])


@inline
def _rank(cell: Any) -> Any:
    return np.int64(np.float32(cell.count).view(np.int32)) << 32 | np.int64(cell.cluster)


@subroutine
def _list_largest(cells: Array, first: Any, last: Any, slots: Array) -> None:
    """Bring the `MOST_LISTED` cells of highest rank to the front."""
    unlisted = first + np.uint64(MOST_LISTED)
    weakest, threshold, stale = first, 0, True
    for slot in range(unlisted, last):
        if stale:
            threshold = 2**63 - 1
            for listed in range(first, unlisted):
                rank = _rank(cells[listed])
                weakest = listed if rank < threshold else weakest
                threshold = min(threshold, rank)
        stale = _rank(cells[slot]) > threshold
        if stale:
            one, other = cells[slot], cells[weakest]
            one.cluster, other.cluster = other.cluster, one.cluster
            one.count, other.count = other.count, one.count
            one.stay, other.stay = other.stay, one.stay
            slots[one.cluster], slots[other.cluster] = slot, weakest


@lean_inline
def _credit_unlisted(edges: Edges, edge: int, labels: Array, slots: Array, tally: Tally) -> None:
    """A vertex gets its due for staying, listed or not, so the cap never causes a move."""
    first = edges.offsets[edge]
    for p in range(np.uint64(first), np.uint64(edges.offsets[edge + 1])):
        slot = slots[np.uint32(labels[edges.pins[p]])]
        stay = tally.cells[np.uint64(slot)].stay if slot >= first + MOST_LISTED else ZERO
        if stay > 0:
            share = np.float32(edges.shares[p]) if len(edges.shares) else ONE
            add_atomically(tally.unlisted, edges.pins[p], np.int64(stay * share * FIXED))


@lean_kernel
def fill_table(start: int, stop: int, offsets: Array, tally: Tally) -> None:
    for edge in range(start, stop):
        tally.table[edge] = 0
        for slot in range(offsets[edge], offsets[edge] + min(tally.n_cells[edge], tally.listed)):
            cell = tally.cells[slot]
            tally.table[edge, 0, cell.cluster] = cell.join + TRACE
            tally.table[edge, 1, cell.cluster] = cell.stay
