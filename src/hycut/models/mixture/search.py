"""The multilevel search: descend from each proposal in turn, and let the model judge."""

from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.models.mixture.descent import best_of, descend, merit, move, settle
from hycut.models.mixture.embedding import MOST_VECTORS, Embedding
from hycut.models.mixture.fit import Level, Mixture, leaning_priors
from hycut.models.mixture.moves import connected_parts, intersection
from hycut.models.mixture.observed import Observer

# One panel of eigenvectors tells apart up to so many clusters, roughly, given half as many groups
# again. That many are proposed if nothing suggests a number.
_MOST_FROM_PANEL, _SPARE = 64, 1.5
_GROUPS_WITHOUT_K = 48

# A whisker is a small set that hangs by few edges. It has this share of the copies that they allow.
_PURE = 0.8

# The search starts again as often as this many pins pay for. Which sizes of edges keep to the
# clusters is uncertain too, so the restarts lean towards the large ones and the small ones in turn.
_PINS_FOR_RESTARTS, _LEANS = 60_000, (4, -4, 4, -4)

# Proposed groups are rough, and would be merged for that if their vertices did not move first.
_FIRST_MOVES = 2


class Outcome(NamedTuple):
    """The model fitted to the best labels, and the levels that were passed on the way."""

    mixture: Mixture
    levels: list[Level]

    @property
    def savings(self) -> dict[int, float]:
        """The saving of each number of clusters tried: the best, and then the others by merit."""
        savings = {self.mixture.k: self.mixture.level.saving}
        for level in sorted(self.levels, key=lambda level: (-merit(level), -level.saving)):
            savings.setdefault(level.k, level.saving)
        return savings


class Effort(NamedTuple):
    """Whether to restart, and further `proposals` to descend from: groups of all the vertices."""

    restarts: bool = True
    proposals: tuple[Array, ...] = ()


USUAL = Effort()


def search(
    mixture: Mixture, k: int | None, rng: np.random.Generator, effort: Effort = USUAL
) -> Outcome:
    """The best `k` clusters that the proposals lead to or, without `k`, those of most merit."""
    observed = mixture.observed
    fit_single_vertices(mixture, rng)
    levels = descend(mixture, k, rng)

    if (groups := _from_eigenvectors(mixture, levels, k, rng)) is not None:
        levels += descend_from(groups, mixture, k, rng)

    for proposal in effort.proposals:
        best = best_of(levels, k)
        levels += descend_from(proposal[observed.members], mixture, k, rng)
        levels += descend_from(intersection(best.labels, mixture.labels), mixture, k, rng)

    for lean in _LEANS[: effort.restarts * _PINS_FOR_RESTARTS // max(observed.n_pins, 1)]:
        # Another descent errs elsewhere, so it splits what the best one merged by mistake.
        best = best_of(levels, k)
        fit_single_vertices(mixture, rng, leaning_priors(lean))
        levels += descend(mixture, k, rng)
        levels += descend_from(intersection(best.labels, mixture.labels), mixture, k, rng)

    if (best := best_of(levels[::-1], k)).labels is not mixture.labels:
        mixture.return_to(best)
        settle(mixture, k or 1, rng)
    return Outcome(mixture, levels)


def search_around_hubs(
    observer: Observer, k: int | None, rng: np.random.Generator, effort: Effort = USUAL
) -> Outcome:
    """`search`, and again with the hubs passive if they seem to belong to no one cluster."""
    outcome = search(Mixture(observer.observed(k or 1)), k, rng, effort)
    if not observer.hubs.any():
        return outcome
    without = Mixture(observer.observed(k or 1, without_hubs=True))
    labels = observer.space.whole(outcome.mixture.all_labels())
    if 0 < outcome.mixture.level.saving >= _fit_members(without, labels).saving:
        return outcome
    other = search(without, k, rng, effort)
    is_better = best_of([outcome.mixture.level, without.level], k) is without.level
    return other if is_better else outcome


def fitted_to(observer: Observer, labels: Array) -> Mixture:
    """The model that suits the labels of all vertices best, with the hubs passive or not."""
    ways = (False, True) if observer.hubs.any() else (False,)
    mixtures = [Mixture(observer.observed(without_hubs=way)) for way in ways]
    # A cluster of passive vertices alone would be lost.
    mixtures = [one for one in mixtures if _has_all(labels[one.observed.members], labels.max() + 1)]
    mixtures = mixtures or [Mixture(observer.observed(np.inf))]
    return max(mixtures, key=lambda one: one.fit(labels[one.observed.members]).saving)


def fit_single_vertices(
    mixture: Mixture, rng: np.random.Generator, priors: Array | None = None
) -> None:
    """Put each member in a group of its own. Those say nothing of the tightness."""
    mixture.fit(rng.permutation(mixture.observed.size).astype(np.int32), priors, steps=0)


def descend_from(
    groups: Array, mixture: Mixture, k: int | None, rng: np.random.Generator
) -> list[Level]:
    """The descent from the members' `groups`, or no levels if those are fewer than `k`.

    Each is first taken apart into its connected pieces. The model would like a group of unrelated
    whiskers, since few edges leave it, but merges only ever join neighbours.
    """
    mixture.fit(connected_parts(mixture.observed, intersection(groups, mixture.observed.regions)))
    if mixture.k < (k or 1):
        return []
    for _ in range(_FIRST_MOVES):
        move(mixture, k or 1, rng)
    return descend(mixture, k, rng)


def _from_eigenvectors(
    mixture: Mixture, descent: list[Level], k: int | None, rng: np.random.Generator
) -> Array | None:
    """Groups from the embedding, unless the `descent` has left it nothing to add.

    Whiskers would draw all the eigenvectors, so those that the descent has found stay apart.
    """
    if (k or 0) > _MOST_FROM_PANEL:
        return None
    if k is not None:
        mixture.return_to(max(descent[::-1], key=lambda level: level.saving))
    observed, level = mixture.observed, mixture.level
    shares, labels = mixture.volumes / mixture.volumes.sum(), level.labels
    is_whisker = (shares < 1 / _MOST_FROM_PANEL) & (mixture.purities() > _PURE)
    # If many groups already saved more than the whiskers account for, the merges had sound groups
    # to go by. Clusters that pay only once they are few were put together blindly.
    of_whiskers = ((mixture.sizes - mixture.copies) * np.log(shares))[is_whisker].clip(0).sum()
    finest = max((one.k for one in descent if one.saving > of_whiskers), default=0)
    # A given k is worth a second opinion even so, unless the panel is too narrow for the clusters.
    if k is not None:
        finest = min(finest, int(np.exp(level.entropy)))
    if finest > _MOST_FROM_PANEL + np.count_nonzero(is_whisker):
        return None
    embedding = Embedding(observed, is_whisker[labels], rng)
    if k is None:
        count = embedding.clear_k or _GROUPS_WITHOUT_K
    else:
        count = k if k <= MOST_VECTORS else int(_SPARE * k)
    groups = embedding.groups(min(count, observed.size))
    return np.where(is_whisker[labels], count + labels, groups)


def _fit_members(mixture: Mixture, labels: Array) -> Level:
    return mixture.fit(intersection(labels[mixture.observed.members], mixture.observed.regions))


def _has_all(labels: Array, k: int) -> bool:
    return bool(np.bincount(labels, minlength=k).all())
