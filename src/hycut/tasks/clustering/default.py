"""The default method: a quick way out if the spectrum is clear, and otherwise the search."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.backends.seam import Vector
from hycut.models.mixture.fit import Mixture
from hycut.models.mixture.observed import SINGLE
from hycut.models.mixture.search import USUAL, Effort, Outcome, descend_from, search_around_hubs
from hycut.tasks.clustering.core import Core
from hycut.tasks.clustering.gap import Gap, find_gap
from hycut.tasks.clustering.local import estimated_saving
from hycut.tasks.clustering.result import Candidate

_N_CANDIDATES = 4

# A cluster is tiny if it is under this share of the size of a random vertex's cluster.
_TINY = 0.05


class Found(NamedTuple):
    """Labels for this process's vertices, -1 for the unplaced, and how they were reached.

    With `keeps_numbers`, the clusters already have the numbers that the user knows them by.
    """

    labels: Vector
    k: int
    method: str
    eigenvalues: Array = np.empty(0)
    candidates: tuple[Candidate, ...] = ()
    keeps_numbers: bool = False


def find_clusters(
    core: Core,
    k: int | None,
    rng: np.random.Generator,
    effort: Effort = USUAL,
    proposal: Callable[[], Array | None] = lambda: None,
) -> Found:
    """Exactly `k` clusters, or as many as have the most merit.

    If `proposal` gives groups of the vertices, a descent from those takes the place of the search.
    """
    if k is not None and k <= core.n_components:
        return _packed_components(core, k)
    # The search has its own generator, so that rounding in the eigensolver cannot alter its path.
    for_search = rng.spawn(1)[0]
    # In the spectrum of several relations, the largest would hide the groups of the others.
    gap = find_gap(core, k, rng) if core.strata == SINGLE else Gap(np.empty(0))
    if found := _by_gap(core, gap, k):
        return found
    observer = core.observer(k)
    # Clear clusters that are too many, tiny or of no saving need only the merges of a descent.
    groups = proposal() if gap.labels is None else core.space.whole(gap.labels)
    if groups is not None:
        mixture = Mixture(observer.observed(k or 1))
        if levels := descend_from(groups[mixture.observed.members], mixture, k, for_search):
            return _by_search(core, Outcome(mixture, levels), gap, k)
    return _by_search(core, search_around_hubs(observer, k, for_search, effort), gap, k)


def _packed_components(core: Core, k: int) -> Found:
    """Deal `k` or more components, largest first, back and forth among `k` clusters."""
    xp, turn = core.space.xp, core.ranks % (2 * k)
    labels = xp.where(core.placed, xp.where(turn < k, turn, 2 * k - 1 - turn), -1)
    return Found(labels, k, "connected components", np.zeros(k))


def _by_gap(core: Core, gap: Gap, k: int | None) -> Found | None:
    """The clear clusters, if they are the `k` asked for or, without `k`, if they save anything."""
    if gap.labels is None or k not in (None, gap.k):
        return None
    candidates: tuple[Candidate, ...] = ()
    if k is None:
        sizes = core.space.totals_by(gap.labels, core.point_weights, gap.k)
        # Whether a tiny set deserves a cluster is for the search to judge.
        if sizes.min() < _TINY * (sizes @ sizes) / sizes.sum():
            return None
        if (saving := estimated_saving(core, gap.labels, gap.k)) <= 0:
            return None
        by_width = np.argsort(-np.diff(gap.eigenvalues)[1:], kind="stable") + 2
        others = by_width[by_width != gap.k].tolist()
        candidates = _candidates(core, gap, {gap.k: saving} | dict.fromkeys(others))
    labels = core.space.xp.where(core.placed, gap.labels, -1)
    return Found(labels, gap.k, "clear spectral gap", gap.eigenvalues, candidates)


def _by_search(core: Core, outcome: Outcome, gap: Gap, k: int | None) -> Found:
    space, count = core.space, outcome.mixture.k
    labels = space.xp.asarray(outcome.mixture.all_labels())
    # A fragment that has not won a cluster of its own is unplaced.
    in_core = space.totals_by(labels + 1, core.point_weights, count + 1) > 0
    labels = space.xp.where(core.placed | ~space.xp.asarray(in_core)[labels + 1], labels, -1)
    method = "multilevel search" if count > core.n_components else "connected components"
    candidates = () if k else _candidates(core, gap, outcome.savings)
    return Found(
        labels, count, method if count > 1 else "no clear structure", gap.eigenvalues, candidates
    )


def _candidates(core: Core, gap: Gap, savings: Mapping[int, float | None]) -> tuple[Candidate, ...]:
    gaps = dict(enumerate(np.diff(gap.eigenvalues).tolist(), 1))
    unit = core.n_vertices * math.log(2)
    return tuple(
        Candidate(k, gaps.get(k, math.nan), None if saving is None else saving / unit)
        for k, saving in list(savings.items())[:_N_CANDIDATES]
    )
