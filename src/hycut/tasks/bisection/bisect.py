"""`bisect` and its result."""

from dataclasses import dataclass

import numpy as np

from hycut.base.arrays import Array, Rng, generator
from hycut.base.costs import BoundCost, CostLike, require_submodular
from hycut.base.errors import whole_number
from hycut.base.hypergraph import Hypergraph
from hycut.models.cuts.splits import BoundedCut, check_splittable, lighter_side
from hycut.models.cuts.sweeps import measured
from hycut.models.multilevel.jobs import Jobs
from hycut.models.multilevel.levels import finest, spread
from hycut.tasks.bisection.exact import exact_split
from hycut.tasks.bisection.relaxation import Relaxation
from hycut.tasks.bisection.search import Search


@dataclass(frozen=True, eq=False, repr=False)
class Bisection(BoundedCut):
    """The side of less volume, as a `Cut`, with a bound on how good any split can be.

    Attributes
    ----------
    lower_bound : float
        No split that `min_size` allows has a smaller conductance.
    """

    lower_bound: float

    @property
    def optimal(self) -> bool:
        """Whether the bound proves that no split is better."""
        return self.lower_bound >= self.conductance


def bisect(
    hypergraph: Hypergraph, cost: CostLike = "all-or-nothing", *, min_size: int = 1, rng: Rng = None
) -> Bisection:
    """Split the vertices in two, with the least conductance that can be found.

    Conductance is ``cut(S) / min(vol(S), vol(V - S))``, on the true cost. The starts are the
    projected eigenvector, multilevel splits and a side grown by whole edges. The best are improved
    by the inverse power method for p = 1 (Li and Milenkovic 2018), by moving single vertices, by
    growing each side again and by maximum flow. It is exact up to about 20 vertices, often to 40.

    Vertices of degree 0 are set aside: they are never members and count for neither side.
    A disconnected hypergraph is split between its components.

    Parameters
    ----------
    hypergraph : Hypergraph
    cost : name or object from `hycut.costs`
        It must be symmetric, submodular and complete.
    min_size : int
        The least number of vertices on each side.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    Bisection

    Examples
    --------
    >>> hg = Hypergraph([[0, 1, 2, 3], [0, 1, 2], [2, 3, 4, 5], [4, 5, 6], [5, 6]])
    >>> bisect(hg)
    Bisection(3 of 7 vertices, cut=1, conductance=0.142857, lower_bound=0.142857)
    >>> bisect(hg, "star").members.tolist()
    [0, 1, 2]
    """
    bound = require_submodular(hypergraph, cost, "bisect", symmetric=True)
    min_size, jobs = whole_number("min_size", min_size), Jobs(generator(rng))
    check_splittable(bound.degrees, min_size)
    return jobs.aside(lambda: _bisected(hypergraph, cost, bound, min_size, jobs))


def _bisected(
    hypergraph: Hypergraph, cost: CostLike, bound: BoundCost, min_size: int, jobs: Jobs
) -> Bisection:
    live = bound.degrees > 0

    def result(mask: Array, lower_bound: float) -> Bisection:
        cut = measured(hypergraph, bound, lighter_side(bound.degrees, mask, mask * 1.0)[0])
        return Bisection(**vars(cut), lower_bound=min(lower_bound, cut.conductance))

    if (whole := _whole_components(hypergraph.components, live, min_size)) is not None:
        return result(whole, 0.0)
    level = finest(bound)
    if (sides := exact_split(level, bound, min_size)) is not None:
        return result(spread(sides, bound), np.inf)
    jobs.checkpoint()
    relaxation = Relaxation(hypergraph, cost, bound)
    # Splits that cost nothing can part what the edges join.
    whole = _whole_components(relaxation.components, live, min_size)
    if whole is not None and (apart := result(whole, 0.0)).cut == 0:
        return apart
    sides = Search(level, bound, min_size, jobs).best(relaxation)
    return result(spread(sides, bound), relaxation.lower_bound)


def _whole_components(components: Array, live: Array, min_size: int) -> Array | None:
    """The fewest large components that make a side, if the others make one too."""
    sizes = np.bincount(components[live])
    order = np.argsort(-sizes, kind="stable")
    taken = order[: np.cumsum(sizes[order]).searchsorted(min_size) + 1]
    if sizes.sum() - sizes[taken].sum() < min_size:
        return None
    return live & np.isin(components, taken)
