"""Groups that the members' rough eigenvectors propose, where moves and merges see too little."""

import numpy as np

from hycut.base.arrays import Array
from hycut.base.backends.cpu.matrix import CpuMatrix
from hycut.base.backends.cpu.space import CpuSpace
from hycut.base.backends.seam import Recurrence, Space
from hycut.base.rows import Rows
from hycut.linalg.eigen.driver import Search
from hycut.linalg.kmeans import kmeans
from hycut.linalg.operator import Factor, Operator
from hycut.models.mixture.observed import Observed

# A panel of 16 vectors gives this many, since the solver needs three to spare.
MOST_VECTORS = 13

# A vector's error is about its residual over the gap to the unwanted spectrum (Davis and Kahan).
# Where there is no gap, only the broad shape matters, and the spread of the values sets the scale.
SHARE_OF_GAP, SHARE_OF_SPREAD = 0.15, 0.03

# The groups are refined afterwards, so the solver stops after so many steps in any case.
_MAX_STEPS = 5

# A muted vertex's degree is taken to be this many times as large.
_MUTING = 10

# Refinement follows, so k-means may stop early.
RESTARTS, KMEANS_TOL = 3, 1e-2

# A gap is clear if it is this many times any other, the one after the first eigenvalue aside.
_CLEAR_GAP = 2.0


def clear_gap(values: Array) -> int:
    """The number of eigenvalues, above 1, that lie before a gap far wider than the others; or 0."""
    gaps = np.diff(values)[1:]
    if len(gaps) < 2:
        return 0
    runner_up, widest = gaps.argsort()[-2:]
    is_clear = gaps[widest] > _CLEAR_GAP * gaps[runner_up] and widest < len(gaps) - 1
    return int(widest) + 2 if is_clear else 0


class Embedding:
    """The lowest eigenvectors of Zhou's Laplacian, once the mean degree is added to every degree.

    That keeps sparse whiskers from taking them all. Dense ones must be known, and are `muted`.
    """

    def __init__(self, observed: Observed, muted: Array, rng: np.random.Generator) -> None:
        self.rng, self.space = rng, observed.space.on_host(len(observed.movable))
        self._weights = self.space.local(np.where(muted, 1e-6, 1).astype(np.float32))
        by_member, degrees = observed.by_member, observed.degrees.astype(float)
        if len(observed.movable) < observed.size:
            by_member = by_member.take(observed.movable)
        pair_weights = observed.weights * (observed.by_edge.sizes > 1)
        pair_weights = pair_weights / observed.by_edge.sums().clip(1e-9)
        ones = np.ones(by_member.n_rows)
        factors = (
            Factor(_FromAllMembers(observed.by_edge, self.space), pair_weights),
            Factor(CpuMatrix(by_member, self.space), ones),
        )
        mass = self.space.local((degrees + (degrees.mean() or 1)) * np.where(muted, _MUTING, 1))

        def tolerance(values: Array) -> Array:
            return np.full(MOST_VECTORS, SHARE_OF_SPREAD * (values[-1] - values[1]))

        search = Search(self.rng, max_steps=_MAX_STEPS, rough=True)
        found = search.lowest(Operator(factors, mass, ones, 1.0), MOST_VECTORS, tolerance)
        self._found = found._replace(vectors=found.vectors.astype(np.float32, copy=False))

    @property
    def clear_k(self) -> int:
        """The number of clusters before a clear gap, or 0."""
        return clear_gap(self._found.values[: MOST_VECTORS + 2])

    def groups(self, k: int) -> Array:
        """k-means on the unit rows of the first `k` eigenvectors, each scaled by its strength."""
        space, strengths = self.space, (1 - self._found.values).clip(1e-9)
        points = space.combine(self._found.vectors, np.diag(strengths / strengths[0])[:, :k])
        space.unit_rows(points)
        return space.whole(
            kmeans(space, points, self._weights, k, RESTARTS, self.rng, KMEANS_TOL).labels
        )


class _FromAllMembers(CpuMatrix):
    """This process's edges, which also list members that other processes own."""

    def __init__(self, by_edge: Rows, members: Space) -> None:
        super().__init__(by_edge, CpuSpace(by_edge.n_rows))
        self._members = members

    def gather(
        self, panel: Array, scale: Array, out: Array, then: Recurrence | None = None
    ) -> None:
        super().gather(self._members.whole(panel), scale, out, then)
