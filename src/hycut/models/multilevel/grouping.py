"""Choosing the vertices that become one on the next level."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.jit import lean_kernel
from hycut.base.simd import prefetch
from hycut.models.multilevel.levels import Level, signed

# A link below this share of a vertex's strongest may be the cut, and is never closed.
_WEAK = 0.05

# A pull is never 0, which marks the groups that are not listed yet.
_LEAST_FLOAT = 5e-324

_AHEAD = 2

_PULL, _BULK, _HEFT, _LABEL = range(4)


class Rule(NamedTuple):
    """How vertices are grouped.

    Attributes
    ----------
    bulk, max_bulk : callable and float
        The first gives a number for each vertex of a level, and no group has more than the second.
    heft : callable
        Gives a positive number for each vertex of a level. A group pulls the less, the more it has.
    reach : int
        How far a vertex looks, to either side of its own pin, for neighbours in a large edge.
    is_even : bool
        Whether the heft counts squared, which makes the groups more even.
    pairs_stranded : bool
        Whether vertices that fit no neighbour's group join others that are drawn the same way.
    """

    bulk: Callable[[Level], Array]
    max_bulk: float
    heft: Callable[[Level], Array]
    reach: int = 8
    is_even: bool = False
    pairs_stranded: bool = False


def grouped(level: Level, labels: Array, rule: Rule, rng: np.random.Generator) -> Array:
    """Each vertex's group, numbered from 0. A group has one of the `labels`.

    In random order, each vertex that is still alone joins the group that pulls it most.
    """
    n = len(level.volumes)
    order, leaders = rng.permutation(n).astype(np.uint32), np.arange(n, dtype=np.uint32)
    sums = np.column_stack([np.zeros(n), rule.bulk(level), rule.heft(level), labels])
    stranded = np.full((n + 1) * rule.pairs_stranded, -1, np.int32)
    scratch = np.zeros(n, bool), np.empty(n + 1, np.uint32), stranded
    _group(level, rule.max_bulk, rule.reach, rule.is_even, order, leaders, sums, *scratch)
    return (np.cumsum(leaders == np.arange(n), dtype=np.uint32) - np.uint32(1))[leaders]


@lean_kernel
def _group(
    level: Level,
    max_bulk: float,
    reach: int,
    is_even: bool,
    order: Array,
    leaders: Array,
    sums: Array,
    has_followers: Array,
    near: Array,
    stranded: Array,
) -> None:
    """A row of `sums` has all that is read of a group, so that it takes one trip to memory."""
    last_turn = len(order) - 1
    for turn, vertex in enumerate(order):
        # The order is random, so each of these would otherwise wait on the memory for the last.
        prefetch(level.starts, order[min(turn + 3 * _AHEAD, last_turn)])
        soon = level.starts[order[min(turn + 2 * _AHEAD, last_turn)]]
        prefetch(level.edges, soon)
        prefetch(level.places, soon)
        sooner = order[min(turn + _AHEAD, last_turn)]
        for item in range(
            level.starts[sooner], min(level.starts[sooner + 1], level.starts[sooner] + 16)
        ):
            prefetch(level.offsets, level.edges[item])
            prefetch(level.weights, level.edges[item])
            prefetch(level.pins, level.places[item])
        if has_followers[vertex]:
            continue
        count = 0
        for item in range(level.starts[vertex], level.starts[vertex + 1]):
            edge, place = level.edges[item], signed(level.places[item])
            first, last = signed(level.offsets[edge]), signed(level.offsets[edge + 1])
            pull = max(level.weights[edge] / (last - first - 1), _LEAST_FLOAT)
            first = max(first, min(place - reach, last - 2 * reach - 1))
            for pin in range(np.uint64(first), np.uint64(min(last, first + 2 * reach + 1))):
                leader = leaders[level.pins[pin]]
                near[np.uint64(count)] = leader
                count += sums[leader, _PULL] == 0
                sums[leader, _PULL] += pull
        sums[vertex, _PULL] = hardest = 0.0
        favourite = np.uint32(len(order))
        for i in range(count):
            favourite = near[i] if sums[near[i], _PULL] > hardest else favourite
            hardest = max(hardest, sums[near[i], _PULL])
        chosen, strongest = vertex, 0.0
        room, label = max_bulk - sums[vertex, _BULK], sums[vertex, _LABEL]
        for i in range(count):
            leader = near[i]
            heft = sums[leader, _HEFT]
            strength = sums[leader, _PULL] / heft / (heft if is_even else 1.0)
            fits = (sums[leader, _BULK] <= room) & (sums[leader, _LABEL] == label)
            fits &= sums[leader, _PULL] >= _WEAK * hardest
            sums[leader, _PULL] = 0.0
            if fits & (strength > strongest):
                chosen, strongest = leader, strength
        if chosen == vertex and len(stranded):
            other = stranded[favourite]
            if other >= 0 and sums[other, _BULK] <= room and sums[other, _LABEL] == label:
                chosen = np.uint32(other)
            stranded[favourite] = chosen
        if chosen != vertex:
            leaders[vertex], has_followers[chosen] = chosen, True
            sums[chosen, _BULK] += sums[vertex, _BULK]
            # Ties are common, and the least excess gives them to a vertex that is still alone.
            sums[chosen, _HEFT] = (sums[chosen, _HEFT] + sums[vertex, _HEFT]) * (1 + 1e-15)
