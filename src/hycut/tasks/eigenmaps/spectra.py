"""The low eigenvectors of a core, computed only as far and as well as is needed."""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.backends.seam import Block, Vector
from hycut.base.errors import HycutWarning
from hycut.linalg.eigen.driver import Search
from hycut.linalg.footprint import reserve_for_search
from hycut.linalg.operator import Operator
from hycut.models.mixture.embedding import MOST_VECTORS, SHARE_OF_GAP, SHARE_OF_SPREAD, clear_gap
from hycut.tasks.clustering.core import Core

# Regularised eigenvectors are sought more roughly than plain ones.
_SHARE_OF_REGULARIZED_SPREAD = 0.1
_LEAST_RESIDUAL, _LEAST_REGULARIZED_RESIDUAL = 2e-7, 1e-3

# Below this eigenvalue, as in a chain or a mesh, the cuts are all but free. They need no gap, and
# any smooth vector will do.
_NEARLY_CUT, _SHARE_OF_SMOOTH_SPREAD = 1e-3, 0.3

# An eigenvector on so few vertices shows a dangling set and not a cluster.
_HANDFUL = 16

# A vertex dangles if the eigenvectors crowd onto it this many times more than its degree warrants.
_CROWDING = 10
_CROWDED_SHARE, _HOPELESS_SHARE = 0.25, 0.5
_MAX_LIFTS = 3


class Basis(NamedTuple):
    """Ascending eigenvalues, zeros included, and float32 eigenvectors.

    The first `n_exact` are converged. The rest are the solver's spare pairs, whose values are upper
    bounds. The null vectors are kept apart, since most uses rescale the block anyway.
    """

    values: Array
    null: Block
    vectors: Block
    n_exact: int


class Spectra:
    """A core's plain and regularised eigenvectors. Each grows on demand, from what it has."""

    def __init__(self, core: Core, rng: np.random.Generator) -> None:
        self.core, self.search = core, Search(rng, rough=True)
        self._plain: Basis | None = None
        self._regularized: Basis | None = None
        self._operator = core.expansion.operator(core.components)

    def plain(self, count: int) -> Basis:
        """At least `count` eigenvectors of Zhou's Laplacian, or all there are."""
        if self._plain is None or self._plain.n_exact < min(count, self.core.n_vertices):
            self._plain = self._solve(self._operator, count, self._plain, may_give_up=True)
        return self._plain

    def regularized(self, count: int) -> Basis:
        """The same with dangling sets lifted off the bottom of the spectrum."""
        basis = self._regularized
        if basis is None:
            self._lifted, basis = self._lift(min(count, MOST_VECTORS))
        if basis.n_exact < min(count, self.core.n_vertices):
            basis = self._solve(self._lifted, count, basis)
        self._regularized = basis
        return basis

    def polished(self, count: int, care: float) -> tuple[Basis, bool]:
        """`plain` or, if that is crowded, `regularized`, `care` times as exactly; and which."""
        if crowded := self.is_crowded(count):
            basis, operator = self.regularized(MOST_VECTORS), self._lifted
        else:
            basis, operator = self.plain(count), self._operator
        return self._solve(operator, count, basis, care=care), crowded

    def _is_on_handful(self, vector: Vector) -> bool:
        # A unit vector spread over s vertices has fourth powers that add up to about 1 / s.
        squares = vector**2
        return bool(self.core.space.total((squares * squares).sum()) >= 2 / _HANDFUL)

    def is_crowded(self, count: int) -> bool:
        """Whether the plain eigenvectors sit mostly on dangling sets."""
        return (
            self._dangling(self.plain(count).vectors, self.core.expansion.degrees)[1]
            > _CROWDED_SHARE
        )

    def _lift(self, count: int) -> tuple[Operator, Basis]:
        """Add to the degrees until the eigenvectors spread out, or `count` of them stand apart.

        The mean degree, added to all, lifts sparse dangling sets. Dense ones show themselves by
        attracting eigenvectors, and are given more.
        """
        expansion, space = self.core.expansion, self.core.space
        degrees = expansion.degrees
        mean = float(space.total(degrees.sum())) / self.core.n_vertices
        extra = space.xp.full_like(degrees, mean)
        dangling = self._dangling(self.plain(2).vectors, degrees)[0]
        for remaining in range(_MAX_LIFTS)[::-1]:
            extra = extra + 2 * dangling * (degrees + extra)
            operator = expansion.regularized(extra)
            basis = self._solve(operator, MOST_VECTORS, may_give_up=remaining > 0)
            if clear_gap(basis.values) == count:
                # Small clusters attract eigenvectors too, and must not be lifted away.
                vectors = (basis.vectors[:, index] for index in range(count))
                if not any(map(self._is_on_handful, vectors)):
                    break
            dangling, share = self._dangling(basis.vectors, operator.mass)
            if share <= _CROWDED_SHARE:
                break
        return operator, basis

    def _dangling(self, vectors: Block, mass: Vector) -> tuple[Vector, float]:
        """The vertices that the first eigenvectors crowd onto, and the share that they hold."""
        space, vectors = self.core.space, vectors[:, :MOST_VECTORS]
        shares = space.xp.einsum("ij,ij->i", vectors, vectors) / max(vectors.shape[1], 1)
        dangling = shares * float(space.total(mass.sum())) > _CROWDING * mass
        return dangling, float(space.total((shares * dangling).sum()))

    def _solve(
        self,
        operator: Operator,
        count: int,
        start: Basis | None = None,
        care: float = 1,
        may_give_up: bool = False,
    ) -> Basis:
        count = min(count, self.core.n_vertices)
        wanted = max(count - operator.nullity, 1)

        def tolerance(values: Array) -> Array:
            gap, spread = values[wanted] - values[wanted - 1], values[-1] - values[0]
            share, least = SHARE_OF_SPREAD, _LEAST_RESIDUAL
            if not operator.nullity:
                share, least = _SHARE_OF_REGULARIZED_SPREAD, _LEAST_REGULARIZED_RESIDUAL / care
            elif values[-1] < _NEARLY_CUT and care == 1:
                share = _SHARE_OF_SMOOTH_SPREAD
            return np.full(wanted, max(max(SHARE_OF_GAP * gap, share * spread) / care, least))

        def is_futile(vectors: Block) -> bool:
            return self._dangling(vectors[:, :wanted], operator.mass)[1] > _HOPELESS_SHARE

        # Eigenvectors that sit on dangling sets serve only to show those, which rough ones do.
        hasty = may_give_up and wanted <= MOST_VECTORS
        search = replace(self.search, is_futile=is_futile if hasty else None)
        reserve_for_search(operator, wanted)
        found = search.lowest(operator, wanted, tolerance, start and start.vectors)
        if not found.converged:
            warnings.warn(
                f"The eigenvectors stopped at a residual of {found.residuals[:wanted].max():.0e}, "
                "so the clusters may be rough.",
                HycutWarning,
                stacklevel=2,
            )
        values = np.append(np.zeros(operator.nullity), found.values.clip(0, 1))
        null = operator.null_block(operator.nullity, np.float32)
        vectors = found.vectors.astype(np.float32, copy=False)
        return Basis(values[: self.core.n_vertices], null, vectors, count)
