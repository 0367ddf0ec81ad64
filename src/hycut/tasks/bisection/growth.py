"""Growing a side by whole edges.

No single move makes a large all-or-nothing edge cheaper, so moves of vertices cannot tell which
edges are worth keeping whole. Taking in the edges that add least volume for their weight can. To
take a side partly apart and grow it again also leads out of local minima of the moves.
"""

from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.costs import BoundCost
from hycut.base.jit import lean_inline, lean_kernel
from hycut.models.multilevel.heap import settle
from hycut.models.multilevel.levels import FLAT, Level, price, score_of, signed

# Growth goes on to this share of the volume, and to this multiple of the side that it replaces.
_LEAST_SHARE, _OVERSHOOT = 0.55, 1.1

# An edge's slot in the heap when it is in none: for good, or until the side touches it.
_CLOSED, _UNTOUCHED = -1, -2


class _State(NamedTuple):
    """For each edge, what it has inside and what it lacks; a heap of edges; the side so far."""

    counts: Array
    tallies: Array
    lacking: Array
    rates: Array
    heap: Array
    keys: Array
    slots: Array
    taken: Array
    order: Array


def regrown(
    level: Level,
    bound: BoundCost,
    inside: Array,
    min_size: int,
    connected: bool,
    rng: np.random.Generator,
) -> Array:
    """The best side on the way, growing from a random share of the edges within `inside`.

    If `connected`, it takes only edges that it touches, and goes on through every bottleneck.
    """
    n, m = len(level.volumes), len(level.weights)
    state = _State(
        counts=np.zeros(m, np.int32),
        tallies=np.zeros(m),
        lacking=np.zeros(m),
        rates=rng.uniform(0.7, 1, m) / level.weights,
        heap=np.empty(m, np.uint32),
        keys=np.empty(m),
        slots=np.full(m, _CLOSED, np.int32),
        taken=np.zeros(n, bool),
        order=np.empty(n, np.uint32),
    )
    kept, total = rng.random(m) < rng.uniform(0.2, 1), level.volumes.sum()
    enough = max(_LEAST_SHARE * total, _OVERSHOOT * (level.volumes * inside).sum())
    enough = np.inf if connected else enough
    size = _grow(level, bound, state, inside, kept, connected, total, enough, float(min_size))
    sides = np.zeros(n, np.uint8)
    sides[state.order[:size]] = 1
    return sides


@lean_inline
def _queue(state: _State, length: int, edge: int) -> int:
    """Put `edge` in the heap, or update its key there. Returns the heap's length."""
    slot = signed(state.slots[edge])
    if slot < 0:
        slot, length = length, length + 1
    key = -state.lacking[edge] * state.rates[edge]
    settle(state.heap, state.keys, state.slots, length, slot, np.uint32(edge), key)
    return length


@lean_inline
def _take(
    level: Level, bound: BoundCost, state: _State, length: int, vertex: int
) -> tuple[float, int]:
    """Take `vertex` in. Returns the change in the cut, and the heap's length."""
    change, state.taken[vertex] = 0.0, True
    for item in range(level.starts[vertex], level.starts[vertex + 1]):
        edge = level.edges[item]
        count, before, after = state.counts[edge], 0.0, 0.0
        if level.origins[edge] != FLAT:
            before = state.tallies[edge]
            after = state.tallies[edge] = before + level.shares[level.places[item]]
        state.counts[edge] = count + 1
        paid = price(level, bound, edge, count, before)
        change += price(level, bound, edge, count + 1, after) - paid
        if state.slots[edge] != _CLOSED:
            state.lacking[edge] -= level.volumes[vertex]
            length = _queue(state, length, edge)
    return change, length


@lean_inline
def _open(level: Level, state: _State, connected: bool) -> int:
    """Let the edges that lack something wait their turn. Returns the heap's length."""
    length = 0
    for edge in range(len(state.counts)):
        for pin in range(level.offsets[edge], level.offsets[edge + 1]):
            vertex = level.pins[pin]
            state.lacking[edge] += level.volumes[vertex] * (not state.taken[vertex])
        if connected and state.counts[edge] == 0:
            state.slots[edge] = _UNTOUCHED
        elif state.lacking[edge] > 0:
            length = _queue(state, length, np.uint32(edge))
    return length


@lean_kernel
def _grow(
    level: Level,
    bound: BoundCost,
    state: _State,
    inside: Array,
    kept: Array,
    connected: bool,
    total: float,
    enough: float,
    min_size: float,
) -> int:
    """Fill in the order in which vertices join, and return the length of its best prefix."""
    n, m, heap, keys, slots = len(inside), len(kept), state.heap, state.keys, state.slots
    size = length = best_size = turn = 0
    best, cut, volume = np.inf, 0.0, 0.0
    while volume < enough or size < min_size:
        # The first m turns are for the kept edges, and the others for the heap's.
        if turn == m:
            length = _open(level, state, connected and size > 0)
        edge, turn = turn, turn + 1
        if edge < m:
            wanted = kept[edge]
            for pin in range(level.offsets[edge], level.offsets[edge + 1]):
                wanted &= inside[level.pins[pin]]
            if not wanted:
                continue
        elif length:
            edge, length = signed(heap[0]), length - 1
            settle(heap, keys, slots, length, signed(0), heap[length], keys[length])
            slots[edge] = _CLOSED
        else:
            break
        for pin in range(level.offsets[edge], level.offsets[edge + 1]):
            vertex = level.pins[pin]
            if not state.taken[vertex]:
                change, length = _take(level, bound, state, length, vertex)
                cut, volume = cut + change, volume + level.volumes[vertex]
                state.order[size], size = vertex, size + 1
                score = score_of(cut, volume, total - volume, min(size, n - size), min_size)
                if score < best:
                    best, best_size = score, size
    return best_size
