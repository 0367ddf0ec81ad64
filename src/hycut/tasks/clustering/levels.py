"""Nested clusterings around a given one: coarser by merging, and finer by searching inside it."""

from dataclasses import replace

import numpy as np

from hycut.base.arrays import Array, generator
from hycut.base.threads import serial_blas
from hycut.models.mixture.descent import coarser_levels, settle
from hycut.models.mixture.fit import Level, Mixture
from hycut.models.mixture.search import descend_from, fit_single_vertices, fitted_to
from hycut.tasks.clustering.core import Stack
from hycut.tasks.clustering.numbering import by_size

_MOST_LEVELS = 12

# A finer level is offered while it saves this share of what the best one does.
_LEAST_SHARE = 0.5


@serial_blas()
def nested_labels(stack: Stack, labels: Array, finer: bool) -> list[Array]:
    """Labels from coarse to fine, with the same vertices unplaced. One has the given clusters.

    Nearly all the time goes into the levels that are `finer` than that one.
    """
    placed, k, rng = labels >= 0, int(labels.max()) + 1, generator(None)
    own = labels[placed].astype(np.int32)
    mixture = fitted_to(stack.observer(placed), own)
    observed, given = mixture.observed, mixture.level
    coarser = list(coarser_levels(mixture, 2, rng, nested=True))[1:]
    splits = _finer_levels(mixture, given, rng) if finer else []
    chosen = _spaced([given, *splits, *coarser[::-1]])

    found = []
    for level in chosen:
        if level.k <= k:
            merged = np.empty(k, np.int32)
            merged[given.labels] = level.labels
            found.append(merged[own])
            continue
        # Vertices have moved between the finer levels, so each is fitted anew inside the last.
        regions = found[-1][observed.members], found[-1][observed.passive]
        mixture = Mixture(replace(observed, regions=regions[0], passive_regions=regions[1]))
        descend_from(level.labels, mixture, level.k, rng)
        found.append(mixture.all_labels())

    spread = np.full((len(found), len(labels)), -1, np.int32)
    spread[:, placed] = [by_size(observed.space, one, int(one.max()) + 1) for one in found]
    return list(spread)


def _finer_levels(mixture: Mixture, given: Level, rng: np.random.Generator) -> list[Level]:
    """Those that a descent passes: the one that saves most, and then the rest, finest first."""
    fit_single_vertices(mixture, rng)
    levels = list(coarser_levels(mixture, given.k + 1, rng))
    mixture.return_to(max(levels, key=lambda level: level.saving))
    levels.insert(0, settle(mixture, 1, rng))
    least = _LEAST_SHARE * max(levels[0].saving, given.saving, 0)
    return [level for level in levels if level.k > given.k and level.saving > least]


def _spaced(levels: list[Level]) -> list[Level]:
    """Up to `_MOST_LEVELS` of them by k. The first two stay, and of the rest the best spread."""
    logs = np.log([level.k for level in levels])
    kept = list(range(min(len(levels), 2)))
    while len(kept) < _MOST_LEVELS:
        distances = np.abs(logs[:, None] - logs[kept]).min(axis=1)
        if not distances.any():
            break
        kept.append(int(distances.argmax()))
    return sorted((levels[index] for index in kept), key=lambda level: level.k)
