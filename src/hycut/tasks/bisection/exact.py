"""The least conductance of a few vertices, by branch and bound."""

import numpy as np

from hycut.base.arrays import Array
from hycut.base.costs import BoundCost
from hycut.base.costs.bound import ALL_OR_NOTHING, CARDINALITY, TABLE
from hycut.base.costs.family import groups
from hycut.base.jit import lean_kernel
from hycut.models.multilevel.levels import FLAT, Level, contracted, price

MAX_VERTICES = 40

# Visits to pins. A few vertices get about a tenth of a second, which nearly always does. More get
# about as long as the heuristic search would take, which does if a clear cut prunes the branches.
_FEW, _WORK_FOR_FEW, _WORK = 20, 40_000_000, 1_000_000


def exact_split(level: Level, bound: BoundCost, min_size: int) -> Array | None:
    """The sides of an optimal split, or None if there are too many to search."""
    n = len(level.volumes)
    max_work = _WORK_FOR_FEW if n <= _FEW else _WORK
    if n > MAX_VERTICES or n * len(level.pins) > max_work:
        return None
    numbers = _closest_last(level)
    level = contracted(level, bound, numbers)
    masks = np.add.reduceat(1 << level.pins.astype(np.int64), level.offsets[:-1])
    floors = np.where(level.origins == FLAT, level.weights, cheapest_splits(bound)[level.origins])
    # Subtracting a vertex's own volume from the running sum would lose the small ones before it.
    undecided, sums = np.append(0, np.cumsum(level.volumes[:-1])), np.zeros((n + 1, 4))
    best = _search(level, bound, masks, floors, undecided, sums, min_size, max_work)
    return (best >> numbers.astype(np.int64) & 1).astype(np.uint8) if best else None


def cheapest_splits(bound: BoundCost) -> Array:
    """For each edge, a cost that all its splits reach. It is 0 for costs of pin weights."""
    units = (bound.kinds == ALL_OR_NOTHING).astype(float)
    # Being concave, a cost of cardinality is least for a single vertex.
    counted = bound.kinds == CARDINALITY
    units[counted] = bound.values[bound.starts[counted] + 1]
    tabled = np.flatnonzero(bound.kinds == TABLE)
    for size, places in groups(np.diff(bound.offsets)[tabled]):
        starts, which = np.unique(bound.starts[tabled[places]], return_inverse=True)
        tables = bound.values[starts[:, None] + np.arange(1, 1 << size - 1)]
        units[tabled[places]] = tables.min(axis=1)[which]
    return bound.weights * units


def _closest_last(level: Level) -> Array:
    """New numbers, from the top down, each for the vertex most tied to those that have one.

    The search goes in that order, and so meets a wrong decision's cost soon after making it.
    """
    n, sizes = len(level.volumes), np.diff(level.offsets)
    incidence = np.zeros((n, len(sizes)), bool)
    incidence[level.pins, np.repeat(np.arange(len(sizes)), sizes)] = True
    numbers, ties, touched = np.empty(n, np.uint32), np.zeros(n), np.zeros(len(sizes), bool)
    for number in reversed(range(n)):
        vertex = np.lexsort((level.volumes, ties))[-1]
        fresh = incidence[vertex] & ~touched
        ties += (incidence[:, fresh] * level.weights[fresh]).sum(axis=1)
        numbers[vertex], ties[vertex], touched[fresh] = number, -np.inf, True
    return numbers


@lean_kernel
def _search(
    level: Level,
    bound: BoundCost,
    masks: Array,
    floors: Array,
    undecided: Array,
    sums: Array,
    min_size: int,
    max_work: int,
) -> int:
    """The best set as a bit mask, or 0. Vertices are decided from the last, which stays outside.

    Row v of `sums` holds the volume of each side, the size of side 1 and the cut, as far as the
    vertices from v on decide them. An edge adds its floor once it is split, and the rest of its
    cost with its last vertex. No sum is ever subtracted from, so small weights are not lost.
    """
    n = len(level.volumes)
    best, least, chosen, vertex, work = 0, np.inf, 0, n - 1, 0
    while chosen < 1 << (n - 1):
        work += 1
        side, cut, decided = chosen >> vertex & 1, sums[vertex + 1, 3], -2 << vertex
        own = decided & (chosen if side else ~chosen)
        for item in range(level.starts[vertex], level.starts[vertex + 1]):
            edge = level.edges[item]
            work += 1
            if masks[edge] & decided and not masks[edge] & own:
                cut += floors[edge]
            if level.origins[edge] != FLAT and masks[edge] & ((1 << vertex) - 1) == 0:
                count, tally = 0, 0.0
                for pin in range(level.offsets[edge], level.offsets[edge + 1]):
                    count += chosen >> level.pins[pin] & 1
                    tally += level.shares[pin] * (chosen >> level.pins[pin] & 1)
                    work += 1
                cut += max(price(level, bound, edge, count, tally) - floors[edge], 0.0)
        if work > max_work:
            return 0
        rest = sums[vertex + 1, 0] + (1 - side) * level.volumes[vertex]
        volume = sums[vertex + 1, 1] + side * level.volumes[vertex]
        size = sums[vertex + 1, 2] + side
        sums[vertex, 0], sums[vertex, 1], sums[vertex, 2], sums[vertex, 3] = rest, volume, size, cut
        most = min(min(volume, rest) + undecided[vertex], (volume + rest + undecided[vertex]) / 2)
        if size + vertex >= min_size and n - size >= min_size and cut / most < least:
            if vertex:
                vertex -= 1
                continue
            best, least = chosen, cut / most
        chosen += 1 << vertex
        while not chosen >> vertex & 1:
            vertex += 1
    return best
