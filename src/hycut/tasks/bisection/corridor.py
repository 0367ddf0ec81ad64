"""The best cut within a corridor, by maximum flow.

Good splits often agree on most vertices, and each gets some of the others right. With the first
held in place, a minimum cut picks the best of every mixture at once.
"""

import numpy as np

from hycut.base.arrays import Array
from hycut.base.costs import BoundCost
from hycut.models.multilevel.levels import Level
from hycut.models.submodular.flow.gadgets import flow_cut

# The corridor holds at most this share of the smaller side's volume.
_WIDTH = 0.3

# Enough for all-or-nothing and star costs. Denser networks cost more than they gain.
_LINKS_PER_PIN = 4

# A side that holds this share of the volume has nothing to gain by growing.
_BALANCED = 0.48


def best_in_corridor(
    level: Level, bound: BoundCost, splits: list[Array], conductance: float
) -> Array | None:
    """The sides that minimise ``cut - conductance * volume``, near the first of `splits`.

    The corridor is where they differ from it, with the pins of the edges that it cuts. The result
    is None if the cost has no small network.
    """
    volumes, total = level.volumes, level.volumes.sum()
    inside = splits[0] > 0
    if volumes[inside].sum() > total / 2:
        inside = ~inside
    volume = volumes[inside].sum()

    sizes, firsts = np.diff(level.offsets), level.offsets[:-1]
    counts = np.add.reduceat(inside[level.pins], firsts, dtype=np.uint32)
    border = np.zeros(len(inside), bool)
    border[level.pins[np.repeat((counts > 0) & (counts < sizes), sizes)]] = True
    free = np.zeros(len(inside), bool)
    differences = (inside != sides for sides in splits[1:])
    for wanted in [border, *(d if volumes[d].sum() < total / 2 else ~d for d in differences)]:
        wider = free | wanted
        if volumes[wider].sum() <= _WIDTH * volume:
            free = wider
    if not free.any():
        return None

    rate = conductance if volume < _BALANCED * total else 0.0
    gains, live = np.zeros(len(bound.degrees)), bound.degrees > 0
    gains[live] = np.where(free, rate * volumes, np.where(inside, np.inf, -np.inf))
    found = flow_cut(bound, gains, max_links=_LINKS_PER_PIN * len(bound.pins))
    return None if found is None else found[0][live].view(np.uint8)
