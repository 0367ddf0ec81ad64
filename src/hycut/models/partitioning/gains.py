"""What each edge has in each block, and what moving a vertex would gain.

The objective is the connectivity, or else half the sum of the blocks' cuts under a cost. Memory is
linear in the pins whatever k: an edge has no more cells than pins, and only a vertex of high degree
keeps a row of gains. The others' are added up when they are needed.
"""

from typing import Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.costs import BoundCost
from hycut.base.jit import lean_inline, lean_kernel
from hycut.models.multilevel.heap import settle
from hycut.models.multilevel.levels import FLAT, Level, price, signed

# A cell is the part of an edge in one block. `pins` is their exclusive or, so the last one's id.
CELL = np.dtype([("block", "u4"), ("count", "u4"), ("pins", "u4")])

# A vertex keeps a row of gains if that has at most so many entries for each of its pins.
_ROW_PER_PIN = 8

# A move draws the vertices of an edge into the search only up to this size.
_MAX_FOLLOWED = 100

# Under a cost no rows are kept, so a vertex is judged anew at each change only up to this degree.
_MAX_FOLLOWED_DEGREE = 24

# A vertex's slot in the heap, when it is in none.
IDLE, WAITING, LOCKED = -1, -2, -3


class State(NamedTuple):
    """A partition of one level, and the scratch for improving it.

    Attributes
    ----------
    is_connectivity : bool
    blocks, is_fixed : arrays, shape (n_vertices,)
    loads, limits : arrays, shape (k,)
    cells, tallies, n_cells
        Each edge's cells start at its offset. One with k pins or more has a cell for each block, in
        order. A cost that is not flat also needs the sum of each cell's shares.
    rows, ties, alone
        For a vertex that has a row in `ties`, the weight of its edges that meet each block, and
        what it would gain by moving to a block that none of them meets.
    heap, keys, slots, waiting, counts
        The vertices that may move next, and those about to join them. `counts` has both numbers.
    moved, origins
        The moves of a search.
    sums, met
        Scratch by block.
    """

    is_connectivity: bool
    blocks: Array
    is_fixed: Array
    loads: Array
    limits: Array
    cells: Array
    tallies: Array
    n_cells: Array
    rows: Array
    ties: Array
    alone: Array
    heap: Array
    keys: Array
    slots: Array
    waiting: Array
    counts: Array
    moved: Array
    origins: Array
    sums: Array
    met: Array


def state_for(level: Level, is_connectivity: bool, is_fixed: Array, limits: Array) -> State:
    n, k, n_pins = len(level.volumes), len(limits), len(level.pins)
    has_row = (_ROW_PER_PIN * np.diff(level.starts) >= k) & is_connectivity
    rows = np.cumsum(has_row, dtype=np.int32)
    heap, waiting, moved, origins = np.empty((4, n), np.uint32)
    return State(
        is_connectivity,
        np.empty(n, np.uint32),
        is_fixed,
        np.empty(k),
        limits,
        np.empty(n_pins, CELL),
        np.empty(len(level.shares)),
        np.empty(len(level.weights), np.uint32),
        rows * has_row - np.int32(1),
        np.empty((rows[-1], k)),
        np.empty(n),
        heap,
        np.empty(n),
        np.empty(n, np.int32),
        waiting,
        np.zeros(2, np.int64),
        moved,
        origins,
        np.zeros(k),
        np.empty(k + 1, np.uint32),
    )


@lean_inline
def _cell(level: Level, state: State, edge: Any, block: Any) -> Any:
    """The place of the edge's cell for `block`, which is added if it has none."""
    first, n_cells = np.uint64(level.offsets[edge]), state.n_cells[edge]
    if level.offsets[edge + 1] - level.offsets[edge] >= len(state.loads):
        return first + np.uint64(block)
    end = free = first + np.uint64(n_cells)
    for place in range(first, end):
        if state.cells[place].block == block:
            return np.uint64(place)
        free = np.uint64(place) if state.cells[place].count == 0 else free
    state.n_cells[edge] += free == end
    state.cells[free].block, state.cells[free].count, state.cells[free].pins = block, 0, 0
    if len(state.tallies):
        state.tallies[free] = 0.0
    return free


@lean_inline
def _half_price(level: Level, bound: BoundCost, edge: Any, count: Any, tally: float) -> float:
    return 0.5 * price(level, bound, edge, signed(count), tally)


@lean_inline
def _share_and_tally(level: Level, state: State, item: Any, place: Any) -> tuple[float, float]:
    if level.origins[level.edges[item]] == FLAT:
        return 0.0, 0.0
    return level.shares[level.places[item]], state.tallies[place]


