"""The multilevel loop under a limit on the blocks' weights, run twice and then on both results."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter

import numpy as np

from hycut.base.arrays import Array
from hycut.base.progress import progress
from hycut.base.rows import Rows
from hycut.models.multilevel.cycle import Rung, Scored, cycle
from hycut.models.multilevel.grouping import Rule
from hycut.models.multilevel.jobs import Jobs
from hycut.models.multilevel.levels import Level, contracted
from hycut.models.partitioning.refinement import Objective, Refiner

# The coarsest level has so many vertices for each block, and at least so many in all.
_COARSEST_PER_BLOCK, _LEAST_COARSEST = 15, 100

# Two blocks are grown so many times, or the second number if they are only a start for more.
_TRIES, _TRIES_FOR_HALVES = 8, 4

# A vertex looks so far along a large edge. Texts need that, as their few words are large edges.
_REACH = 64

# A cycle costs at least this for each pin, in the unit of `parallel`.
_CYCLE_WORK = 30

Heft = Callable[[Level], Array]


@dataclass(frozen=True)
class Problem:
    """Blocks of at most their `limits`, in which the vertices with `fixed` from 0 must stay."""

    level: Level
    objective: Objective
    fixed: Array
    limits: Array

    def refiner(self, rng: np.random.Generator) -> Refiner:
        return Refiner(self.level, self.objective, self.fixed, self.limits, rng)


def best_partition(problem: Problem, jobs: Jobs) -> Scored:
    """The best of two cycles from nothing, and of two more that start from their results."""

    def solved(heft: Heft, parents: list[Scored], rng: np.random.Generator) -> Scored:
        return _solved(problem, heft, _TRIES, parents, jobs.checkpoint, rng)

    def by_connectivity(rng: np.random.Generator) -> Scored:
        """Its search is the stronger, and so it is a good start for most costs too."""
        plain = replace(problem, objective=problem.objective._replace(is_connectivity=True))
        found = _solved(plain, _bulk, _TRIES, [], jobs.checkpoint, rng)
        if problem.objective.is_connectivity:
            return found
        return problem.refiner(rng).refined(found.labels)

    # Neither heft suits every hypergraph, so the two cycles of a stage differ in it.
    progress("Partitioning")
    work, score = _CYCLE_WORK * len(problem.level.pins), attrgetter("score")
    steps: list[Callable[[np.random.Generator], Scored]]
    steps = [partial(solved, _by_degree, []), by_connectivity]
    found = sorted(jobs.run(steps, work), key=score)
    progress(f"Partitioning: improving on {found[0].score[1]:,.6g}")
    steps = [partial(solved, _by_degree, found), partial(solved, _bulk, found[:1])]
    return min([*found, *jobs.run(steps, work)], key=score)


def _by_degree(level: Level) -> Array:
    weights = level.weights / level.weights.max(initial=1e-300)
    return Rows(level.starts, level.edges, len(weights)).dot(weights).clip(1e-300)


def _bulk(level: Level) -> Array:
    """The mean of a vertex's shares of the weight and of the vertices.

    By weight alone, the light cells of a circuit would collapse into a few groups.
    """
    return (level.volumes / (level.volumes.sum() or 1) + level.sizes / level.sizes.sum()) / 2


def _solved(
    problem: Problem,
    heft: Heft,
    tries: int,
    parents: list[Scored],
    checkpoint: Callable[[], None],
    rng: np.random.Generator,
) -> Scored:
    goal = _Balanced(problem, heft, tries, checkpoint, rng)
    rows = np.array([own.labels for own in parents], np.uint32).reshape(-1, len(problem.fixed))
    return cycle(problem.level, goal, rows, problem.fixed + 1.0, rng, checkpoint)


class _Balanced:
    def __init__(
        self,
        problem: Problem,
        heft: Heft,
        tries: int,
        checkpoint: Callable[[], None],
        rng: np.random.Generator,
    ) -> None:
        self.problem, self.tries, self.checkpoint, self.rng = problem, tries, checkpoint, rng
        self.bound, k = problem.objective.bound, len(problem.limits)
        self.coarsest = max(_COARSEST_PER_BLOCK * k, _LEAST_COARSEST)
        self.rule = Rule(_bulk, 1 / self.coarsest, heft, _REACH, pairs_stranded=True)

    def passing(self, level: Level, rung: Rung) -> None:
        pass

    def starts(self, rung: Rung, parents: Array) -> Array:
        if len(parents):
            return parents
        coarse = self._on(rung)
        return self._grown(coarse) if len(coarse.limits) == 2 else self._by_halves(coarse)[None]

    def refined(self, rung: Rung, starts: Array, finer: Level | None) -> list[Scored]:
        refined = map(self._on(rung).refiner(self.rng).refined, starts)
        found = {own.score: own for own in refined}
        # A runner-up goes on while that costs little beside the finest level.
        is_cheap = finer is not None and 4 * len(finer.pins) < len(self.problem.level.pins)
        return [found[score] for score in sorted(found)[: 1 + is_cheap]]

    def _on(self, rung: Rung) -> Problem:
        return replace(self.problem, level=rung.level, fixed=self.problem.fixed[rung.members])

    def _grown(self, problem: Problem) -> Array:
        """Each of two blocks in turn grows from nothing, mostly around a random vertex."""
        refiner, fixed = problem.refiner(self.rng), problem.fixed
        loads = problem.level.volumes.sum() * problem.limits / (problem.limits.sum() or 1)
        grown = (
            refiner.grown(
                np.where(fixed < 0, turn % 2, fixed), turn % 2, loads[turn % 2], turn != 3
            )
            for turn in range(self.tries)
        )
        return np.array(list(grown))

    def _by_halves(self, problem: Problem) -> Array:
        """Recursive bisection. An edge that is cut goes on in each half, with its pins there."""
        level, fixed, limits = problem.level, problem.fixed, problem.limits
        blocks, middle = np.zeros(len(fixed), np.uint32), len(limits) // 2
        halves, total = np.add.reduceat(limits, [0, middle]), level.volumes.sum()
        # Each bisection on the way down gets an equal share of the slack.
        slack = max(halves.sum() / (total or 1), 1) ** (1 / math.ceil(math.log2(len(limits))))
        halves = np.minimum(halves, total * slack * halves / halves.sum())
        in_two = replace(problem, fixed=np.where(fixed < 0, -1, fixed >= middle), limits=halves)
        sides = _solved(
            in_two, self.rule.heft, _TRIES_FOR_HALVES, [], self.checkpoint, self.rng
        ).labels
        for side, (first, own) in enumerate([(0, limits[:middle]), (middle, limits[middle:])]):
            inside = sides == side
            blocks[inside], count = first, int(np.count_nonzero(inside))
            if len(own) > 1 and count:
                groups = np.where(inside, np.cumsum(inside) - 1, count).astype(np.uint32)
                part = contracted(level, self.bound, groups, count)
                own_fixed = (fixed[inside] - first).clip(-1)
                blocks[inside] += self._by_halves(Problem(part, problem.objective, own_fixed, own))
        return blocks
