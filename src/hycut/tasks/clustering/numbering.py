"""Giving clusters their numbers."""

import numpy as np

from hycut.base.arrays import Array
from hycut.base.backends.seam import Space, Vector


def by_size(space: Space, labels: Vector, k: int) -> Vector:
    """Renumber clusters from the largest down, and equal ones in order of their first vertex."""
    xp = space.xp
    firsts = xp.full(k + 1, space.size, np.int32)
    xp.minimum.at(
        firsts, labels + 1, xp.arange(space.owned.start, space.owned.stop, dtype=np.int32)
    )
    numbers = np.full(k + 1, -1, np.int32)
    order = np.lexsort((-space.largest(-firsts)[1:], -cluster_sizes(space, labels, k)))
    numbers[order + 1] = np.arange(k)
    return xp.asarray(numbers)[labels + 1]


def cluster_sizes(space: Space, labels: Vector, k: int) -> Array:
    return space.totals_by(labels + 1, space.xp.ones(len(labels)), k + 1)[1:].astype(np.int64)


def numbered_like(labels: Array, k: int, old: Array) -> Array:
    """Renumber clusters so that as many vertices as possible keep their old number."""
    from scipy import sparse
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    both = (labels >= 0) & (old >= 0) & (old < k)
    overlap = sparse.csr_array((np.ones(both.sum()), (labels[both], old[both])), shape=(k, k))
    # Each cluster has a spare number too, which is worth less than any vertex.
    choices = sparse.hstack([overlap, sparse.eye_array(k) / (k + 1)], format="csr")
    numbers = min_weight_full_bipartite_matching(choices, maximize=True)[1]
    numbers[numbers >= k] = np.setdiff1d(np.arange(k), numbers)
    return np.append(numbers, -1).astype(np.int32)[labels]
