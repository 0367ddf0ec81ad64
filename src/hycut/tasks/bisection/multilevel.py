"""The multilevel loop under conductance: the coarsest level is split in many ways."""

from collections.abc import Callable
from operator import attrgetter

import numpy as np

from hycut.base.arrays import Array
from hycut.base.costs import BoundCost
from hycut.base.jit import lean_kernel
from hycut.models.multilevel.cycle import Rung, Scored, cycle
from hycut.models.multilevel.grouping import Rule
from hycut.models.multilevel.levels import FLAT, Level, split_cost
from hycut.tasks.bisection.moves import refine

_MAX_STARTS = 12

# Refining this many pins costs no more than the calls around it.
_SMALL = 2000

# Finer levels seldom make up for a larger factor in conductance.
_IN_REACH = 1.5

# Splits that differ in less than this share of the smaller side tend to end up the same.
_ALIKE = 0.1

# No group grows past this share of the volume, so that the coarsest level can still be balanced.
_MAX_GROUP = 1 / 40


def multilevel_split(
    level: Level,
    bound: BoundCost,
    parents: Array,
    min_size: int,
    rng: np.random.Generator,
    checkpoint: Callable[[], None],
) -> Scored:
    """The best split that one hierarchy gives, which may combine some `parents`."""
    goal = _LeastConductance(level, bound, min_size, rng)
    return cycle(level, goal, parents, np.zeros(len(level.volumes)), rng, checkpoint)


class _LeastConductance:
    coarsest = 50

    def __init__(
        self, level: Level, bound: BoundCost, min_size: int, rng: np.random.Generator
    ) -> None:
        self.finest, self.bound, self.min_size, self.rng = level, bound, min_size, rng
        # Neither way of grouping suits every hypergraph, so hierarchies differ in it.
        most, is_even = level.volumes.sum() * _MAX_GROUP, bool(rng.integers(2))
        self.rule = Rule(attrgetter("volumes"), most, attrgetter("volumes"), is_even=is_even)
        self._lone: dict[int, Scored] = {}

    def passing(self, level: Level, rung: Rung) -> None:
        """A whisker becomes one vertex on some level, and no balanced start would find it."""
        vertex, score = _best_vertex(level, self.bound, self.min_size)
        known = self._lone.get(len(rung.members))
        if score < (np.inf if known is None else known.score):
            self._lone[len(rung.members)] = Scored(score, (rung.groups == vertex).view(np.uint8))

    def starts(self, rung: Rung, parents: Array) -> Array:
        grown = _grown(rung.level, self.bound, self._affordable(rung.level), self.rng)
        return np.vstack([parents, grown])

    def refined(self, rung: Rung, starts: Array, finer: Level | None) -> list[Scored]:
        scores = refine(rung.level, self.bound, starts, self.min_size)
        lone = self._lone.get(len(rung.members))
        if lone is not None and lone.score < _IN_REACH * scores.min():
            scores = np.append(
                scores, refine(rung.level, self.bound, lone.labels[None], self.min_size)
            )
            starts = np.vstack([starts, lone.labels])
        count = 1 if finer is None else self._affordable(finer)
        chosen = _promising(starts, scores, rung.level.volumes, count)
        return [Scored(float(scores[row]), starts[row]) for row in chosen]

    def _affordable(self, level: Level) -> int:
        """How many splits cost as much to refine on this level as two do on the finest."""
        return (
            min(max(2 * len(self.finest.pins), _SMALL) // (len(level.pins) + 1), _MAX_STARTS) or 1
        )


def _promising(splits: Array, scores: Array, volumes: Array, count: int) -> list[int]:
    """The rows of up to `count` splits that are near the best in score, and unlike each other."""
    order, total = np.argsort(scores, kind="stable"), volumes.sum()
    left = order[scores[order] <= _IN_REACH * scores.min()]
    chosen: list[int] = []
    while len(left) and len(chosen) < count:
        chosen.append(left[0])
        best, left = splits[left[0]], left[1:]
        volume, apart = (best * volumes).sum(), ((splits[left] != best) * volumes).sum(axis=1)
        left = left[np.minimum(apart, total - apart) > _ALIKE * min(volume, total - volume)]
    return chosen


def _grown(level: Level, bound: BoundCost, count: int, rng: np.random.Generator) -> Array:
    """Splits grown from random vertices, by asking for a tenth to a half of all the vertices."""
    splits = np.zeros((count, len(level.volumes)), np.uint8)
    splits[np.arange(count), rng.integers(len(level.volumes), size=count)] = 1
    for split, size in zip(splits, level.sizes.sum() * rng.uniform(0.1, 0.48, count), strict=True):
        refine(level, bound, split[None], int(size) + 1, max_passes=1)
    return splits


def _best_vertex(level: Level, bound: BoundCost, min_size: int) -> tuple[int, float]:
    """The vertex that has the least conductance by itself, of those that are large enough."""
    cuts = np.empty(len(level.volumes))
    _lone_cuts(level, bound, cuts)
    scores = np.where(level.sizes >= min_size, cuts / level.volumes, np.inf)
    return int(scores.argmin()), float(scores.min())


@lean_kernel
def _lone_cuts(level: Level, bound: BoundCost, cuts: Array) -> None:
    for vertex in range(len(cuts)):
        cut = 0.0
        for item in range(level.starts[vertex], level.starts[vertex + 1]):
            edge = level.edges[item]
            if level.origins[edge] == FLAT:
                cut += level.weights[edge]
            else:
                cut += split_cost(bound, level.origins[edge], level.shares[level.places[item]])
        cuts[vertex] = cut
