"""Deciding which vertices take part in the clustering, and which are set aside."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.backends.choice import BackendLike, incidence_of
from hycut.base.backends.seam import Incidence, Space, Vector, maximum
from hycut.base.errors import InputError
from hycut.base.hypergraph import Hypergraph
from hycut.models.laplacians import MODELS, Expansion, expand
from hycut.models.mixture.observed import SINGLE, Observer, Strata

# A component is a stray fragment if it is small both beside the largest and beside a cluster.
_SHARE_OF_LARGEST = 0.15
_SHARE_OF_LARGEST_WITHOUT_K = 0.05
_SHARE_OF_CLUSTER = 0.5

# Without k, so many vertices are substantial too, down to this share of the largest component.
_MANY, _LEAST_SHARE_OF_MANY = 50, 0.005

# With k, a fragment of this share of a mean cluster may still win a cluster from the rest.
_LEAST_SHARE_OF_CLUSTER = 0.02

# The search holds the distinct edges both ways and their cells, and the labels of its levels.
_BYTES_PER_PIN, _BYTES_PER_VERTEX = 50, 200


@dataclass(frozen=True, eq=False)
class Core:
    """The substantial components of a hypergraph. All other vertices have degree 0 here.

    Attributes
    ----------
    source : Incidence
        The whole hypergraph.
    weights : Vector
        The weights of the edges that tell vertices apart, in the core or not; 0 for the rest.
    expansion : Expansion
        Zhou's model of the core.
    ranks : Vector
        Each vertex's component, numbered from the largest down.
    sizes : array
        The number of vertices in each component of two or more, by rank.
    n_components : int
        How many of them make up the core.
    strata : Strata
        The relations among the edges.
    """

    source: Incidence
    weights: Vector
    expansion: Expansion
    ranks: Vector
    sizes: Array
    n_components: int
    strata: Strata = SINGLE

    @property
    def space(self) -> Space:
        return self.expansion.incidence.vertices

    @property
    def n_vertices(self) -> int:
        return int(self.sizes[: self.n_components].sum())

    @cached_property
    def placed(self) -> Vector:
        return self.ranks < self.n_components

    @cached_property
    def components(self) -> Vector:
        """The ranks, with -1 outside the core."""
        return self.space.xp.where(self.placed, self.ranks, -1)

    @cached_property
    def point_weights(self) -> Vector:
        """The weights for k-means."""
        return self.placed.astype(np.float32)

    def observer(self, k: int | None) -> Observer:
        """The core as the model sees it, with the fragments that contend for one of `k` clusters.

        Those lie in the region of the largest component, so that they can be merged into it.
        """
        space, count = self.space, self.n_components
        if k is not None:
            least = _LEAST_SHARE_OF_CLUSTER * self.n_vertices / k
            count = max(count, min(k, int(np.count_nonzero(self.sizes >= least))))
        needed = (
            _BYTES_PER_PIN * len(self.source.own_edges.indices) + _BYTES_PER_VERTEX * space.size
        )
        space.on_host(0).reserve(f"Searching among {space.size:,} vertices", needed)
        weights = _within(self.source, self.weights, self.ranks, count, len(self.sizes))
        ranks = space.whole(self.ranks)
        regions = np.where(ranks < count, ranks * (ranks < self.n_components), -1).astype(np.int32)
        return Observer(space.incident(self.source.own_edges, weights), space, regions, self.strata)


class Stack(NamedTuple):
    """The edges that the model sees: those of one relation, or of several end to end.

    If they are `projected` from a cost, an edge's weight is that of each of its pairs.
    """

    graph: Hypergraph
    projected: bool = False
    strata: Strata = SINGLE

    def core(self, k: int | None, backend: BackendLike = None) -> Core:
        core = find_core(self.graph, k, self.projected, backend)
        return dataclasses.replace(core, strata=self.strata)

    def observer(self, placed: Array) -> Observer:
        """The vertices where the mask is true, in one region, for judging labels that they have."""
        graph = self.graph if placed.all() else self.graph.restrict(placed)
        core = find_core(graph, None, self.projected)
        edges = core.space.incident(core.source.own_edges, core.weights)
        return Observer(edges, core.space, np.zeros(core.space.size, np.int32), self.strata)


def find_core(
    hypergraph: Hypergraph, k: int | None, pair_weights: bool = False, backend: BackendLike = None
) -> Core:
    """The core for `k` clusters. With `pair_weights`, an edge's weight is that of each pair."""
    incidence = incidence_of(hypergraph, backend)
    xp = incidence.edges.xp
    weights = incidence.weights * (incidence.sizes > 1)
    if pair_weights:
        weights *= incidence.by_edge.sums()
    ranks, sizes = _ranked_components(incidence, weights)

    # An edge that holds everyone tells no one apart, and would glue the fragments on.
    universal = (incidence.sizes >= int(sizes.sum())) & (weights > 0)
    if incidence.edges.total(universal.sum()):
        others = xp.where(universal, 0.0, weights)
        other_ranks, other_sizes = _ranked_components(incidence, others)
        if other_sizes.sum() >= max(k or 1, sizes.sum() / 2):
            weights, ranks, sizes = others, other_ranks, other_sizes

    check_k(k, int(sizes.sum()), hypergraph.n_vertices)
    n_components = _count_substantial(sizes, k)
    inside = _within(incidence, weights, ranks, n_components, len(sizes))
    expansion = expand(dataclasses.replace(incidence, weights=inside), MODELS["zhou"])
    return Core(incidence, weights, expansion, ranks, sizes, n_components)


def _within(incidence: Incidence, weights: Vector, ranks: Vector, count: int, of: int) -> Vector:
    """The weights, with 0 outside the `count` largest `of` the components."""
    if count == of:
        return weights
    return weights * (incidence.by_edge.dot((ranks < count).astype(float)) > 0)


def check_k(k: int | None, n_connected: int, n_vertices: int) -> None:
    """Refuse more clusters than there are vertices to put in them."""
    if not n_connected:
        raise InputError("There is nothing to cluster: no edge joins two vertices.")
    if k is not None and k > n_connected:
        which = "" if n_connected == n_vertices else " that share an edge with another"
        raise InputError(f"k is {k:,}, but there are only {n_connected:,} vertices{which}.")


def _ranked_components(incidence: Incidence, weights: Vector) -> tuple[Vector, Array]:
    space, xp = incidence.vertices, incidence.vertices.xp
    components = incidence.components(weights > 0)
    count = int(maximum(space, components, -1)) + 1
    if count == 1:
        return components, np.array([space.size] if space.size > 1 else [], np.int64)
    sizes = space.totals_by(components, xp.ones(len(components)), count).astype(np.int64)
    order = np.argsort(-sizes, kind="stable")
    ranks = np.empty(count, np.int32)
    ranks[order] = np.arange(count)
    return xp.asarray(ranks)[components], sizes[order[: np.count_nonzero(sizes > 1)]]


def _count_substantial(sizes: Array, k: int | None) -> int:
    if k is None:
        many = max(_MANY, _LEAST_SHARE_OF_MANY * sizes[0])
        return int(np.count_nonzero(sizes >= min(_SHARE_OF_LARGEST_WITHOUT_K * sizes[0], many)))
    least = min(_SHARE_OF_LARGEST * sizes[0], _SHARE_OF_CLUSTER * sizes.sum() / k)
    enough_for_k = int(sizes.cumsum().searchsorted(k)) + 1
    return max(int(np.count_nonzero(sizes >= least)), enough_for_k)
