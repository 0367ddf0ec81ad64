"""The multilevel loop: coarsen, solve the coarsest level, and refine on the way back."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from hycut.base.arrays import Array
from hycut.base.costs import BoundCost
from hycut.models.multilevel.grouping import Rule, grouped
from hycut.models.multilevel.levels import Level, contracted


class Rung(NamedTuple):
    """A level that is worth refining on.

    `members` has one of the finest vertices for each of its own, and `groups` has their vertices on
    the next rung.
    """

    level: Level
    members: Array
    groups: Array


class Scored(NamedTuple):
    """A side or block for each vertex of a level. The lower the score, the better."""

    score: Any
    labels: Array


class Goal(Protocol):
    """What a cycle looks for. Coarsening follows its `rule`, down to so many vertices."""

    bound: BoundCost
    rule: Rule
    coarsest: int

    def passing(self, level: Level, rung: Rung) -> None:
        """Look at a level on the way down. The groups of the last `rung` lead to it."""

    def starts(self, rung: Rung, parents: Array) -> Array:
        """Rows of labels for the coarsest rung, given those of any `parents` there."""

    def refined(self, rung: Rung, starts: Array, finer: Level | None) -> list[Scored]:
        """Those of the improved `starts` that should go on to the `finer` level, the best first."""


def cycle(
    level: Level,
    goal: Goal,
    parents: Array,
    apart: Array,
    rng: np.random.Generator,
    checkpoint: Callable[[], None],
) -> Scored:
    """The best that one hierarchy gives.

    No group straddles the labels in `apart`, or those in a row of `parents`, so the best parts of
    those can combine. `checkpoint` is called between levels, and may raise to end the work.
    """
    for parent in parents:
        apart = apart * (int(parent.max()) + 1.0) + parent
    rungs = _coarsened(level, goal, apart, rng, checkpoint)
    starts = goal.starts(rungs[-1], parents.take(rungs[-1].members, axis=1))
    while True:
        checkpoint()
        rung = rungs.pop()
        finer = rungs[-1].level if rungs else None
        found = goal.refined(rung, starts.take(rung.groups, axis=1), finer)
        if finer is None:
            return found[0]
        starts = np.array([own.labels for own in found])


def _coarsened(
    level: Level, goal: Goal, apart: Array, rng: np.random.Generator, checkpoint: Callable[[], None]
) -> list[Rung]:
    rungs: list[Rung] = []
    members = np.arange(len(level.volumes), dtype=np.uint32)
    while True:
        checkpoint()
        n = len(members)
        groups = own = np.arange(n, dtype=np.uint32)
        if n > goal.coarsest:
            groups = grouped(level, apart[members], goal.rule, rng)
        n_groups = int(groups.max()) + 1
        is_last = n_groups > 0.9 * n
        if is_last or not rungs or _much_smaller(level, rungs[-1].level):
            rungs.append(Rung(level, members, own))
        goal.passing(level, rungs[-1])
        if is_last:
            return rungs
        checkpoint()
        rungs[-1] = rungs[-1]._replace(groups=groups[rungs[-1].groups])
        level, finer, members = (
            contracted(level, goal.bound, groups),
            members,
            own[:n_groups].copy(),
        )
        members[groups] = finer


def _much_smaller(level: Level, finer: Level) -> bool:
    """Where edges reach far, levels keep most pins, and refining on each would cost too much."""
    return len(level.pins) < 0.75 * len(finer.pins) or 20 * len(level.sizes) < len(finer.sizes)
