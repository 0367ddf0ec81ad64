"""What sets each cluster apart, and how surely each vertex is placed."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array, frozen
from hycut.base.hypergraph import Hypergraph
from hycut.base.progress import progress
from hycut.base.rows import Rows
from hycut.models.mixture.fit import Verdict
from hycut.tasks.clustering.cluster import linearized
from hycut.tasks.clustering.core import Stack
from hycut.tasks.explanation.evidence import Evidence, confidence, saving
from hycut.tasks.explanation.overlap import Overlap, overlap
from hycut.tasks.explanation.shares import Shares
from hycut.tasks.explanation.ties import Ties, ratio, ties
from hycut.tasks.score import separation


class Traits(NamedTuple):
    """Some edges by position, and the shares that each holds of a cluster and of all clusters."""

    edges: Array
    inside: Array
    overall: Array


class Explanation:
    """The figures behind a `Clustering`, by position. Each is worked out when first asked for."""

    def __init__(
        self,
        shares: Shares,
        sizes: Array,
        cost: Any,
        stack: Stack | None = None,
        features: Hypergraph | None = None,
    ) -> None:
        self.hypergraph, self.labels, self.k = shares.hypergraph, shares.labels, shares.k
        self.shares, self.sizes, self.cost = shares, sizes, cost
        self._stack, self._features = stack, features

    @cached_property
    def linearized(self) -> tuple[Hypergraph, bool]:
        return linearized(self.hypergraph, self.cost)

    @property
    def stack(self) -> Stack:
        """What the model sees: the features and other relations that counted, or just the edges."""
        return self._stack or Stack(*self.linearized)

    @cached_property
    def of_features(self) -> "Explanation | None":
        """The same figures with the words and values for edges, if there are any."""
        return None if self._features is None else self._on(self._features)

    @cached_property
    def of_all(self) -> "Explanation":
        """The same figures on all the relations that counted."""
        return self if self._stack is None else self._on(self._stack.graph)

    def _on(self, graph: Hypergraph) -> "Explanation":
        return Explanation(Shares(graph, self.labels, self.k), self.sizes, "all-or-nothing")

    @cached_property
    def overlap(self) -> Overlap:
        """In numbers of vertices, whatever their pin weights."""
        if self.hypergraph.pin_weights is None:
            return self.shares.overlap
        return _counted(self.hypergraph, self.labels, self.k)

    @cached_property
    def verdict(self) -> Verdict:
        return Evidence(self.stack, self.labels).verdict()

    @cached_property
    def confidence(self) -> Array:
        return confidence(self.stack, self.labels)

    @cached_property
    def saving(self) -> float:
        return saving(self.stack, self.labels)

    @cached_property
    def conductances(self) -> Array:
        return frozen(separation(self.hypergraph, self.labels, self.k, self.cost).conductances)

    @cached_property
    def lower_bound(self) -> float | None:
        if self.k != 2 or not self.hypergraph.connecting.any():
            return None
        from hycut.models.cuts.spectral import spectral_cut

        progress("Bounding the conductance from below")
        return spectral_cut(self.hypergraph, self.cost).lower_bound

    @cached_property
    def ties(self) -> Ties:
        graph, projected = self.linearized
        counts = _counted(graph, self.labels, self.k) if projected else self.overlap
        return ties(graph, self.labels, counts, projected)

    @cached_property
    def cluster_ties(self) -> Ties:
        return Ties(*map(self.totals, self.ties))

    @cached_property
    def lifts(self) -> Array:
        return frozen(ratio(self.cluster_ties.inside, self.cluster_ties.by_chance))

    @cached_property
    def centrality(self) -> Array:
        """Each vertex's ties inside its cluster, less those that it would have there by chance.

        Without the deduction, a vertex that goes with everything would head some cluster.
        """
        own = self.of_all.ties
        return own.inside - own.by_chance * (self.k > 1)

    @cached_property
    def _members(self) -> Rows:
        return Rows.grouping(self.labels + 1, self.k + 1)

    def central(self, cluster: int, count: int) -> Array:
        """The cluster's vertices that have the most `centrality`."""
        own = self._members.indices[slice(*self._members.offsets[cluster + 1 : cluster + 3])]
        return own[highest(self.centrality[own], count)]

    @cached_property
    def edges_met(self) -> tuple[Rows, Array]:
        """How many of each cluster's vertices each edge holds, and how many of all clusters'."""
        cells = self.overlap.cells(self.hypergraph.by_edge, self.labels, self.k)
        return cells.transposed(), cells.sums()

    def characteristic(self, cluster: int, count: int) -> Traits:
        """The edges whose membership correlates best with the cluster's, and positively."""
        (met, placed), size = self.edges_met, self.sizes[cluster]
        entries, n_placed = slice(*met.offsets[cluster : cluster + 2]), float(self.sizes.sum())
        edges, held = met.indices[entries], met.values_or_empty[entries]
        sizes, weights = placed[edges], self.hypergraph.weights[edges]
        # The phi coefficient, but for a factor that is the same throughout the cluster.
        phi = (n_placed * held - size * sizes) * (weights > 0)
        phi /= np.sqrt(np.maximum(sizes * (n_placed - sizes), 1))
        best = highest(phi, count, weights)
        best = best[phi[best] > 0]
        return Traits(edges[best], held[best] / size, sizes[best] / n_placed)

    def totals(self, values: Array) -> Array:
        """The sum over each cluster of a figure for each vertex."""
        return np.bincount(self.labels + 1, values, self.k + 1)[1:]


def _counted(graph: Hypergraph, labels: Array, k: int) -> Overlap:
    return overlap(replace(graph.by_edge, values=None), labels, k)


def highest(scores: Array, count: int, then: Array | None = None) -> Array:
    """Where the `count` highest scores are, best first. Ties go to the higher `then`."""
    least = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    places = np.flatnonzero(scores >= least)
    keys = (-scores[places],) if then is None else (-then[places], -scores[places])
    return places[np.lexsort(keys)[:count]]
