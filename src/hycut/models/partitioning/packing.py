"""Fitting the vertices into the blocks by weight alone, where single moves have not managed to."""

from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.hashing import hashed
from hycut.base.jit import lean_kernel
from hycut.models.multilevel.levels import signed

# Each way of packing may look at so many blocks while it backtracks, which takes about 0.1 s.
_MOST_WORK = 30_000_000

# A vertex first tries the block that it is in, the one with most room, or the one with least.
_OWN, _ROOMIEST, _TIGHTEST = range(3)


class Packing(NamedTuple):
    """The blocks, or else the vertex that did not fit and whether every way was tried."""

    blocks: Array | None
    misfit: int = -1
    is_impossible: bool = False


def repacked(weights: Array, blocks: Array, is_fixed: Array, k: int, limit: float) -> Packing:
    """From the heaviest vertex down, with backtracking. At first, most stay where they are."""
    free = np.flatnonzero(~is_fixed & (weights > 0))
    free = free[np.argsort(-weights[free], kind="stable")]
    rooms = limit - np.bincount(blocks[is_fixed], weights[is_fixed], k)
    for first_choice in _OWN, _ROOMIEST, _TIGHTEST:
        chosen, tried = blocks[free], np.empty(len(free))
        depth, is_exhausted = _pack(weights[free], chosen, rooms.copy(), first_choice, tried)
        if depth == len(free):
            blocks = blocks.copy()
            blocks[free] = chosen
            return Packing(blocks)
        if is_exhausted:
            return Packing(None, int(free[depth]), True)
    # Backtracking reaches only the lightest vertices, and the mistake may lie with heavier ones.
    blocks, chosen = blocks.copy(), blocks[free]
    if not _swap(weights[free], chosen, rooms - np.bincount(chosen, weights[free], k)):
        return Packing(None, int(free[depth]))
    blocks[free] = chosen
    return Packing(blocks)


@lean_kernel
def _pack(
    weights: Array, blocks: Array, rooms: Array, first_choice: int, tried: Array
) -> tuple[int, bool]:
    """The most vertices that were placed, and whether the search was complete.

    Blocks with equal room are alike, so `tried` need only keep the rank of each vertex's last.
    """
    depth = deepest = 0
    is_fresh, work = True, -len(weights) * len(rooms)
    while 0 <= depth < len(weights) and work < _MOST_WORK:
        weight, choice, best = weights[depth], -1, np.inf
        if is_fresh:
            tried[depth] = -np.inf
        else:
            rooms[blocks[depth]] += weight
        if is_fresh and first_choice == _OWN and rooms[blocks[depth]] >= weight:
            choice = signed(blocks[depth])
        else:
            for block in range(len(rooms)):
                rank = rooms[block] if first_choice == _TIGHTEST else -rooms[block]
                if rooms[block] >= weight and tried[depth] < rank < best:
                    choice, best = block, rank
            tried[depth] = best
        work, is_fresh = work + len(rooms), choice >= 0
        if is_fresh:
            blocks[depth] = choice
            rooms[choice] -= weight
        depth += 1 if is_fresh else -1
        deepest = max(deepest, depth)
    return deepest, depth < 0


@lean_kernel
def _swap(weights: Array, blocks: Array, rooms: Array) -> bool:
    """Make random swaps and moves that add no overweight, until none is left or time is up."""
    n, n_over = np.uint64(len(weights)), 0
    for room in rooms:
        n_over += room < 0
    for step in range(_MOST_WORK):
        if not n_over:
            break
        bits = hashed(np.uint64(step))
        one, other = (bits >> np.uint64(32)) % n, (bits >> np.uint64(2)) % n
        source, target, is_swap = blocks[one], blocks[other], bits & np.uint64(3) > 0
        moved = weights[one] - weights[other] * is_swap
        before = min(rooms[source], 0) + min(rooms[target], 0)
        if (
            source != target
            and min(rooms[source] + moved, 0) + min(rooms[target] - moved, 0) >= before
        ):
            n_over -= int(rooms[source] < 0) + int(rooms[target] < 0)
            rooms[source] += moved
            rooms[target] -= moved
            n_over += int(rooms[source] < 0) + int(rooms[target] < 0)
            blocks[one], blocks[other] = target, source if is_swap else target
    return n_over == 0
