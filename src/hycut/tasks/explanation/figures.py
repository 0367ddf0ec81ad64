"""What sets each cluster apart, and how surely each vertex is placed."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array, frozen
from hycut.base.hypergraph import Hypergraph, check_hypergraph
from hycut.base.progress import progress
from hycut.base.rows import Rows
from hycut.models.mixture.fit import Verdict
from hycut.tasks.clustering.cluster import linearized
from hycut.tasks.explanation.evidence import Evidence, confidence
from hycut.tasks.explanation.overlap import Overlap, overlap
from hycut.tasks.score import separation

if TYPE_CHECKING:
    from hycut.tasks.explanation.views import Layout


class Traits(NamedTuple):
    """Some edges by position, and how many of a cluster's vertices each holds."""

    edges: Array
    held: Array


class Explanation:
    """The figures behind a `Clustering`, by position. Each is worked out when first asked for."""

    def __init__(self, hypergraph: Hypergraph, labels: Array, sizes: Array, cost: Any) -> None:
        check_hypergraph(hypergraph)
        self.hypergraph, self.labels, self.sizes, self.cost = hypergraph, labels, sizes, cost
        self.k = len(sizes)

    @cached_property
    def linearized(self) -> tuple[Hypergraph, bool]:
        return linearized(self.hypergraph, self.cost)

    @cached_property
    def overlap(self) -> Overlap:
        return overlap(self.hypergraph, self.labels, self.k)

    @cached_property
    def verdict(self) -> Verdict:
        graph, projected = self.linearized
        return Evidence(graph, self.labels, projected).verdict()

    @cached_property
    def confidence(self) -> Array:
        graph, projected = self.linearized
        return confidence(graph, self.labels, projected)

    @cached_property
    def conductances(self) -> Array:
        return frozen(separation(self.hypergraph, self.labels, self.k, self.cost).conductances)

    @cached_property
    def lower_bound(self) -> float | None:
        if self.k != 2:
            return None
        from hycut.models.cuts.spectral import spectral_cut

        progress("Bounding the conductance from below")
        return spectral_cut(self.hypergraph, self.cost).lower_bound

    @cached_property
    def layout(self) -> "Layout":
        from hycut.tasks.explanation.views import layout

        return layout(self)

    @cached_property
    def inner_ties(self) -> Array:
        """Each vertex's ties inside its cluster, less those that it would have there by chance.

        An edge ties by its weight, times the share of its other vertices that are in the cluster.
        Without the deduction, a vertex that goes with everything would head some cluster.
        """
        graph, projected = self.linearized
        counts = overlap(graph, self.labels, self.k) if projected else self.overlap
        others = np.maximum(graph.sizes - 1, 0)
        per_pair = graph.weights if projected else graph.weights / np.maximum(others, 1)
        ties = per_pair.repeat(graph.sizes)
        ties *= counts.together - 1
        if graph.pin_weights is not None:
            ties *= graph.pin_weights
        inner = np.bincount(graph.pins, ties, graph.n_vertices)
        if self.k == 1:
            return inner
        degrees = graph.by_vertex.dot(per_pair * others)
        peers = np.bincount(self.labels + 1, degrees)[self.labels + 1] - degrees
        return inner - degrees * (peers / np.maximum(degrees.sum() - degrees, 1e-300))

    def central(self, count: int) -> Iterator[Array]:
        """Cluster by cluster, the vertices that have the most `inner_ties`."""
        for own in islice(_grouped(self.labels + 1, self.k + 1), 1, None):
            yield own[highest(self.inner_ties[own], count)]

    def characteristic(self, count: int) -> Iterator[Traits]:
        """Cluster by cluster, the edges whose membership correlates best, and positively."""
        hypergraph, counts, n_placed = self.hypergraph, self.overlap, float(self.sizes.sum())
        pins = np.flatnonzero(counts.leads)
        edges, held = hypergraph.by_edge.row_of_entry()[pins], counts.together[pins]
        placed = np.bincount(edges, held, hypergraph.n_edges)
        clusters = _grouped(self.labels[hypergraph.pins[pins]], self.k)
        for size, entries in zip(self.sizes, clusters, strict=True):
            own, inside = edges[entries], held[entries]
            sizes, weights = placed[own], hypergraph.weights[own]
            # The phi coefficient, but for a factor that is the same throughout the cluster.
            phi = (n_placed * inside - size * sizes) * (weights > 0)
            phi /= np.sqrt(np.maximum(sizes * (n_placed - sizes), 1))
            best = highest(phi, count, weights)
            best = best[phi[best] > 0]
            yield Traits(own[best], inside[best])

    def means(self, values: Array) -> Array:
        """The mean over each cluster of a figure for each vertex."""
        return np.bincount(self.labels + 1, values, self.k + 1)[1:] / np.maximum(self.sizes, 1)


def highest(scores: Array, count: int, then: Array | None = None) -> Array:
    """Where the `count` highest scores are, best first. Ties go to the higher `then`."""
    least = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    places = np.flatnonzero(scores >= least)
    keys = (-scores[places],) if then is None else (-then[places], -scores[places])
    return places[np.lexsort(keys)[:count]]


def _grouped(groups: Array, count: int) -> Iterator[Array]:
    rows = Rows.grouping(groups, count)
    return (rows.indices[start:stop] for start, stop in pairwise(rows.offsets))
