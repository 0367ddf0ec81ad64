"""Lowering conductance by moving one vertex at a time, after Fiduccia and Mattheyses (1982).

A pass moves each vertex at most once, the most promising first and uphill if need be, and then
goes back to the best split that it saw. With psi the conductance at the start of the pass, a move
is worth the fall in ``cut - psi * smaller volume``, which is negative only on better splits.
"""

from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.costs import BoundCost
from hycut.base.jit import lean_inline, lean_kernel
from hycut.models.multilevel.heap import settle
from hycut.models.multilevel.levels import FLAT, Level, price, score_of, signed

_PINS_PER_CALL = 20_000_000

# A pass ends after this many moves in a row that find nothing better.
_PATIENCE = 120

# A pass that leaves more than this share of the conductance is the last.
_ENOUGH = 0.9998

# Each move in an edge that is not flat changes the worth of all its pins. Past this size they are
# left as they were at the start of the pass, which alters the order of moves but not their price.
_MAX_TRACKED = 48

# A vertex's slot in its side's heap, when it is in none.
_IDLE, _WAITING, _MOVED = -1, -2, -3


class _State(NamedTuple):
    """For each edge, its pins and tally on side 1; a heap for each side; the moves of a pass."""

    counts: Array
    tallies: Array
    heaps: Array
    keys: Array
    lengths: Array
    slots: Array
    waiting: Array
    moved: Array


