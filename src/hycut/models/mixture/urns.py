"""One relation's part of the model: how its edges draw on the clusters."""

import numpy as np

from hycut.base.arrays import Array
from hycut.base.jit import lean_kernel
from hycut.base.simd import LANES
from hycut.base.threads import parallel
from hycut.models.mixture.observed import N_CLASSES, Observed
from hycut.models.mixture.shared import sum_shared_edges
from hycut.models.mixture.tally import (
    FIXED,
    MOST_LISTED,
    PIN_WORK,
    Edges,
    Tally,
    tally_edges,
)

# Each class of sizes starts with this many edges' worth of what all classes have shown.
_POOLED_EDGES = 5

# Listing only some cells makes vertices slow to move. So all are listed once the clusters are at
# most so many, and have at least so many members each. Before that, merges do most of the work.
_FEW_CLUSTERS = 64

# Floats are summed over chunks of this many pins, so that the thread count changes no sum.
_CHUNK = 4096

# Up to this 1 / pi, the likelihood of a small edge stays within float32's range.
_RAREST = 1e9


class Urns:
    """The edges of one relation. Each relation has its own degrees, and so its own pi.

    Attributes
    ----------
    volumes, squares : arrays, shape (k,)
        The sums over each cluster of the degrees and of their squares.
    copies : array, shape (2, k)
        How many of each cluster's pins were drawn as copies, and the sum of their chances' squares.
    priors : array
        Each class of sizes' distribution over the tightness.
    gain : float
        The edges' log-likelihood ratio against a single cluster.
    """

    def __init__(self, observed: Observed, relation: int, tally: Tally) -> None:
        self.observed, self.space, self.tally = observed, observed.space, tally
        self.degrees = np.ascontiguousarray(observed.degrees_by_relation[:, relation])
        self.own = slice(*observed.bounds[relation : relation + 2].tolist())
        by_edge, offsets = observed.by_edge, observed.by_edge.offsets
        pins = offsets, by_edge.indices, by_edge.values_or_empty
        self._edges = Edges(*pins, observed.weights, observed.counted, observed.classes)
        starts = np.arange(offsets[self.own.start], offsets[self.own.stop], _CHUNK)
        self._chunks = np.append(offsets.searchsorted(starts).clip(self.own.start), self.own.stop)
        self._work = PIN_WORK * (offsets[self._chunks] + 4 * self._chunks)
        self._work -= self._work[0]

    def count(self, labels: Array, k: int, priors: Array, steps: int) -> None:
        """Tally the edges, in so many `steps` of expectation-maximisation from `priors`."""
        are_few = k <= min(_FEW_CLUSTERS, len(labels) // _FEW_CLUSTERS)
        self.tally = self.tally._replace(listed=k if are_few else MOST_LISTED)
        totals = np.zeros((k, 2))
        _add_up(labels, self.observed.masses, self.degrees, totals)
        self.volumes, self.squares = totals.T
        np.maximum(self.volumes, 1e-9, out=self.volumes)
        outside = self.volumes.sum() / self.volumes
        rarity = np.stack([self.rarity(self.volumes, self.squares), outside], axis=1)
        self._rarity, self.priors = np.minimum(rarity, _RAREST, dtype=np.float32), priors
        for _ in range(max(steps, 1)):
            posteriors = self._tally(labels)
            self.priors = _improved(posteriors) if steps else self.priors
        gains = self.tally.gains[self.own] * self.observed.counted[self.own]
        self.gain = float(self.space.total(gains.sum(dtype=np.float64)))

    def rarity(self, volumes: Array, squares: Array) -> Array:
        """1 / pi for a pin inside a cluster, which cannot draw its own vertex again."""
        total = self.volumes.sum()
        whole = max(total - self.squares.sum() / total, total / _RAREST)
        return whole / np.maximum(volumes - squares / volumes, whole / _RAREST)

    def merge_gains(self, partners: Array) -> Array:
        """How much the gain would change if each cluster merged with each of its `partners`.

        A cluster's own edges lose as its volume grows. That loss is summed up by treating all its
        copies as having one chance q, such that the first two derivatives are right.
        """
        volumes, (copies, squares) = self.volumes, self.copies
        chances = np.clip(squares / np.maximum(copies, 1e-9), 1e-6, 1)
        own = np.arange(len(volumes))[:, None]
        inside = self.rarity(volumes, self.squares)
        merged = self.rarity(*(x[own] + x[partners] for x in (volumes, self.squares)))
        gains = self._shared_gains(partners, merged)
        for side in own, partners:
            dilution = np.log(1 - chances[side] + chances[side] * merged / inside[side])
            gains += (copies / chances)[side] * dilution
        return gains

    def _shared_gains(self, partners: Array, rarity: Array) -> Array:
        """What the edges that meet both would gain, if each cluster merged with each partner."""
        parts, model = [], (self._edges, self.tally, self._rarity, self.priors)
        merges, chunks = (partners, rarity.astype(np.float32)), self._chunks

        def run(start: int, stop: int) -> None:
            parts.append(sums := np.zeros(partners.shape, np.int64))
            slots = np.full(len(partners), -1)
            sum_shared_edges(chunks[start], chunks[stop], *model, *merges, slots, sums)

        parallel(run, len(chunks) - 1, work=self._work // 2)
        return self.space.total(sum(parts)) / float(FIXED)

    def _tally(self, labels: Array) -> Array:
        """Pass over the edges. Returns the sum of their posteriors over the tightness, by class."""
        chunks, k, parts = self._chunks, len(self._rarity), []
        posteriors = np.zeros((len(chunks) - 1, N_CLASSES, LANES), np.float32)
        self.tally.unlisted.fill(0)

        def run(start: int, stop: int) -> None:
            parts.append(copies := np.zeros((k, 2), np.int64))
            model = self._edges, labels, self._rarity, self.priors, self.tally
            tally_edges(start, stop, chunks, *model, np.full(k, -1), copies, posteriors)

        parallel(run, len(posteriors), work=self._work)
        self.copies = self.space.total(sum(parts)).T / float(FIXED)
        return self.space.total(posteriors.sum(axis=0, dtype=np.float64))


def _improved(posteriors: Array) -> Array:
    """One step of expectation-maximisation."""
    pooled = posteriors.sum(axis=0) + 1
    counts = posteriors + _POOLED_EDGES * pooled / pooled.sum()
    return np.maximum(counts / counts.sum(axis=1, keepdims=True), 1e-6).astype(np.float32)


@lean_kernel
def _add_up(labels: Array, masses: Array, degrees: Array, totals: Array) -> None:
    for member, cluster in enumerate(labels):
        totals[cluster, 0] += degrees[member]
        totals[cluster, 1] += np.float64(degrees[member]) ** 2 / max(masses[member], 1)
