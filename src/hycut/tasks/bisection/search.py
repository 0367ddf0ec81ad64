"""The search for least conductance: several starts, of which the best are improved and crossed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from hycut.base.arrays import Array
from hycut.base.costs import BoundCost
from hycut.base.progress import progress
from hycut.models.multilevel.cycle import Scored
from hycut.models.multilevel.jobs import Jobs
from hycut.models.multilevel.levels import Level, spread
from hycut.models.submodular.inverse_power import inverse_power
from hycut.tasks.bisection.corridor import best_in_corridor
from hycut.tasks.bisection.growth import regrown
from hycut.tasks.bisection.moves import refine
from hycut.tasks.bisection.multilevel import multilevel_split
from hycut.tasks.bisection.relaxation import Relaxation

# Up to this many pins the effort is full. Beyond, it falls in proportion, down to a least effort.
_FULL_EFFORT = 250_000

# The full and the least effort.
_HIERARCHIES = 5, 1
_ROUNDS = 4, 1
_POWER_PASSES = 12, 4

# Regrowing ends after this many tries in vain: one of each kind, on each side.
_PATIENCE = 4

# A smaller gain in conductance does not count as progress.
_PROGRESS = 0.9995

# If the eigenvector and every hierarchy come this near the best, rounds have little left to find.
_AGREEMENT = 1.005

# What a step costs for each pin, at the least, in the unit of `parallel`.
_STEP_WORK = 3


Step = Callable[[np.random.Generator], Scored]


@dataclass(frozen=True)
class Search:
    """One search. A split is scored by `score_of`, and labelled with each vertex's side."""

    level: Level
    bound: BoundCost
    min_size: int
    jobs: Jobs

    def best(self, relaxation: Relaxation) -> Array:
        """The sides of the best split found."""
        progress("Bisecting: trying several starts")
        # Each level of a hierarchy may hide the best cut, so deeper ones need more tries.
        depth = len(self.level.volumes).bit_length()
        n_hierarchies = min(self._effort(_HIERARCHIES), max(depth - 7, 3))
        steps: list[Step] = [partial(self._from_eigenvector, relaxation)]
        steps += [partial(self._cross, [])] * n_hierarchies
        nothing = np.zeros(len(self.level.volumes), bool)
        starts = self._run([*steps, partial(self._grow, nothing, False)])
        found = self._mixed(starts)
        agreed = all(split.score <= _AGREEMENT * found[0].score for split in starts[:-1])
        if agreed and len(self.level.pins) > _FULL_EFFORT:
            return found[0].labels

        for turn in range(self._effort(_ROUNDS)):
            best = found[0]
            if best.score == 0:
                break
            progress(f"Bisecting: improving on a conductance of {best.score:.4g}")
            steps = [partial(self._regrow, split) for split in found[:2]]
            if turn == 0:
                steps.append(partial(self._descend, spread(best.labels, self.bound)))
            # With one hierarchy there is little to combine, and a second would double the time.
            if n_hierarchies > 1:
                steps.append(partial(self._cross, found[:3]))
            found = self._mixed(self._run(steps) + found)
            if found[0].score > _PROGRESS * best.score:
                break
        return found[0].labels

    def _effort(self, counts: tuple[int, int]) -> int:
        full, least = counts
        return max(min(full, full * _FULL_EFFORT // len(self.level.pins)), least)

    def _refined(self, sides: Array) -> Scored:
        return Scored(float(refine(self.level, self.bound, sides[None], self.min_size)[0]), sides)

    def _mixed(self, splits: list[Scored]) -> list[Scored]:
        """`splits` and the best mixture of those near the best, ranked."""
        found = _ranked(splits)
        parents = [split.labels for split in found]
        sides = best_in_corridor(self.level, self.bound, parents, found[0].score)
        return found if sides is None else _ranked([*found, self._refined(sides)])

    def _from_eigenvector(self, relaxation: Relaxation, rng: np.random.Generator) -> Scored:
        vector = relaxation.eigenvector(rng, self.jobs.checkpoint)
        # The thread that would have descended is free for another hierarchy.
        return self._cross([], rng) if vector is None else self._descend(vector, rng)

    def _descend(self, start: Array, rng: np.random.Generator) -> Scored:
        passes = self._effort(_POWER_PASSES)
        found = inverse_power(self.bound, start, min_size=self.min_size, max_passes=passes, rng=rng)
        return self._refined(found.mask()[self.bound.degrees > 0].view(np.uint8))

    def _cross(self, parents: list[Scored], rng: np.random.Generator) -> Scored:
        splits = np.array([parent.labels for parent in parents], np.uint8)
        splits = splits.reshape(-1, len(self.level.volumes))
        return multilevel_split(
            self.level, self.bound, splits, self.min_size, rng, self.jobs.checkpoint
        )

    def _grow(self, inside: Array, connected: bool, rng: np.random.Generator) -> Scored:
        self.jobs.checkpoint()
        return self._refined(regrown(self.level, self.bound, inside, self.min_size, connected, rng))

    def _regrow(self, split: Scored, rng: np.random.Generator) -> Scored:
        """Grow each side again in turn, until several tries in a row are in vain."""
        in_vain = 0
        for turn in range(6 * _PATIENCE):
            trial = self._grow(split.labels != turn % 2, turn % 4 < 2, rng)
            in_vain = 0 if trial.score < _PROGRESS * split.score else in_vain + 1
            if trial.score <= split.score:
                # Sides keep their numbers, or one of them might never have its turn.
                split = Scored(trial.score, trial.labels ^ np.uint8(turn % 2))
            if in_vain == _PATIENCE:
                break
        return split

    def _run(self, steps: list[Step]) -> list[Scored]:
        return self.jobs.run(steps, _STEP_WORK * len(self.level.pins))


def _ranked(splits: list[Scored]) -> list[Scored]:
    """One split of each score, the best first."""
    return [splits[i] for i in np.unique([split.score for split in splits], return_index=True)[1]]
