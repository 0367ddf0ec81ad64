"""A diffusion from seeds that looks only at the edges it reaches.

Mass is poured on some sources. A vertex holds as much as its degree before it overflows, and the
overflow spreads at the least quadratic cost (Fountoulakis, Li and Yang 2021). This is PageRank's
problem with ``a = (mass - d) / m`` and ``x >= 0``. The vertices with ``x > 0`` have less volume
than there is mass, and no edge without one of them carries anything.
"""

import numpy as np

from hycut.base.arrays import Array, frozen
from hycut.base.backends.seam import Incident
from hycut.base.costs import BoundCost
from hycut.base.costs.bound import CARDINALITY, TABLE
from hycut.base.rows import Rows
from hycut.models.cuts.sweeps import cut_steps
from hycut.models.mixture.distinct import distinct_edges
from hycut.models.submodular.diffusion.parts import part_of
from hycut.models.submodular.diffusion.quadratic import Flows, solve_quadratic

# m / d, as in PageRank with a restart probability of 1/6.
_LEAK = 0.2

# The levels only rank vertices for a sweep, whose cuts are exact, so they may be rough. A small
# region can afford better, and needs it: there one misplaced vertex spoils a sweep.
_TOL, _ROUGH_PINS = 1e-2, 100_000
_ROUNDS_PER_GROWTH, _MAX_GROWTHS = 3, 30
_UNOPENED_SHARE = 0.05

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Region:
    """The part of a hypergraph that has been looked at. No method's time depends on the rest.

    Methods number a vertex by its place in `vertices`, which begins with the seeds and only grows.
    A vertex is *open* once all its edges are in `bound`.

    Attributes
    ----------
    vertices : array of positions in the whole hypergraph
    bound : BoundCost
        The edges of the open vertices, with repeats merged, and with the degrees of the whole.
    """

    def __init__(self, whole: BoundCost, by_vertex: Rows, seeds: Array) -> None:
        """`seeds` are distinct, and have positive degrees."""
        self._whole, self._by_vertex = whole, by_vertex
        self.vertices, self._is_open = seeds.astype(np.int64), np.zeros(len(seeds), bool)
        self._edges, self._pins = np.empty(0, np.int64), np.empty(0, np.uint32)
        self._seen, self._weights = np.empty(0, np.int64), np.empty(0)
        self._flows = Flows(np.empty(0), np.empty(0))
        self._open(np.arange(len(seeds)))

    def pour(self, sources: Array, depth: float) -> Array:
        """Each vertex's level after each of `sources` is given `depth` times its degree."""
        for _ in range(_MAX_GROWTHS):
            degrees = self.bound.degrees
            a = np.full(len(degrees), -1 / _LEAK)
            a[sources] += depth / _LEAK
            tol = _TOL * min(len(self._pins) / _ROUGH_PINS, 1) ** 2
            found = solve_quadratic(
                self.bound,
                a,
                _LEAK * degrees,
                tol,
                self._flows,
                floor=0.0,
                max_steps=_ROUNDS_PER_GROWTH,
            )
            wet = np.flatnonzero((found.x > 0) & (degrees > 0))
            unopened = wet[~self._is_open[wet]]
            if found.converged and degrees[unopened].sum() <= _UNOPENED_SHARE * degrees[wet].sum():
                break
            self._open(unopened)
        return _padded(found.x, len(self.vertices)) * (self.bound.degrees > 0)

    def attachment(self, members: Array) -> Array:
        """For each vertex, the share of its neighbours that are among the open `members`."""
        inside = np.zeros(len(self.vertices))
        inside[members] = 1
        return self.around(inside)

    def around(self, values: Array) -> Array:
        """For each vertex, the mean of `values` over the neighbours that have been seen."""
        bound = self.bound
        rows = Rows(bound.offsets, bound.pins, len(values))
        others = np.repeat(rows.dot(values), rows.sizes) - values[bound.pins]
        others *= np.repeat(bound.theta / (rows.sizes - 1), rows.sizes)
        totals = np.bincount(bound.pins, others, len(values))
        return np.divide(totals, bound.degrees, out=np.zeros(len(values)), where=bound.degrees > 0)

    def prefix_cuts(self, order: Array) -> Array:
        """The cut, in the whole hypergraph, of each prefix of `order`."""
        self._open(order[~self._is_open[order]])
        rest = np.ones(len(self.vertices), bool)
        rest[order] = False
        steps = cut_steps(self.bound, np.append(order, np.flatnonzero(rest)))[: len(order)]
        cuts = steps.cumsum()
        cuts[cuts <= 1e-13 * np.abs(steps).cumsum()] = 0
        return cuts

    def deviations(self, order: Array) -> Array:
        """How far each open prefix's volume would vary if its edges' weights were drawn again."""
        bound, count = self.bound, len(self.vertices)
        if (bound.weights == bound.weights[0]).all():
            return np.zeros(len(order))
        sizes, unit = np.diff(bound.offsets), bound.theta.max()
        weights, theta = bound.weights.repeat(sizes), bound.theta.repeat(sizes)
        n_edges = np.bincount(bound.pins, minlength=count)
        means = np.bincount(bound.pins, weights, count) / n_edges.clip(1)
        excess = theta / weights * ((weights - means[bound.pins]) / unit)
        return unit * np.sqrt(np.bincount(bound.pins, excess**2, count)[order].cumsum())

    def _open(self, fresh: Array) -> None:
        if not len(fresh):
            return
        self._is_open[fresh] = True
        edges = self._by_vertex.indices[self._by_vertex.entries_of(self.vertices[fresh])[1]]
        new = _extended(self._seen, edges[self._whole.theta[edges] > 0])[0][len(self._seen) :]
        # All copies of an edge arrive together. Old edges keep their places, and so their flows.
        kept, totals = _merged(part_of(self._whole, new).bound)
        self._seen, self._edges = np.append(self._seen, new), np.append(self._edges, new[kept])
        self._weights = np.append(self._weights, totals)
        part = part_of(self._whole, self._edges).bound
        theta = part.theta / part.weights * self._weights
        part = part._replace(weights=frozen(self._weights), theta=frozen(theta))
        self.vertices, pins = _extended(self.vertices, part.pins[len(self._pins) :])
        self._pins = np.append(self._pins, pins)
        self._is_open = _padded(self._is_open, len(self.vertices))
        y, phi = self._flows
        self._flows = Flows(_padded(y, len(self._pins)), _padded(phi, len(self._edges)))
        degrees = self._whole.degrees[self.vertices]
        self.bound = part._replace(pins=frozen(self._pins), degrees=frozen(degrees))