def refine(
    level: Level, bound: BoundCost, splits: Array, min_size: int, max_passes: int = 12
) -> Array:
    """Improve each row of `splits`, sides 0 and 1 as uint8, in place. Returns their scores."""
    n, m = len(level.volumes), len(level.weights)
    state = _State(
        counts=np.empty(m, np.int32),
        tallies=np.empty(m if len(level.shares) else 0),
        heaps=np.empty((2, n), np.uint32),
        keys=np.empty((2, n)),
        lengths=np.zeros(2, np.int64),
        slots=np.empty(n, np.int32),
        waiting=np.empty(n, np.uint32),
        moved=np.empty(n, np.uint32),
    )
    scores = np.empty(len(splits))
    at_once = min(_PINS_PER_CALL // (len(level.pins) + 1) + 1, max_passes)
    for row, sides in enumerate(splits):
        for _ in range(max_passes // at_once):
            scores[row], settled = _refine(level, bound, state, sides, float(min_size), at_once)
            if settled:
                break
    return scores


@lean_inline
def _flat_saving(size: int, count: int, side: int) -> int:
    """By how many weights a flat edge gets cheaper when a pin leaves `side`."""
    own = count if side else size - count
    return int(own == 1) - int(own == size)


@lean_inline
def _saving(level: Level, bound: BoundCost, state: _State, sides: Array, vertex: int) -> float:
    """How much the cut falls if `vertex` changes sides."""
    saving, side = 0.0, signed(sides[vertex])
    step = 1 - 2 * side
    for item in range(level.starts[vertex], level.starts[vertex + 1]):
        edge = level.edges[item]
        count = state.counts[edge]
        if level.origins[edge] == FLAT:
            size = signed(level.offsets[edge + 1] - level.offsets[edge])
            saving += level.weights[edge] * _flat_saving(size, count, side)
        else:
            tally, change = state.tallies[edge], step * level.shares[level.places[item]]
            saving += price(level, bound, edge, count, tally)
            saving -= price(level, bound, edge, count + step, tally + change)
    return saving


@lean_inline
def _place(state: _State, side: int, slot: int, vertex: int, key: float) -> None:
    heap, keys = state.heaps[side], state.keys[side]
    settle(heap, keys, state.slots, state.lengths[side], signed(slot), vertex, key)


@lean_inline
def _move(
    level: Level, bound: BoundCost, state: _State, sides: Array, vertex: int
) -> tuple[float, int, int]:
    """Move `vertex` and update its neighbours' keys.

    Returns the change in the cut, how many neighbours now wait for a key, and the pins visited.
    """
    step = 1 - 2 * signed(sides[vertex])
    sides[vertex] ^= 1
    change, n_waiting, work = 0.0, 0, 0
    for item in range(level.starts[vertex], level.starts[vertex + 1]):
        edge = level.edges[item]
        first, last = level.offsets[edge], level.offsets[edge + 1]
        size, old, flat = signed(last - first), state.counts[edge], level.origins[edge] == FLAT
        new = old + step
        state.counts[edge] = new
        work += 1
        if flat and min(old, new) > 1 and max(old, new) < size - 1:
            continue
        before = after = 0.0
        if not flat:
            before = state.tallies[edge]
            after = state.tallies[edge] = before + step * level.shares[level.places[item]]
        rise = price(level, bound, edge, new, after) - price(level, bound, edge, old, before)
        change += rise
        if not flat and size > _MAX_TRACKED and 0 < old < size:
            continue
        work += size
        for pin in range(first, last):
            other = level.pins[pin]
            slot, side = state.slots[other], signed(sides[other])
            if slot == _IDLE:
                state.slots[other], state.waiting[n_waiting] = _WAITING, other
                n_waiting += 1
            if slot < 0:
                continue
            if flat:
                steps = _flat_saving(size, new, side) - _flat_saving(size, old, side)
                gain = level.weights[edge] * steps
            else:
                way = 1 - 2 * side
                own = way * level.shares[pin]
                gain = rise + price(level, bound, edge, old + way, before + own)
                gain -= price(level, bound, edge, new + way, after + own)
            if gain != 0:
                _place(state, side, slot, other, state.keys[side, slot] + gain)
    return change, n_waiting, work


@lean_inline
def _shift(level: Level, state: _State, vertex: int, step: int) -> None:
    """Count `vertex` into side 1, or out of it."""
    for item in range(level.starts[vertex], level.starts[vertex + 1]):
        edge = level.edges[item]
        state.counts[edge] += step
        if len(state.tallies) and level.origins[edge] != FLAT:
            state.tallies[edge] += step * level.shares[level.places[item]]


@lean_kernel
def _refine(
    level: Level, bound: BoundCost, state: _State, sides: Array, min_size: float, max_passes: int
) -> tuple[float, bool]:
    """The score after some passes, and whether the last of them found nothing."""
    n, slots, total = len(sides), state.slots, 0.0
    for edge in range(len(state.counts)):
        state.counts[edge] = 0
    for edge in range(len(state.tallies)):
        state.tallies[edge] = 0.0
    for vertex in range(n):
        total += level.sizes[vertex]
        if sides[vertex]:
            _shift(level, state, vertex, 1)

    previous, kept = np.inf, 0
    for passes in range(max_passes + 1):
        # Running sums lose small terms beside large ones, so each pass is measured afresh.
        cut = volume = rest = size = 0.0
        for vertex in range(n):
            slots[vertex] = _IDLE
            volume += level.volumes[vertex] * sides[vertex]
            rest += level.volumes[vertex] * (1 - sides[vertex])
            size += level.sizes[vertex] * sides[vertex]
        n_waiting = 0
        for edge in range(len(state.counts)):
            first, last = level.offsets[edge], level.offsets[edge + 1]
            if 0 < state.counts[edge] < last - first:
                tally = state.tallies[edge] if len(state.tallies) else 0.0
                cut += price(level, bound, edge, state.counts[edge], tally)
                for pin in range(first, last):
                    slots[level.pins[pin]] = _WAITING
        best = score_of(cut, volume, rest, min(size, total - size), min_size)
        if best >= previous:
            for i in range(kept):
                sides[state.moved[i]] ^= 1
            return previous, True
        settled = best == 0 or _ENOUGH * previous < best <= 1
        if settled or passes == max_passes:
            return best, settled
        for vertex in range(n):
            alone = level.starts[vertex] == level.starts[vertex + 1]
            if slots[vertex] == _WAITING or alone or size < min_size or total - size < min_size:
                state.waiting[n_waiting] = vertex
                n_waiting += 1

        # Keys hold the worth of volume that side 1 gains, for as long as the smaller side stays so.
        previous, rate = best, min(cut / min(volume, rest), 1.0) if cut > 0 else 0.0
        tilt = 0.0 if abs(rest - volume) < 0.01 * (rest + volume) else rate
        tilt = tilt if volume < rest else -tilt
        state.lengths[0] = state.lengths[1] = 0
        n_moved = kept = wasted = 0
        while n_moved - kept < min(_PATIENCE, 8 + n // 6) and wasted < 1000 + len(level.pins):
            for i in range(n_waiting):
                vertex = state.waiting[i]
                side = signed(sides[vertex])
                key = _saving(level, bound, state, sides, vertex)
                key += (1 - 2 * side) * tilt * level.volumes[vertex]
                state.lengths[side] += 1
                _place(state, side, state.lengths[side] - 1, vertex, key)

            giver, most = -1, -np.inf
            for side in range(2):
                own = size if side else total - size
                if state.lengths[side] and (own >= min_size):
                    gained = (1 - 2 * side) * level.volumes[state.heaps[side, 0]]
                    worth = state.keys[side, 0] - tilt * gained
                    worth += rate * min(volume + gained, rest - gained)
                    if worth > most:
                        giver, most = side, worth
            if giver < 0:
                break
            vertex, last = state.heaps[giver, 0], state.lengths[giver] - 1
            state.lengths[giver] = last
            _place(state, giver, 0, state.heaps[giver, last], state.keys[giver, last])
            slots[vertex], state.moved[n_moved] = _MOVED, vertex
            change, n_waiting, work = _move(level, bound, state, sides, vertex)
            step = 1 - 2 * giver
            cut, size = cut + change, size + step * level.sizes[vertex]
            gained = step * level.volumes[vertex]
            volume, rest = volume + gained, rest - gained
            n_moved, wasted = n_moved + 1, wasted + work
            score = score_of(cut, volume, rest, min(size, total - size), min_size)
            if score < best * (1 - 1e-12):
                best, kept, wasted = score, n_moved, 0

        for i in range(kept, n_moved):
            vertex = state.moved[i]
            _shift(level, state, vertex, 1 - 2 * signed(sides[vertex]))
            sides[vertex] ^= 1
        if kept == 0:
            break
    return previous, True
