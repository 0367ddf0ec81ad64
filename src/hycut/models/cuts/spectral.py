"""A two-way split by projection, with a lower bound on the best conductance."""

import warnings
from dataclasses import dataclass

import numpy as np

from hycut.base.arrays import Array, Rng, frozen, generator
from hycut.base.costs import CostLike
from hycut.base.errors import HycutWarning, choose, whole_number
from hycut.base.hypergraph import Hypergraph
from hycut.models.cuts.fiedler import Budget, Fiedler, fiedler
from hycut.models.cuts.measures import Volumes, priced
from hycut.models.cuts.splits import BoundedCut, check_splittable, lighter_side
from hycut.models.cuts.sweeps import OBJECTIVES, Cut, best_prefix, measured, required
from hycut.models.projection import Projection, project

# Circuits and shopping baskets take about 60 products, and a mesh of 300 by 300 takes 280.
_BUDGET = Budget(n_products=800, n_pins=100_000_000)


@dataclass(frozen=True, eq=False, repr=False)
class SpectralCut(BoundedCut):
    """The side of less volume, as a `Cut`, with its evidence.

    Attributes
    ----------
    lower_bound : float or None
        No set has a smaller conductance. None unless the projection is certified.
    vector : array aligned with ``hypergraph.vertices``
        What was swept: highest on the members, and 0 at vertices of degree 0.
    eigenvalue, residual : float
        The projected graph's second eigenvalue, and its eigenvector's residual.
    projection : Projection
    """

    vector: Array
    eigenvalue: float
    residual: float
    projection: Projection


def spectral_cut(
    hypergraph: Hypergraph,
    cost: CostLike = "all-or-nothing",
    *,
    method: str = "auto",
    objective: str = "conductance",
    min_size: int = 1,
    volumes: Volumes = "default",
    rng: Rng = None,
) -> SpectralCut:
    """Split in two: project onto cliques, then sweep the second eigenvector by the true cost.

    With lambda the eigenvalue, beta the distortion and psi the least conductance of any set, a
    certified projection has ``lambda / (2 beta) <= psi <= conductance <= 2 beta sqrt(psi)``
    (Li and Milenkovic 2017; the last for the default `objective` and `min_size`).

    Vertices of degree 0 are set aside. A disconnected hypergraph is split between components.
    The eigensolver has a budget. If that runs out, as on a chain of 100,000 vertices, the vector
    is swept as it stands, the bound is 0, and there is a warning.

    Parameters
    ----------
    hypergraph : Hypergraph
    cost : name or object from `hycut.costs`
        Any symmetric cost. Splits that a partial cost leaves out are priced as in `hycut.cut`.
    method : str
        See `project`.
    objective, min_size, volumes
        See `sweep`.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    SpectralCut

    Examples
    --------
    >>> hg = Hypergraph([[0, 1, 2, 3], [0, 1, 2], [2, 3, 4, 5], [4, 5, 6], [5, 6]])
    >>> split = spectral_cut(hg)
    >>> split.members.tolist(), round(split.conductance, 4), round(split.lower_bound, 4)
    ([4, 5, 6], 0.1429, 0.0995)
    """
    choose("objective", objective, OBJECTIVES)
    min_size, rng = whole_number("min_size", min_size), generator(rng)
    found, pair = spectral_split(hypergraph, cost, method, volumes, objective, min_size, rng=rng)
    if not pair.converged:
        warnings.warn(
            "The eigenvector did not converge within its budget, so the split may be rough and "
            "has no lower bound above 0. For long, thin hypergraphs, use bisect.",
            HycutWarning,
            stacklevel=2,
        )
    return found


def spectral_split(
    hypergraph: Hypergraph,
    cost: CostLike,
    method: str = "auto",
    volumes: Volumes = "default",
    objective: str = "conductance",
    min_size: int = 1,
    *,
    rng: np.random.Generator,
) -> tuple[SpectralCut, Fiedler]:
    """`spectral_cut` on checked options, and the eigenpair, which may not have converged."""
    projection = project(hypergraph, cost, method, volumes=volumes)
    bound, degrees = priced(hypergraph, cost), projection.degrees
    check_splittable(degrees, min_size)

    components = projection.hypergraph.components
    places = np.argsort(np.argsort(-np.bincount(components, degrees), kind="stable"))[components]
    core, pair = places == 0, Fiedler(-places.astype(float), 0.0, 0.0, converged=True)

    def measure(mask: Array) -> Cut:
        return measured(hypergraph, bound, mask, degrees)

    def split(vector: Array) -> tuple[Array, Array]:
        best = best_prefix(bound, vector, objective, min_size, degrees)
        return lighter_side(degrees, required(best, degrees, min_size).mask(), vector)

    if connected := core[degrees > 0].all():
        pair = fiedler(projection, core, _BUDGET, rng)
    mask, vector = split(pair.vector)
    if not connected and np.count_nonzero(core) > 1 and measure(mask).cut > 0:
        # The components do not make up two sides, so the largest must be cut as well.
        inner = fiedler(projection, core, _BUDGET, rng).vector
        splits = [split(np.where(core, x, x.min() - places)) for x in (inner, -inner)]
        score = objective.replace("-", "_")
        mask, vector = min([*splits, (mask, vector)], key=lambda s: getattr(measure(s[0]), score))

    found = SpectralCut(
        **vars(measure(mask)),
        lower_bound=pair.lower_bound(projection) if projection.certified else None,
        vector=frozen(vector),
        eigenvalue=pair.value,
        residual=pair.residual,
        projection=projection,
    )
    return found, pair