def _merged(bound: BoundCost) -> tuple[Array, Array]:
    """One of each set of edges that differ only in weight, in a fixed order, and their totals."""
    marks = _marks(bound) if bound.kinds.any() else None
    edges = Rows(bound.offsets, bound.pins, len(bound.degrees), marks)
    distinct = distinct_edges(Incident(edges, bound.weights, bound.weights))
    return distinct.rows, distinct.weights


def _marks(bound: BoundCost) -> Array:
    """For each pin, a hash of all that its part in the cost depends on."""
    kinds, owners = bound.kinds, np.arange(len(bound.kinds)).repeat(np.diff(bound.offsets))
    is_positional = kinds >= TABLE
    starts = bound.starts * (is_positional | (kinds == CARDINALITY))
    units = np.log2(bound.theta / bound.weights).round(9) + 0.0  # the sum turns -0 into 0
    places = (np.arange(len(owners)) - bound.offsets[owners]) * is_positional[owners]
    traits = (
        kinds[owners],
        starts[owners],
        units[owners],
        places,
        bound.directions,
        bound.pin_weights,
    )
    marks = np.zeros(len(owners), np.uint64)
    for trait in filter(len, traits):
        marks = (marks ^ marks >> 29) * _MIXER + trait.astype(float).view(np.uint64)
    return marks.view(float)


def _extended(known: Array, items: Array) -> tuple[Array, Array]:
    """The distinct `known`, then the new ones among `items`; and each item's place in that."""
    distinct, codes = np.unique(np.append(known, items), return_inverse=True)
    places = np.full(len(distinct), -1)
    places[codes[: len(known)]] = np.arange(len(known))
    new = np.flatnonzero(places < 0)
    places[new] = np.arange(len(known), len(distinct))
    return np.append(known, distinct[new]), places[codes[len(known) :]].astype(np.uint32)


def _padded(array: Array, length: int) -> Array:
    return np.append(array, np.zeros(length - len(array), array.dtype))
