"""Fitting the model to one labelling, and asking it about vertices."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array, aligned_empty
from hycut.base.jit import lean_kernel
from hycut.base.rows import Rows
from hycut.base.simd import LANES
from hycut.base.threads import parallel
from hycut.models.mixture.observed import N_CLASSES, Observed
from hycut.models.mixture.scores import Clusters, Vertices, find_rivals
from hycut.models.mixture.shared import sum_shared_edges
from hycut.models.mixture.tally import (
    CELL,
    FIXED,
    Edges,
    Tally,
    fill_table,
    tally_edges,
)

# Each class of sizes starts with this many edges' worth of what all classes have shown.
_POOLED_EDGES = 5

# From uniform priors, expectation-maximisation takes so many steps for each one asked.
_FIRST_STEPS = 2

# However uncertain the labels are, at least this share of their cost is paid.
_LEAST_PAID = 0.5

# A label that leads by so many nats is as good as certain.
_CERTAIN = 8

# Floats are summed over chunks of this many pins, so that the thread count changes no sum.
_CHUNK = 4096

# Scoring a pin costs about as much as this many pins of a sparse product.
_WORK = 8

# Where edges are large and clusters few, a dense table of the cells is quicker to add up. It gives
# the same sums, and is used if it has at most so many columns, and so many entries for each pin.
_TABLE_WIDTH, _TABLE_PER_PIN = 128, 3
_NO_TABLE = np.empty((0, 2, 0), np.float32)

# Up to this 1 / pi, the likelihood of a small edge stays within float32's range.
_RAREST = 1e9

_UNIFORM = np.full((N_CLASSES, LANES), 1 / LANES, np.float32)


class Level(NamedTuple):
    """Labels from 0 to ``k - 1`` for the members, and how the model rates them.

    `gain` is the edges' log-likelihood ratio against a single cluster, and `cost` the description
    length of the labels that are not in doubt. `entropy` is that of the clusters' volumes, and
    `priors` has each class of sizes' distribution over the tightness.
    """

    labels: Array
    k: int
    gain: float
    cost: float
    entropy: float
    priors: Array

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
    sizes, volumes, squares, regions : arrays, shape (k,)
        `squares` has the sum of the squared degrees.
    copies : array, shape (2, k)
        How many of each cluster's pins were drawn as copies, and the sum of their chances' squares.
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
        pins = by_edge.offsets, by_edge.indices, by_edge.values_or_empty
        self._edges = Edges(*pins, observed.weights, observed.counted, observed.classes)
        self._chunks = np.append(
            by_edge.offsets.searchsorted(np.arange(0, n_pins, _CHUNK)), n_edges
        )
        self.tally = Tally(
            np.zeros(n_edges, np.uint32),
            aligned_empty((n_pins + 1,), CELL),
            np.empty(n_pins, np.float32),
            np.zeros(n_edges, np.float32),
            np.zeros(observed.size, np.int64),
            _NO_TABLE,
        )

    def fit(self, labels: Array, priors: Array | None = None, steps: int = 1) -> Level:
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

    def count(self, labels: Array, priors: Array | None, steps: int, k: int = 0) -> None:
        """Tally the edges, in so many `steps` of expectation-maximisation from `priors`.

        There are `k` clusters, if that is more than the labels show.
        """
        observed, self.labels, self.k = self.observed, labels, max(k, int(labels.max()) + 1)
        totals, self.regions = np.zeros((self.k, 3)), np.zeros(self.k, np.int32)
        _add_up(labels, observed.masses, observed.degrees, observed.regions, totals, self.regions)
        self.sizes, self.volumes, self.squares = totals.T
        np.maximum(self.volumes, 1e-9, out=self.volumes)
        outside = self.volumes.sum() / self.volumes
        rarity = np.stack([self.rarity(self.volumes, self.squares), outside], axis=1)
        self._rarity = np.minimum(rarity, _RAREST, dtype=np.float32)
        self.priors = _UNIFORM if priors is None else priors
        for _ in range(max(steps, 1)):
            posteriors = self._tally(labels, self._rarity, self.priors)
            self.priors = _improved(posteriors) if steps else self.priors
        gains = self.tally.gains * observed.counted
        self.gain = float(self.space.total(gains.sum(dtype=np.float64)))

    def rarity(self, volumes: Array, squares: Array) -> Array:
        """1 / pi for a pin inside a cluster, which cannot draw its own vertex again."""
        total = self.volumes.sum()
        whole = max(total - self.squares.sum() / total, total / _RAREST)
        return whole / np.maximum(volumes - squares / volumes, whole / _RAREST)

    def purities(self) -> Array:
        """Each cluster's copies, as a share of what it would have if no edge left it."""
        observed = self.observed
        repeats = observed.counted * (1 - 1 / observed.by_edge.sums().clip(1))
        possible = self.space.total(
            np.bincount(self.labels, observed.by_member.dot(repeats), self.k)
        )
        return self.copies[0] / possible.clip(1e-9)

    def clusters(self, size_weight: float) -> Clusters:
        log_sizes = size_weight * np.log(np.maximum(self.sizes, 0.5) / self.sizes.sum())
        crowding = self.copies[0] / self.volumes
        return Clusters(log_sizes.astype(np.float32), crowding.astype(np.float32), self.regions)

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

    def likeliest(self, outsiders: Rows) -> Array:
        """The best cluster for vertices with these distinct edges, or -1 if they meet none."""
        rows = np.arange(outsiders.n_rows, dtype=np.uint32)
        return self._verdict(rows, self.outsiders(outsiders), 1.0).rivals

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
        return Vertices(*pins, self.labels, self.observed.degrees)

    @staticmethod
    def outsiders(rows: Rows) -> Vertices:
        """Vertices that take no part in the fit, and so crowd no cluster."""
        unlabelled = np.full(rows.n_rows, -1, np.int32), np.zeros(rows.n_rows, np.float32)
        return Vertices(rows.offsets, rows.indices, rows.values_or_empty, *unlabelled)

    def for_each(
        self, kernel: Callable[..., None], rows: Array, vertices: Vertices, *rest: Any
    ) -> None:
        """Run a kernel of `scores` on the `rows` of `vertices`, with scratch for each thread."""
        offsets, tally, width = self._edges.offsets, self.tally, -(-self.k // LANES) * LANES
        if width <= _TABLE_WIDTH and width * len(offsets) <= _TABLE_PER_PIN * len(vertices.edges):
            tally = tally._replace(table=aligned_empty((len(offsets) - 1, 2, width), np.float32))
            parallel(fill_table, len(offsets) - 1, offsets, tally, work=tally.table.size // 8)

        def run(start: int, stop: int) -> None:
            scratch = np.zeros(width, np.float32), np.empty(width + 1, np.uint32)
            kernel(start, stop, rows, vertices, offsets, tally, *scratch, *rest)

        everyone = len(rows) == len(vertices.labels)
        parallel(
            run, len(rows), work=_WORK * (vertices.offsets if everyone else len(vertices.edges))
        )

    def shared_gains(self, partners: Array, rarity: Array) -> Array:
        """What the edges that meet both would gain, if each cluster merged with each partner."""
        parts, model = [], (self._edges, self.tally, self._rarity, self.priors)
        merges = partners, rarity.astype(np.float32)

        def run(start: int, stop: int) -> None:
            parts.append(sums := np.zeros(partners.shape, np.int64))
            sum_shared_edges(start, stop, *model, *merges, np.full(self.k, -1), sums)

        parallel(run, len(self._edges.weights), work=_WORK // 2 * self._edges.offsets)
        return self.space.total(sum(parts)) / float(FIXED)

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

    def _tally(self, labels: Array, rarity: Array, priors: Array) -> Array:
        """Pass over the edges. Returns the sum of their posteriors over the tightness, by class."""
        chunks, k, parts = self._chunks, len(rarity), []
        posteriors = np.zeros((len(chunks) - 1, N_CLASSES, LANES), np.float32)
        self.tally.unlisted.fill(0)

        def run(start: int, stop: int) -> None:
            parts.append(copies := np.zeros((k, 2), np.int64))
            arrays = self._edges, labels, rarity, priors, self.tally, np.full(k, -1), copies
            tally_edges(start, stop, chunks, *arrays, posteriors)

        parallel(run, len(posteriors), work=_WORK * (self._edges.offsets[chunks] + 4 * chunks))
        self.copies = self.space.total(sum(parts)).T / float(FIXED)
        return self.space.total(posteriors.sum(axis=0, dtype=np.float64))


def _improved(posteriors: Array) -> Array:
    """One step of expectation-maximisation."""
    pooled = posteriors.sum(axis=0) + 1
    counts = posteriors + _POOLED_EDGES * pooled / pooled.sum()
    return np.maximum(counts / counts.sum(axis=1, keepdims=True), 1e-6).astype(np.float32)


@lean_kernel
def _add_up(
    labels: Array, masses: Array, degrees: Array, regions: Array, totals: Array, region_of: Array
) -> None:
    """Each cluster's size, volume and sum of its vertices' squared degrees, and its region."""
    for member, cluster in enumerate(labels):
        totals[cluster, 0] += masses[member]
        totals[cluster, 1] += degrees[member]
        totals[cluster, 2] += np.float64(degrees[member]) ** 2 / max(masses[member], 1)
        region_of[cluster] = regions[member]
