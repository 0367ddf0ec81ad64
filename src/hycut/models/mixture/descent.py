"""The loop of the search: vertices move and groups merge, level by level, from fine to coarse."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from hycut.base.progress import progress
from hycut.models.mixture.fit import Level, Mixture
from hycut.models.mixture.merges import Merges
from hycut.models.mixture.moves import keeping, moved

# Real data has structure at every scale, and the saving goes on creeping up long after the clusters
# have stopped being distinct. So a level's merit is its saving over this power of its entropy.
# Distinct clusters save in proportion to their entropy, so any power below 1 keeps those.
_POWER = 0.7

# That much is added to the entropy, so that one tiny cluster has no great merit for being tiny.
_LEAST_ENTROPY = 0.1

# A level that has this share of the greatest merit is about as good.
_NEARLY = 0.92

# Savings that differ by less than a nat are as good as each other.
_TIE = 1.0

# A level has half as many groups as the last. Among few, each merge matters more: they shrink by
# the second factor, and the vertices move after the merges, and not at the same time.
_SHRINK, _SHRINK_OF_FEW, _FEW = 2.0, 1.4, 20

# The merges that raise the saving get a level to themselves, or the best k would be stepped over.
# Among many groups they trickle on for long, so they must promise this share of the gain for each.
_PROMISING = 5e-6

# Settling ends after so many batches, or once one changes the saving by this share of the gain.
_MAX_BATCHES, _STALLED = 8, 2e-3


def merit(level: Level) -> float:
    return max(level.saving, 0.0) / (level.entropy + _LEAST_ENTROPY) ** _POWER


def best_of(levels: Iterable[Level], k: int | None) -> Level:
    """The level that saves most, unless a coarser one has clearly more merit.

    If none saves anything there is no structure, and it is the coarsest. With `k`, it has `k`
    clusters, and of those that save about as much as any it gains most, which favours even sizes.
    """
    if k is not None:
        levels = list(levels)
        fewest = min(level.k for level in levels)
        levels = [level for level in levels if level.k == fewest]
        top = max(level.saving for level in levels)
        near = (level for level in levels if level.saving > top - _TIE or top <= 0)
        return max(near, key=lambda level: level.gain)
    levels = sorted(levels, key=lambda level: level.k)
    peak, distinct = max(levels, key=lambda level: max(level.saving, 0)), max(levels, key=merit)
    return peak if merit(peak) >= _NEARLY * merit(distinct) else distinct


def descend(mixture: Mixture, k: int | None, rng: np.random.Generator) -> list[Level]:
    """The levels down to `k` clusters, or to past the greatest merit, and then the best settled."""
    levels: list[Level] = []
    for level in coarser_levels(mixture, k or 1, rng):
        levels.append(level)
        if k is None and merit(level) < _NEARLY * max(map(merit, levels)):
            break
    mixture.return_to(best_of(levels, k))
    return [*levels, settle(mixture, k or 1, rng)]


def coarser_levels(
    mixture: Mixture, least: int, rng: np.random.Generator, nested: bool = False
) -> Iterator[Level]:
    """The level last fitted, then coarser ones down to `least` clusters or to one in each region.

    Vertices move on the way, unless the levels must be `nested`.
    """
    while True:
        yield (level := mixture.level)
        if level.k <= least:
            return
        progress(f"Merging {level.k:,} groups")
        are_few = level.k < _FEW
        after = level.labels if nested else moved(level.labels, mixture.verdict, rng)
        labels = keeping(least, level.labels, after)
        # No merges are needed while the moves alone empty nearly enough groups, and between single
        # vertices a merge is only a move.
        enough = 1 if level.k == len(labels) else math.sqrt(_SHRINK * _SHRINK_OF_FEW)
        if (labels.max() + 1) * enough >= level.k:
            left = math.ceil(level.k / (_SHRINK_OF_FEW if are_few else _SHRINK))
            count, merges = level.k - max(min(left, level.k - 1), least), Merges(mixture)
            needed = min(_PROMISING * level.k, _STALLED) * level.gain
            is_promising = level.saving > 0 and merges.promise > needed
            targets = merges.good(count) if is_promising else merges.first(count)
            if (targets == np.arange(level.k)).all():
                return
            before = targets[level.labels]
            labels = keeping(least, before, before if are_few else targets[after])
        mixture.fit(labels, level.priors)
        if are_few and not nested:
            move(mixture, least, rng)


def move(mixture: Mixture, least: int, rng: np.random.Generator) -> None:
    """One batch of moves, which leaves `least` clusters."""
    labels = mixture.labels
    mixture.fit(keeping(least, labels, moved(labels, mixture.verdict, rng)), mixture.priors)


def settle(mixture: Mixture, least: int, rng: np.random.Generator) -> Level:
    """Make the moves and merges that raise the saving until it stalls, leaving `least` clusters."""
    may_merge = True
    for _ in range(_MAX_BATCHES):
        level, targets = mixture.level, np.arange(mixture.k, dtype=np.int32)
        if may_merge and level.k > least:
            targets = Merges(mixture).good(level.k - least)
        labels = targets[moved(level.labels, mixture.verdict, rng)]
        if (labels == level.labels).all():
            break
        after = mixture.fit(keeping(least, targets[level.labels], labels), level.priors)
        if after.saving < level.saving and (targets != np.arange(level.k)).any():
            # The gains of merges are estimates, and are roughest among very few clusters.
            mixture.return_to(level)
            may_merge = False
        elif after.k == level.k and abs(after.saving - level.saving) < _STALLED * abs(level.gain):
            break
    return mixture.level
