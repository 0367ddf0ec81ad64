"""Rounds of moves on one level, for as long as they pay."""

from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.costs import BoundCost
from hycut.models.multilevel.cycle import Scored
from hycut.models.multilevel.levels import Level
from hycut.models.partitioning.gains import measure, state_for
from hycut.models.partitioning.moves import Round, run_round

# A search starts from one vertex in so many, but from at least 5 and at most 40.
_VERTICES_PER_SEED = 100

# So many rounds may overfill blocks, and end sooner once one lowers the objective by less than this
# share. A last round may not.
_FREE_ROUNDS, _ENOUGH = 8, 0.002

# Bisections of fewer vertices are many and rough, and are not worth the rounds that overfill.
_FEWEST_FOR_FREE = 200

# If relieving the blocks has cost more than overfilling them gained, the price rises so many times.
_DEARER = 3


class Objective(NamedTuple):
    """The connectivity of the edges or else their cut, at the costs of `bound`."""

    bound: BoundCost
    is_connectivity: bool


class Refiner:
    """Improves partitions of a level. A score is the weight over the limits, then the objective."""

    def __init__(
        self,
        level: Level,
        objective: Objective,
        fixed: Array,
        limits: Array,
        rng: np.random.Generator,
    ) -> None:
        self.level, self.bound, self.rng = level, objective.bound, rng
        self.state = state_for(level, objective.is_connectivity, fixed >= 0, limits.copy())
        self._n_seeds = min(max(len(fixed) // _VERTICES_PER_SEED, 5), 40)
        self._order = np.empty(len(fixed), np.uint32)

    def refined(self, blocks: Array) -> Scored:
        self._start_from(blocks)
        self._relieve()
        best = self._current()
        price = self._value / (self.level.volumes.sum() or 1)
        is_worth_it = len(blocks) > _FEWEST_FOR_FREE or len(self.state.loads) > 2
        for _ in range(_FREE_ROUNDS * is_worth_it):
            self._round(self._n_seeds, price)
            self._relieve()
            if (current := self._current()).score > best.score:
                price *= _DEARER
                self._round(self._n_seeds)
                best = min(best, current := self._current(), key=lambda own: own.score)
                if best is not current:
                    self._start_from(best.labels)
                continue
            best, gain = current, best.score[1] - self._value
            if gain < _ENOUGH * self._value:
                break
        self._round(self._n_seeds)
        return self._current()

    def grown(self, blocks: Array, full: int, load: float, connected: bool) -> Array:
        """`blocks`, once the `full` one has given up its cheapest vertices until it has `load`."""
        limit, self.state.limits[full] = self.state.limits[full], load
        self._start_from(blocks)
        self._round(1 if connected else len(blocks), relieving=True)
        self.state.limits[full] = limit
        return self.state.blocks.copy()

    def _start_from(self, blocks: Array) -> None:
        self.state.blocks[:] = blocks
        self._value = measure(self.level, self.bound, self.state)

    def _excess(self) -> float:
        return float(np.maximum(self.state.loads - self.state.limits, 0).sum())

    def _current(self) -> Scored:
        return Scored((self._excess(), self._value), self.state.blocks.copy())

    def _relieve(self) -> None:
        if self._excess():
            self._round(len(self._order), relieving=True)

    def _round(self, n_seeds: int, price: float = np.inf, relieving: bool = False) -> None:
        how = Round(n_seeds, float(price), relieving, int(self.rng.random() * 2**53))
        self._value -= run_round(self.level, self.bound, self.state, how, self._order)