@lean_kernel
def measure(level: Level, bound: BoundCost, state: State) -> float:
    """Fill in the cells, the rows and the loads from `blocks`. Returns the objective."""
    k, cells, objective = len(state.loads), state.cells, 0.0
    for block in range(k):
        state.loads[block] = 0.0
    for edge in range(len(level.weights)):
        first, last = np.uint64(level.offsets[edge]), np.uint64(level.offsets[edge + 1])
        state.n_cells[edge] = k if last - first >= k else 0
        for block in range(state.n_cells[edge]):
            cell = cells[first + np.uint64(block)]
            cell.block, cell.count, cell.pins = block, 0, 0
            if len(state.tallies):
                state.tallies[first + np.uint64(block)] = 0.0
        n_blocks = 0
        for pin in range(first, last):
            place = _cell(level, state, edge, state.blocks[level.pins[pin]])
            n_blocks += cells[place].count == 0
            cells[place].count += 1
            cells[place].pins ^= level.pins[pin]
            if level.origins[edge] != FLAT:
                state.tallies[place] += level.shares[pin]
        if state.is_connectivity:
            objective += level.weights[edge] * (n_blocks - 1)
        elif n_blocks > 1:
            for place in range(first, first + np.uint64(state.n_cells[edge])):
                tally = state.tallies[place] if level.origins[edge] != FLAT else 0.0
                objective += _half_price(level, bound, edge, cells[place].count, tally)

    for vertex in range(len(state.blocks)):
        own, row, alone = state.blocks[vertex], state.rows[vertex], 0.0
        state.loads[own] += level.volumes[vertex]
        if row >= 0:
            for block in range(k):
                state.ties[np.uint32(row), block] = 0.0
            for item in range(level.starts[vertex], level.starts[vertex + 1]):
                edge = level.edges[item]
                first, weight = np.uint64(level.offsets[edge]), level.weights[edge]
                for place in range(first, first + np.uint64(state.n_cells[edge])):
                    cell = cells[place]
                    state.ties[np.uint32(row), cell.block] += weight * (cell.count > 0)
                    alone -= weight * ((cell.block == own) & (cell.count > 1))
            state.alone[vertex] = alone
    return objective


@lean_inline
def add_up(level: Level, bound: BoundCost, state: State, vertex: Any) -> tuple[float, int]:
    """`alone` for a vertex without a row. Its ties go to `sums`, for so many blocks in `met`."""
    own, alone, n_met = state.blocks[vertex], 0.0, 0
    for item in range(level.starts[vertex], level.starts[vertex + 1]):
        edge = level.edges[item]
        first, weight = np.uint64(level.offsets[edge]), level.weights[edge]
        for place in range(first, first + np.uint64(state.n_cells[edge])):
            block, count = state.cells[place].block, signed(state.cells[place].count)
            if count == 0:
                continue
            tie = weight * ((block != own) | (count > 1))
            if not state.is_connectivity:
                # It is what the vertex saves by being with the cell's other pins, and not alone.
                share, tally = _share_and_tally(level, state, item, place)
                count, tally = count - (block == own), tally - share * (block == own)
                tie = _half_price(level, bound, edge, 1, share)
                tie += _half_price(level, bound, edge, count, tally)
                tie -= _half_price(level, bound, edge, count + 1, tally + share)
            if block == own:
                alone -= tie
            elif tie > 0:
                state.met[n_met] = block
                n_met += state.sums[block] == 0
                state.sums[block] += tie
    return alone, n_met


@lean_inline
def queue(state: State, slot: Any, vertex: Any, key: float) -> None:
    settle(
        state.heap, state.keys, state.slots, state.counts[0], signed(slot), np.uint32(vertex), key
    )


@lean_inline
def _raise(state: State, vertex: Any, rise: float, follow: bool) -> None:
    """A key is an upper bound on the gain, so only what may raise that needs to be heeded."""
    slot = state.slots[vertex]
    if slot >= 0 and rise > 0:
        queue(state, slot, vertex, state.keys[slot] + rise)
    elif slot == IDLE and follow:
        state.slots[vertex], state.waiting[state.counts[1]] = WAITING, vertex
        state.counts[1] += 1


@lean_inline
def move(level: Level, state: State, vertex: Any, target: Any, searching: bool) -> None:
    """Move `vertex`. While `searching`, its neighbours' keys follow."""
    source, cells, ties = state.blocks[vertex], state.cells, state.ties
    state.blocks[vertex], alone = target, 0.0
    state.loads[source] -= level.volumes[vertex]
    state.loads[target] += level.volumes[vertex]
    for item in range(level.starts[vertex], level.starts[vertex + 1]):
        edge = level.edges[item]
        first, last = level.offsets[edge], level.offsets[edge + 1]
        weight, is_flat = level.weights[edge], level.origins[edge] == FLAT
        place = _cell(level, state, edge, source)
        cells[place].count -= 1
        cells[place].pins ^= vertex
        n_left, last_left = cells[place].count, cells[place].pins
        if not is_flat:
            state.tallies[place] -= level.shares[level.places[item]]
        place = _cell(level, state, edge, target)
        n_there, only_there = cells[place].count, cells[place].pins
        cells[place].count += 1
        cells[place].pins ^= vertex
        if not is_flat:
            state.tallies[place] += level.shares[level.places[item]]

        alone -= weight * (n_there > 0)
        if n_there == 1:
            state.alone[only_there] -= weight
        if n_left == 1:
            state.alone[last_left] += weight
            if searching and state.is_connectivity:
                _raise(state, last_left, weight, True)
        follow = searching and last - first <= _MAX_FOLLOWED
        if state.is_connectivity and (n_left == 0 or n_there == 0):
            lost, won = weight * (n_left == 0), weight * (n_there == 0)
            for pin in range(first, last):
                other = level.pins[pin]
                row, rise = state.rows[other], won
                if row >= 0:
                    ties[np.uint32(row), source] -= lost
                    ties[np.uint32(row), target] += won
                    if searching and state.slots[other] >= 0:
                        gain = state.alone[other] + ties[np.uint32(row), target]
                        rise = min(won, gain - state.keys[state.slots[other]])
                if searching and won:
                    _raise(state, other, rise, follow)
        elif not state.is_connectivity and follow:
            for pin in range(first, last):
                other = level.pins[pin]
                if level.starts[other + 1] - level.starts[other] <= _MAX_FOLLOWED_DEGREE:
                    _raise(state, other, weight / (1 if is_flat else last - first), True)
    state.alone[vertex] = alone
