"""The quick way out: clusters that a clear gap in the spectrum shows all at once."""

from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.backends.seam import Block, Vector, maximum
from hycut.base.progress import progress
from hycut.linalg.eigen.driver import Search
from hycut.linalg.footprint import reserve_for_search
from hycut.linalg.kmeans import kmeans
from hycut.models.mixture.descent import move
from hycut.models.mixture.embedding import (
    KMEANS_TOL,
    MOST_VECTORS,
    RESTARTS,
    SHARE_OF_GAP,
    clear_gap,
)
from hycut.tasks.clustering.core import Core
from hycut.tasks.clustering.local import fitted_around, with_moves

# A clear gap shows in the first step of the solver, and is sharp within so many.
_MAX_STEPS = 3

# An eigenvector's strength is one minus its eigenvalue. That of a clear cluster is this many times
# the greatest that noise has in theory.
_SIGNAL = 1.4

# In a finite sample with uneven degrees, noise can be this many times as strong as in theory.
_NOISE = 1.2

# On the unit sphere, a point halfway between two orthogonal centres is 0.59 from each, squared. A
# vertex is doubtful from half that distance, or if its row is under half as long as it should be.
_DOUBTFUL_DISTANCE, _DOUBTFUL_LENGTH = 0.3, 0.5

# With a larger share of doubtful vertices, the clusters are not clear after all.
_MOST_DOUBTFUL = 0.25

# Doubtful vertices are seldom neighbours, so a few batches of moves settle them.
_BATCHES = 3


class Gap(NamedTuple):
    """Rough upper bounds on the lowest eigenvalues and, if a gap is clear, its `k` clusters."""

    eigenvalues: Array
    k: int = 0
    labels: Vector | None = None


def find_gap(core: Core, k: int | None, rng: np.random.Generator) -> Gap:
    """Look in one panel of eigenvectors for `k` or more clusters with only noise after them."""
    least, noise = k or core.n_components, _noise_strength(core)
    if least > MOST_VECTORS or _SIGNAL * noise > 1:
        return Gap(np.empty(0))
    operator, zeros = core.expansion.operator(core.components), np.zeros(core.n_components)
    wanted = max((k or MOST_VECTORS) - len(zeros), 1)

    def tolerance(values: Array) -> Array:
        count = clear_gap(known := np.append(zeros, values))
        if not count or 1 - known[count - 1] < _SIGNAL * noise:
            return np.full(wanted, np.inf)
        accuracy = SHARE_OF_GAP * (known[count] - known[count - 1])
        return np.full(max(wanted, count - len(zeros)), accuracy)

    reserve_for_search(operator, wanted)
    search = Search(rng, max_steps=_MAX_STEPS, smooth=0, rough=True)
    found = search.lowest(operator, wanted, tolerance)
    values = np.append(zeros, found.values.clip(0, 1))[: core.n_vertices]
    count = clear_gap(values) if found.converged else 0
    if count < least:
        return Gap(values)
    last, first_after = 1 - values[count - 1 : count + 1]
    if last < _SIGNAL * noise or first_after > _NOISE * noise:
        return Gap(values)
    space, columns = core.space, np.eye(len(zeros) + len(found.values), count)
    points = space.combine(found.vectors.astype(np.float32, copy=False), columns[len(zeros) :])
    space.combine(operator.null_block(len(zeros), np.float32), columns[: len(zeros)], points)
    labels = _grouped(core, points, rng)
    return Gap(values) if labels is None else Gap(values, count, labels)


def is_noise(core: Core, rng: np.random.Generator) -> bool:
    """Whether a first look at the spectrum shows nothing but noise."""
    values = find_gap(core, 2, rng).eigenvalues
    return len(values) > 1 and 1 - values[1] < _NOISE * _noise_strength(core)


def _grouped(core: Core, points: Block, rng: np.random.Generator) -> Vector | None:
    """k-means on the unit rows, with the doubtful vertices refined. None if those are many."""
    space, degrees, k = core.space, core.expansion.degrees, points.shape[1]
    # A row's squared length is its vertex's share of its cluster. As weights, those give small
    # clusters an equal say.
    shares = space.unit_rows(points)
    weights = (shares + np.float32(1e-20)) * core.point_weights
    labels, distances = kmeans(space, points, weights, k, RESTARTS, rng, KMEANS_TOL)[:2]
    volumes = space.xp.asarray(space.totals_by(labels, degrees, k))
    is_short = shares * volumes[labels] < _DOUBTFUL_LENGTH**2 * degrees
    doubtful = ((distances > _DOUBTFUL_DISTANCE) | is_short) & core.placed
    n_doubtful = int(space.total(doubtful.sum()))
    if n_doubtful > _MOST_DOUBTFUL * core.n_vertices:
        return None
    if not n_doubtful:
        return labels
    progress("Refining the clusters")
    mixture = fitted_around(core, labels, k, doubtful, rng)
    for _ in range(_BATCHES):
        move(mixture, k, rng)
    return with_moves(mixture, labels) if mixture.sizes.all() else None


def _noise_strength(core: Core) -> float:
    """The greatest strength in a random hypergraph with the core's mean edge size and degree.

    This is the edge of the spectrum of a random biregular bipartite graph.
    """
    expansion, edges = core.expansion, core.source.edges
    weights = expansion.incidence.weights
    # The degrees are in units of the heaviest edge.
    total = edges.total((weights / maximum(edges, weights)).sum())
    a = min(float(total / core.space.total(expansion.degrees.sum())), 1)
    b = min(a * core.n_vertices / int(edges.total(edges.xp.count_nonzero(weights))), 1)
    return float(np.sqrt(a * (1 - b)) + np.sqrt(b * (1 - a))) ** 2
