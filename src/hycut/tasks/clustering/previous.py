"""Clustering again after the data has changed, and keeping the clusters' numbers."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from hycut.base.arrays import Array
from hycut.base.errors import InputError
from hycut.base.hypergraph import Hypergraph
from hycut.base.id_sets import positions_in
from hycut.base.ids import Ids
from hycut.models.mixture.descent import coarser_levels, settle
from hycut.models.mixture.fit import Mixture
from hycut.tasks.clustering.core import Core
from hycut.tasks.clustering.default import Found, find_clusters
from hycut.tasks.clustering.local import fitted_around, with_moves
from hycut.tasks.clustering.result import Clustering

Previous = Clustering | Mapping[Hashable, int]

# If more than this share of the vertices are new, or move, the old clusters are no sure guide.
_MOST_CHANGE = 0.2

# A cluster that this share of its members leave may have dissolved.
_MOST_LEAVING = 0.3

# A fresh result must save this share of its gain more, to be worth the change of labels.
_AS_GOOD = 0.02

# A vertex is doubtful unless its own cluster has this many times the votes of any other.
_CLEAR_LEAD = 1.5


def aligned_labels(previous: Previous, hypergraph: Hypergraph) -> Array:
    """The previous label of each vertex of `hypergraph`, or -1.

    If some numbers are no longer in use, the highest clusters move down to take them.
    """
    ids, labels = ids_and_labels(previous)
    return _without_holes(np.append(labels, -1)[positions_in(ids, hypergraph.vertex_ids)])


def ids_and_labels(previous: Previous) -> tuple[Ids, Array]:
    """The vertices of an earlier result and their clusters, checked."""
    labels: Any
    if isinstance(previous, Clustering):
        ids, labels = previous.hypergraph.vertex_ids, previous.labels
    elif hasattr(previous, "items"):
        by_id = dict(previous.items())
        ids, labels = Ids(by_id), np.array(list(by_id.values()))
    else:
        raise InputError("The previous clusters must be a Clustering, or map vertices to numbers.")
    if labels.dtype.kind not in "iu" or labels.min() < -1 or labels.max() > len(labels) + 2**20:
        raise InputError("The previous clusters must be numbered from 0, with -1 for none.")
    return ids, labels


def _without_holes(labels: Array) -> Array:
    used = np.bincount(labels + 1, minlength=1)[1:] > 0
    if not (k := np.count_nonzero(used)):
        raise InputError("No vertex of the hypergraph is in one of the previous clusters.")
    if k == len(used):
        return labels.astype(np.int32)
    numbers = np.append(np.arange(len(used)), -1).astype(np.int32)
    numbers[k + np.flatnonzero(used[k:])] = np.flatnonzero(~used[:k])
    return numbers[labels]


def from_previous(core: Core, old: Array, k: int | None, rng: np.random.Generator) -> Found:
    """Update the `old` labels, or start afresh if too much has changed.

    Without `k`, each cluster that is left in the core stays, and a new component or a new group
    that pays for its labels adds one.
    """
    labels = _with_new_components(core, np.where(core.placed, old, -1), renumber=k is None)
    n_old = int(labels.max()) + 1
    sizes = np.bincount(labels + 1)[1:]
    if k is not None and (k != n_old or not sizes.all()):
        return find_clusters(core, k, rng)

    # Each new vertex starts as a group of its own, as every vertex does in a fresh search.
    is_new = core.placed & (labels < 0)
    start = np.maximum(labels, 0)
    start[is_new] = n_old + rng.permutation(np.count_nonzero(is_new))
    mixture = fitted_around(core, start, n_old, is_new | _doubtful(core, labels), rng)
    levels = list(coarser_levels(mixture, n_old, rng))
    if k is None:
        mixture.return_to(max(levels, key=lambda level: level.saving))
    settle(mixture, n_old, rng)
    if mixture.k != (k or mixture.k) or not mixture.sizes.all():
        return find_clusters(core, k or n_old, rng)
    refined = np.where(core.placed, with_moves(mixture, start), -1)
    updated = Found(
        refined, mixture.level.k, "refined from the previous clusters", keeps_numbers=True
    )

    changed = refined != labels
    leaving = np.bincount(labels[changed] + 1, minlength=n_old + 1)[1:] / (sizes + 5)
    if changed.sum() <= _MOST_CHANGE * core.n_vertices and leaving.max() <= _MOST_LEAVING:
        return updated
    fresh, whole = find_clusters(core, k or n_old, rng), Mixture(core.observer(None).observed())
    ours, theirs = (
        whole.fit(found.labels[whole.observed.members].astype(np.int32))
        for found in (updated, fresh)
    )
    return updated if ours.saving >= theirs.saving - _AS_GOOD * abs(theirs.gain) else fresh


def _with_new_components(core: Core, labels: Array, renumber: bool) -> Array:
    if core.n_components > 1 or labels.max() < 0:
        known = np.bincount(core.ranks, labels >= 0, core.n_components)[: core.n_components] > 0
        numbers = np.append(np.where(known, -1, labels.max() + np.cumsum(~known)), -1)
        labels = np.maximum(labels, numbers[core.components])
    return _without_holes(labels) if renumber else labels.astype(np.int32)


def _doubtful(core: Core, labels: Array) -> Array:
    """Whether a step of the random walk is not clearly likeliest to stay in each one's cluster.

    The clusters share the columns of one panel, so this takes one product whatever their number.
    """
    expansion, space = core.expansion, core.space
    incidence, width = expansion.incidence, space.panel_width
    columns = np.where(labels < 0, width, labels % width)
    dtype = np.float32 if expansion.operator().fits_single else np.float64
    votes = space.spread(np.eye(width + 1, width, dtype=dtype), columns)
    scratch = incidence.edges.panel(dtype)
    incidence.by_edge.gather(votes, expansion.pair_weights.astype(dtype), scratch)
    incidence.by_vertex.gather(scratch, np.ones(space.size, dtype), votes)
    own = np.arange(space.size), columns % width
    at_home, votes[own] = votes[own] - expansion.loops, 0
    return at_home < _CLEAR_LEAD * votes.max(axis=1)
