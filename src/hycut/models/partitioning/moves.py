"""Improving a partition by moving one vertex at a time, after Fiduccia and Mattheyses (1982).

Each search starts from a few vertices, spreads to the neighbours of those that it moves, uphill if
need be, and goes back to the best partition that it saw. Many small searches find more than one
large one, whose uphill moves would be scattered.

A block may pass its limit at a price, and is relieved afterwards. That lets a heavy or well
connected vertex into a full block.
"""

from typing import Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.costs import BoundCost
from hycut.base.hashing import hashed
from hycut.base.jit import lean_inline, lean_kernel
from hycut.models.multilevel.levels import Level, signed
from hycut.models.partitioning.gains import IDLE, LOCKED, State, add_up, move, queue

# A search goes at least the first number of moves past its best, and at most the second.
_LEAST_PATIENCE, _MOST_PATIENCE = 4, 80


class Round(NamedTuple):
    """One round of searches.

    Each starts from `n_seeds` vertices. If `relieving`, vertices only leave blocks that are too
    heavy, the cheapest for their weight first. Otherwise each unit by which a block is too heavy
    costs `price`.
    """

    n_seeds: int
    price: float
    relieving: bool
    seed: int


@lean_inline
def _best_move(
    level: Level, bound: BoundCost, state: State, how: Round, vertex: Any, roomiest: int
) -> tuple[float, float, int]:
    """The worth and the gain of a vertex's best move, and its target or -1."""
    own, weight, row = signed(state.blocks[vertex]), level.volumes[vertex], state.rows[vertex]
    excess = state.loads[own] - state.limits[own]
    if how.relieving and (excess <= 0 or weight == 0):
        return 0.0, 0.0, -1
    alone, n_met = state.alone[vertex], len(state.loads)
    if row < 0:
        alone, n_met = add_up(level, bound, state, vertex)
    best, best_tie, best_room, target = -np.inf, 0.0, 0.0, -1
    for i in range(n_met):
        block = i if row >= 0 else signed(state.met[i])
        tie = state.ties[np.uint32(row), i] if row >= 0 else state.sums[block]
        state.sums[block] = 0.0
        if tie <= 0 or block == own:
            continue
        room = state.limits[block] - state.loads[block] - weight
        worth = tie if room >= 0 or weight == 0 else tie - how.price * min(-room, weight)
        if worth > best or (worth == best and room > best_room and target >= 0):
            best, best_tie, best_room, target = worth, tie, room, block
    if target < 0 and how.relieving and state.loads[roomiest] + weight <= state.limits[roomiest]:
        best, target = 0.0, roomiest
    if excess > 0 and how.price < np.inf:
        best += how.price * min(excess, weight)
    return alone + best, alone + best_tie, target


@lean_inline
def _roomiest(state: State) -> int:
    best = 0
    for block in range(len(state.loads)):
        if state.limits[block] - state.loads[block] > state.limits[best] - state.loads[best]:
            best = block
    return best


@lean_inline
def _shuffled_seeds(level: Level, state: State, how: Round, order: Array) -> int:
    """List the vertices on the boundary, or in a block that is too heavy. Returns their number."""
    for vertex in range(len(order)):
        block = state.blocks[vertex]
        order[vertex] = how.relieving and state.loads[block] > state.limits[block]
    for edge in range(0 if how.relieving else len(level.weights)):
        first, last = np.uint64(level.offsets[edge]), np.uint64(level.offsets[edge + 1])
        is_cut = False
        for place in range(first, first + np.uint64(state.n_cells[edge])):
            is_cut |= 0 < state.cells[place].count < last - first
        for pin in range(first, last if is_cut else first):
            order[level.pins[pin]] = 1
    count = 0
    for vertex in range(len(order)):
        state.slots[vertex] = LOCKED if state.is_fixed[vertex] else IDLE
        if order[vertex]:
            place = (hashed(np.uint64(how.seed + count)) >> np.uint64(32)) * np.uint64(count + 1)
            place >>= np.uint64(32)
            order[count], order[place] = order[place], vertex
            count += 1
    return count


@lean_kernel
def run_round(level: Level, bound: BoundCost, state: State, how: Round, order: Array) -> float:
    """Returns how much the objective fell. `order` is scratch."""
    n_seeds, counts, slots = _shuffled_seeds(level, state, how, order), state.counts, state.slots
    total, turn, roomiest = 0.0, 0, _roomiest(state)
    while turn < n_seeds:
        counts[0] = counts[1] = n_moved = kept = 0
        gained = worth_so_far = squares = 0.0
        seeding = True
        while True:
            # The next vertex to judge is a new neighbour, a seed, or else the top of the heap.
            is_top, key = False, 0.0
            seeding = seeding and turn < n_seeds and counts[0] < how.n_seeds
            if counts[1]:
                counts[1] -= 1
                vertex = state.waiting[counts[1]]
            elif seeding:
                vertex, turn = order[turn], turn + 1
                if slots[vertex] != IDLE:
                    continue
            elif counts[0]:
                vertex, key, is_top = state.heap[0], state.keys[0], True
                counts[0] -= 1
                queue(state, 0, state.heap[counts[0]], state.keys[counts[0]])
            else:
                break
            slots[vertex] = IDLE
            worth, gain, target = _best_move(level, bound, state, how, vertex, roomiest)
            if target < 0:
                continue
            if how.relieving:
                worth = worth / level.volumes[vertex] if worth < 0 else worth
            if not is_top or (worth < key and counts[0] and worth < state.keys[0]):
                counts[0] += 1
                queue(state, counts[0] - 1, vertex, worth)
                continue

            slots[vertex] = LOCKED
            state.moved[n_moved], state.origins[n_moved] = vertex, state.blocks[vertex]
            move(level, state, vertex, np.uint32(target), True)
            n_moved, gained = n_moved + 1, gained + gain
            worth_so_far, squares = worth_so_far + worth, squares + worth * worth
            if how.relieving or worth_so_far >= 0:
                total += gained
                kept, gained, worth_so_far, squares = n_moved, 0.0, 0.0, 0.0
                roomiest = _roomiest(state) if how.relieving and target == roomiest else roomiest
            # Seen as a random walk, the search may have drifted too far down to come back.
            is_lost = worth_so_far**2 > squares
            if n_moved - kept >= (_LEAST_PATIENCE if is_lost else _MOST_PATIENCE):
                break

        for i in range(counts[0]):
            slots[state.heap[i]] = IDLE
        for i in range(counts[1]):
            slots[state.waiting[i]] = IDLE
        for i in range(n_moved - 1, kept - 1, -1):
            move(level, state, state.moved[i], state.origins[i], False)
    return total
