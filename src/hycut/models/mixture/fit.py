"""Fitting the model to one labelling, and asking it about vertices."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array, aligned_empty
from hycut.base.jit import lean_kernel
from hycut.base.rows import Rows
from hycut.base.simd import LANES
from hycut.base.threads import parallel
from hycut.models.mixture.observed import N_CLASSES, Observed
from hycut.models.mixture.scores import Clusters, Vertices, find_rivals
from hycut.models.mixture.tally import CELL, MOST_LISTED, PIN_WORK, Tally, fill_table
from hycut.models.mixture.urns import Urns

# From uniform priors, expectation-maximisation takes so many steps for each one asked.
_FIRST_STEPS = 2

# However uncertain the labels are, at least this share of their cost is paid.
_LEAST_PAID = 0.5

# A label that leads by so many nats is as good as certain.
_CERTAIN = 8

# Where edges are large and clusters few, a dense table of the cells is quicker to add up. It gives
# the same sums, and is used if it has at most so many columns, and so many entries for each pin.
_TABLE_WIDTH, _TABLE_PER_PIN = 128, 3
_NO_TABLE = np.empty((0, 2, 0), np.float32)

_UNIFORM = np.full((N_CLASSES, LANES), 1 / LANES, np.float32)

# Those of each relation, or the same for all, or None for uniform ones.
Priors = tuple[Array, ...] | Array | None


class Level(NamedTuple):
    """Labels from 0 to ``k - 1`` for the members, and how the model rates them.

    `gain` is the edges' log-likelihood ratio against a single cluster, and `cost` the description
    length of the labels that are not in doubt. `entropy` is that of the clusters' volumes, and
    `priors` has those of `Urns` for each relation.
    """

    labels: Array
    k: int
    gain: float
    cost: float
    entropy: float
    priors: tuple[Array, ...]

    @property
    def saving(self) -> float:
        """The objective: how much shorter the edges' description becomes. Noise saves nothing."""
        return self.gain - self.cost


class Verdict(NamedTuple):
    """For each vertex, the best other cluster, and the log odds of its own against that."""

    rivals: Array
    margins: Array


def log_factorial(n: Any) -> Any:
    """By Stirling's series, to 1e-5. SciPy's would take longer to import than most runs do."""
    z = n + 3.0
    series = (
        (z - 0.5) * np.log(z) - z + 0.5 * math.log(2 * math.pi) + (1 - 1 / (30 * z * z)) / 12 / z
    )
    return series - np.log((z - 1) * (z - 2))


def partition_cost(sizes: Array) -> float:
    """The nats that state the clusters' sizes and then their members, but not their numbers."""
    n, k = float(sizes.sum()), len(sizes)
    members = math.lgamma(n + 1) - float(log_factorial(sizes).sum()) - math.lgamma(k + 1)
    return members + math.lgamma(n) - math.lgamma(k) - math.lgamma(max(n - k, 0) + 1)


def leaning_priors(lean: float) -> Array:
    """Priors in which pairs are loose and larger edges tight; the reverse if `lean` is negative."""
    tilts = lean * np.where(np.arange(N_CLASSES) > 0, 1, -1)
    priors = np.exp(np.outer(tilts, np.linspace(1, -1, LANES)))
    return (priors / priors.sum(axis=1, keepdims=True)).astype(np.float32)


