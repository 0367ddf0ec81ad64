"""The model on only some of a core's edges, at a cost in proportion to those."""

import numpy as np

from hycut.base.arrays import Array
from hycut.base.backends.seam import Vector
from hycut.models.mixture.fit import Mixture
from hycut.models.mixture.observed import observe_part
from hycut.tasks.clustering.core import Core

# The model is fitted around so many random vertices too, since the doubtful are not typical.
_WITNESSES = 100

# So many edges are enough to tell whether clear clusters save anything.
_SAMPLED_EDGES = 4000


def fitted_around(
    core: Core, labels: Vector, k: int, doubtful: Vector, rng: np.random.Generator
) -> Mixture:
    """The model in which the `doubtful` vertices can move. The first `k` clusters are anchored."""
    incidence, space, xp = core.expansion.incidence, core.space, core.space.xp
    free = space.whole(xp.flatnonzero(doubtful & core.placed) + space.owned.start)
    witnesses = rng.integers(space.size, size=_WITNESSES)
    free = np.union1d(free, witnesses[space.rows(core.point_weights, witnesses) > 0])
    if incidence.own_transpose is None:
        is_free = xp.zeros(space.size, bool)
        is_free[free] = True
        edges = incidence.own_edges.rows_meeting(is_free)
    else:
        is_met = xp.zeros(len(incidence.weights), bool)
        is_met[incidence.own_transpose.take(xp.asarray(free)).indices] = True
        edges = xp.flatnonzero(is_met)
    return _fitted_on(core, edges[incidence.weights[edges] > 0], free, labels, k)


def with_moves(mixture: Mixture, labels: Vector) -> Vector:
    """`labels`, with those of the vertices that could move overwritten."""
    observed, xp = mixture.observed, mixture.space.xp
    vertices = observed.members[observed.movable] - mixture.space.owned.start
    labels[xp.asarray(vertices)] = xp.asarray(mixture.labels[observed.movable])
    return labels


def estimated_saving(core: Core, labels: Vector, k: int) -> float:
    """`Level.saving`, from a sample of the edges if they are many."""
    incidence = core.expansion.incidence
    edges = core.space.xp.flatnonzero(incidence.weights > 0)
    stride = 1 + int(incidence.edges.total(len(edges))) // _SAMPLED_EDGES
    level = _fitted_on(core, edges[::stride], np.empty(0, int), labels, k).level
    return stride * level.gain - level.cost


def _fitted_on(core: Core, edges: Vector, free: Array, labels: Vector, k: int) -> Mixture:
    incidence, space = core.expansion.incidence, core.space
    held = space.incident(incidence.own_edges.take(edges), incidence.weights[edges])
    observed, own_labels = observe_part(held, space, free, labels, k, core.expansion.degrees)
    mixture = Mixture(observed)
    # New vertices are still alone in their groups, and would make all edges look loose.
    mixture.fit(own_labels, steps=int(own_labels.max() < k))
    return mixture