class Mixture:
    """The model on some observed edges. `fit` points it at a labelling, reusing its memory.

    Attributes
    ----------
    labels, k, gain, priors
        The labelling last counted, as in `Level`.
    sizes, regions : arrays, shape (k,)
    relations : list of Urns
    volumes, copies : arrays, shape (k,)
        The sums over the relations of the degrees, and of the pins that were drawn as copies.
    level, verdict
        The same labelling rated, and the verdict on its members, if it was counted by `fit`.
    paid : float
        The share of the labels' cost that was last paid. It weighs the sizes in the next verdict.
    """

    level: Level
    verdict: Verdict

    def __init__(self, observed: Observed) -> None:
        self.observed, self.space, by_edge = observed, observed.space, observed.by_edge
        self.paid = 1.0
        n_edges, n_pins = by_edge.n_rows, len(by_edge.indices)
        self.tally = Tally(
            np.zeros(n_edges, np.uint32),
            aligned_empty((n_pins + 1,), CELL),
            np.empty(n_pins, np.float32),
            np.zeros(n_edges, np.float32),
            np.zeros(observed.size, np.int64),
            _NO_TABLE,
            MOST_LISTED,
        )
        # Each step of a relation's fit starts its sums afresh, so it cannot share them.
        self.relations = [
            Urns(observed, index, self.tally._replace(unlisted=np.zeros(observed.size, np.int64)))
            for index in range(len(observed.bounds) - 1)
        ]

    def fit(self, labels: Array, priors: Priors = None, steps: int = 1) -> Level:
        """Count the int32 labels as in `count`, judge every member, and rate the result."""
        self.count(labels, priors, steps * (_FIRST_STEPS if priors is None else 1))
        cost = partition_cost(self.sizes)
        can_pay = self.gain > self.paid * cost or self.observed.n_anchored
        # At their full cost, labels that cannot pay would all drain into the largest cluster.
        self.verdict = self.judge(self.paid if can_pay else _LEAST_PAID)
        # Where either of two labels would do, the choice between them need not be stated.
        margins = self.verdict.margins
        refund = float(np.log1p(np.exp(-np.abs(margins[margins < _CERTAIN]))).sum(dtype=np.float64))
        self.paid = max(1 - refund / max(cost, 1e-9), _LEAST_PAID)
        shares = self.volumes / self.volumes.sum()
        gain = self.gain if self.k > 1 else 0.0
        rating = gain, self.paid * cost * (self.k > 1), -float(shares @ np.log(shares))
        self.level = Level(labels, self.k, *rating, self.priors)
        return self.level

    def return_to(self, level: Level) -> None:
        """Fit an earlier level again, unless it is the last."""
        if level.labels is not self.labels:
            self.fit(level.labels, level.priors)

    def count(self, labels: Array, priors: Priors, steps: int, k: int = 0) -> None:
        """Tally the edges, in so many `steps` of expectation-maximisation from `priors`.

        There are `k` clusters, if that is more than the labels show.
        """
        observed, self.labels, self.k = self.observed, labels, max(k, int(labels.max()) + 1)
        self.sizes, self.regions = np.zeros(self.k), np.zeros(self.k, np.int32)
        _add_up(labels, observed.masses, observed.regions, self.sizes, self.regions)
        relations, priors = self.relations, _UNIFORM if priors is None else priors
        starts = priors if isinstance(priors, tuple) else [priors] * len(relations)
        for urns, start in zip(relations, starts, strict=True):
            urns.count(labels, self.k, start, steps)
        self.priors = tuple(urns.priors for urns in relations)
        self.gain = sum(urns.gain for urns in relations)
        self.volumes = reduce(np.add, (urns.volumes for urns in relations))
        self.copies = reduce(np.add, (urns.copies[0] for urns in relations))
        unlisted = reduce(np.add, (urns.tally.unlisted for urns in relations))
        self.tally = relations[0].tally._replace(unlisted=unlisted)

    def purities(self) -> Array:
        """Each cluster's copies, as a share of what it would have if no edge left it."""
        observed = self.observed
        repeats = observed.counted * (1 - 1 / observed.by_edge.sums().clip(1))
        possible = self.space.total(
            np.bincount(self.labels, observed.by_member.dot(repeats), self.k)
        )
        return self.copies / possible.clip(1e-9)

    def clusters(self, size_weight: float) -> Clusters:
        log_sizes = size_weight * np.log(np.maximum(self.sizes, 0.5) / self.sizes.sum())
        crowding = np.empty((self.k, len(self.relations)), np.float32)
        for column, urns in zip(crowding.T, self.relations, strict=True):
            column[:] = urns.copies[0] / urns.volumes
        return Clusters(log_sizes.astype(np.float32), crowding, self.regions)

    def judge(self, size_weight: float, unmet: bool = False) -> Verdict:
        """The verdict on every member. One that cannot move is its own rival.

        A rival is a cluster that the member's edges meet or, with `unmet`, the largest other one.
        """
        rows, labels = self.observed.movable, self.labels
        largest = np.argsort(-self.sizes, kind="stable")[:2] if unmet else ()
        own = self._verdict(rows, self.members(), size_weight, largest)
        found = [self.space.whole(part) for part in own]
        if len(found[0]) == len(labels):
            return Verdict(*found)
        verdict = Verdict(labels.copy(), np.full(len(labels), np.inf, np.float32))
        rows = self.space.whole(rows)
        verdict.rivals[rows], verdict.margins[rows] = found
        return verdict

    def likeliest(self, outsiders: Rows, size_weight: float = 1.0) -> Array:
        """The best cluster for vertices with these distinct edges, or -1 if they meet none."""
        rows = np.arange(outsiders.n_rows, dtype=np.uint32)
        return self._verdict(rows, self.outsiders(outsiders), size_weight).rivals

    def all_labels(self) -> Array:
        """The labels of this process's vertices, the passive included, and -1 for the rest."""
        observed = self.observed
        passive = self.likeliest(observed.by_passive)
        regions = observed.passive_regions
        is_lost = (passive < 0) | (self.regions[passive] != regions)
        passive = np.where(is_lost, self.largest_in(regions), passive)
        return observed.spread(self.labels, passive, -1)

    def largest_in(self, regions: Array) -> Array:
        """The cluster of greatest volume in each of the listed regions."""
        own, order = self.regions, self.volumes.argsort(kind="stable")
        largest = np.empty(own.max() + 1, np.int32)
        largest[own[order]] = order
        return largest[regions]

    def members(self) -> Vertices:
        by_member = self.observed.by_member
        pins = by_member.offsets, by_member.indices, by_member.values_or_empty
        return Vertices(*pins, self.labels, self.observed.degrees_by_relation)

    def outsiders(self, rows: Rows) -> Vertices:
        """Vertices that take no part in the fit, and so crowd no cluster."""
        degrees = np.zeros((rows.n_rows, len(self.relations)), np.float32)
        unlabelled = np.full(rows.n_rows, -1, np.int32), degrees
        return Vertices(rows.offsets, rows.indices, rows.values_or_empty, *unlabelled)

    def for_each(
        self, kernel: Callable[..., None], rows: Array, vertices: Vertices, *rest: Any
    ) -> None:
        """Run a kernel of `scores` on the `rows` of `vertices`, with scratch for each thread."""
        offsets, tally = self.observed.by_edge.offsets, self.tally
        width = -(-self.k // LANES) * LANES
        if width <= _TABLE_WIDTH and width * len(offsets) <= _TABLE_PER_PIN * len(vertices.edges):
            tally = tally._replace(table=aligned_empty((len(offsets) - 1, 2, width), np.float32))
            parallel(fill_table, len(offsets) - 1, offsets, tally, work=tally.table.size // 8)

        def run(start: int, stop: int) -> None:
            scratch = np.zeros(width, np.float32), np.empty(width + 1, np.uint32)
            kernel(start, stop, rows, vertices, offsets, tally, *scratch, *rest)

        everyone = len(rows) == len(vertices.labels)
        parallel(
            run, len(rows), work=PIN_WORK * (vertices.offsets if everyone else len(vertices.edges))
        )

    def _verdict(
        self, rows: Array, vertices: Vertices, size_weight: float, always: Any = ()
    ) -> Verdict:
        verdict = Verdict(np.empty(len(rows), np.int32), np.empty(len(rows), np.float32))
        self.for_each(
            find_rivals,
            rows,
            vertices,
            self.clusters(size_weight),
            np.array(always, np.uint32),
            *verdict,
        )
        return verdict


@lean_kernel
def _add_up(labels: Array, masses: Array, regions: Array, sizes: Array, region_of: Array) -> None:
    for member, cluster in enumerate(labels):
        sizes[cluster] += masses[member]
        region_of[cluster] = regions[member]
