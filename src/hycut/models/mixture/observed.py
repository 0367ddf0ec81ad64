"""The edges and vertices that the model looks at, in its own units."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.backends.seam import Incident, Space, Vector
from hycut.base.rows import Rows
from hycut.models.mixture.distinct import (
    Distinct,
    distinct_edges,
    edges_at_each_vertex,
    observations,
    restricted,
)

# Sizes up to 2, 3, 4 to 5, 6 to 7, 8 to 11, ...: each class is about 1.4 times the last.
_CLASS_LIMITS = np.array([3, 4, 6, 8, 12, 16, 23, 32, 45, 64, 128, 256])
N_CLASSES = len(_CLASS_LIMITS) + 1

# A hub has this many times the mean degree, and hubs matter if they hold this share of the volume.
_HUB_DEGREE, _HUB_VOLUME = 2, 0.1


class Strata(NamedTuple):
    """Relations whose edges lie end to end: where each starts, and how much it counts."""

    starts: tuple[int, ...]
    weights: tuple[float, ...]


SINGLE = Strata((0,), (1.0,))


@dataclass(frozen=True, eq=False)
class Observed:
    """The distinct edges that meet this process's vertices, on the vertices that are labelled.

    Those are its *members*, as against the passive vertices, and are numbered from 0 in their
    order. What is given for each member is the same in every process.

    Attributes
    ----------
    space : Space
        That of all the vertices.
    members : array
        Each member's vertex.
    movable : array
        The members that this process judges, ascending.
    by_edge, by_member : Rows
        The incidence matrix both ways. Pin weights are shares of one draw.
    weights, counted : float32 arrays
        How many observations each edge stands for, and the same with 0 where another process
        counts it.
    classes : uint8 array
        Each edge's class of sizes, passive vertices included.
    bounds : array
        Where each relation's edges start, and then the number of edges.
    degrees_by_relation : float32 array, shape (size, n_relations)
        Each member's volume in edges that list another.
    masses : float32 array
        How many vertices each member stands for.
    regions : int32 array
        Members of different regions never share a cluster.
    edge_of : int32 array
        The distinct edge for each edge that was given, or -1.
    passive, by_passive, passive_regions : array, Rows and array
        This process's vertices that are only placed afterwards, their edges and their regions.
    n_anchored : int
        The clusters below this number reach beyond these edges, so no two of them can be merged.
    """

    space: Space
    members: Array
    movable: Array
    by_edge: Rows
    by_member: Rows
    weights: Array
    counted: Array
    classes: Array
    bounds: Array
    degrees_by_relation: Array
    masses: Array
    regions: Array
    edge_of: Array
    passive: Array
    by_passive: Rows
    passive_regions: Array
    n_anchored: int = 0

    def spread(self, of_members: Array, of_passive: Array, missing: float) -> Array:
        """A value for each vertex of this process, given all the members' and its passive ones'."""
        first = self.space.owned.start
        values = np.full(len(self.space.owned), missing, of_members.dtype)
        values[self.members[self.movable] - first] = of_members[self.movable]
        values[self.passive - first] = of_passive
        return values

    @cached_property
    def degrees(self) -> Array:
        """Over all the relations."""
        return reduce(np.add, self.degrees_by_relation.T)

    @property
    def n_pins(self) -> int:
        """Over all processes, with each edge counted once."""
        return int(self.space.total(self.by_edge.sizes[self.counted > 0].sum()))

    @property
    def size(self) -> int:
        return len(self.masses)


class Observer:
    """The distinct edges on all the vertices whose region is not -1, to be looked at in two ways.

    Attributes
    ----------
    hubs : Boolean array
        The vertices that may be better left out, if together they hold much of the volume.
    """

    def __init__(
        self, edges: Incident, space: Space, regions: Array, strata: Strata = SINGLE
    ) -> None:
        self.edges, self.space, self.regions = _with_even_shares(edges), space, regions
        self.distinct, self.strata = distinct_edges(self.edges, strata.starts), strata
        counts = edges_at_each_vertex(edges.by_edge, self.distinct.rows)
        self.counts = space.whole(counts[space.owned.start : space.owned.stop])

    @cached_property
    def hubs(self) -> Array:
        counts, total = self.counts, self.counts.sum()
        # Above the root of the total degree, two vertices would meet by chance alone.
        hubs = counts > max(np.sqrt(total), _HUB_DEGREE * total / np.count_nonzero(counts))
        return hubs & (counts[hubs].sum() > _HUB_VOLUME * total)

    def observed(self, least: float = 1, without_hubs: bool = False) -> Observed:
        """The leaves are passive, as the hubs may be, provided that `least` members remain.

        A leaf is a vertex in one edge. Summed over its labels, it is as likely under any clusters,
        so leaving it out is exact. Kept, it could never pay for its label, and would hide them.
        """
        regions, present = self.regions, self.regions >= 0
        is_member = present & (self.counts > 1) & ~(self.hubs if without_hubs else np.False_)
        # A region that is a single edge has nothing but leaves.
        is_member |= present & (np.bincount(regions + 1, is_member) == 0)[regions + 1]
        is_member = is_member if is_member.sum() >= least else present
        return self.on_members(is_member)

    def on_members(self, is_member: Array) -> Observed:
        """All other vertices that have a region are passive."""
        regions, owned = self.regions, slice(self.space.owned.start, self.space.owned.stop)
        passive = owned.start + np.flatnonzero(((regions >= 0) & ~is_member)[owned])
        members = np.flatnonzero(is_member)
        observed = _on_members(self.edges, self.distinct, self.space, members, passive, self.strata)
        return replace(observed, regions=regions[members], passive_regions=regions[passive])


def observe_part(
    edges: Incident, space: Space, free: Array, labels: Vector, k: int, degrees: Vector
) -> tuple[Observed, Array]:
    """Some of the edges, around the `free` vertices, and the members' labels.

    Only the free vertices can move. The first `k` clusters are anchored: the last `k` members stand
    for their vertices that the edges miss, so that they keep their true sizes and volumes.
    """
    edges = _with_even_shares(edges)
    is_member = np.zeros(space.size, bool)
    is_member[edges.by_edge.indices] = True
    is_member[space.whole(np.flatnonzero(is_member))] = True
    members = np.flatnonzero(is_member)
    part = _on_members(edges, distinct_edges(edges), space, members, members[:0], SINGLE, k)
    own_labels, own_degrees = space.rows(labels, members), space.rows(degrees, members)
    count = max(k, int(own_labels.max()) + 1)
    volumes, sizes = (
        (space.totals_by(labels, amounts, count) - np.bincount(own_labels, own, count))[:k].clip(0)
        for amounts, own in ((degrees, own_degrees), (degrees > 0, None))
    )
    # The free vertices have all their edges here, which gives the unit of the degrees.
    is_free = np.zeros(space.size, bool)
    is_free[free] = True
    is_free = is_free[members]
    known = is_free if len(free) else slice(None)
    unit = own_degrees[known].sum() / part.degrees[: len(members)][known].sum()
    part = replace(
        part,
        movable=part.movable[is_free[part.movable]],
        degrees_by_relation=(np.append(own_degrees, volumes) / unit).astype(np.float32)[:, None],
        masses=np.append(np.ones(len(members)), sizes).astype(np.float32),
        n_anchored=k,
    )
    return part, np.append(own_labels, np.arange(k)).astype(np.int32)


def _with_even_shares(edges: Incident) -> Incident:
    """Move the scale of each edge's pin weights into its weight.

    As with edges, a pin counts by the logarithm of its weight beside the usual one. It never counts
    for more than one draw, or it would pass for a copy of itself.
    """
    by_edge = edges.by_edge
    if by_edge.values is None:
        return edges
    sizes, logs = np.maximum(by_edge.sizes, 1), np.log2(by_edge.values)
    usual = replace(by_edge, values=logs).sums() / sizes
    # Rounding lets copies of an edge match, in whatever order their pins were added up.
    relative = (logs - usual[by_edge.row_of_entry()]).clip(-30, 0)
    shares = np.logaddexp2(0, relative).astype(np.float32)
    # Two valid weights may have a product that overflows or vanishes, and the edge must stay.
    with np.errstate(over="ignore"):
        weights = (edges.weights * (by_edge.sums() / sizes)).clip(1e-300, 1e300)
    weights *= edges.weights > 0
    return edges._replace(by_edge=replace(by_edge, values=shares), weights=weights)


def _on_members(
    edges: Incident,
    distinct: Distinct,
    space: Space,
    members: Array,
    passive: Array,
    strata: Strata,
    n_extra: int = 0,
) -> Observed:
    size = len(members) + n_extra
    by_edge = restricted(edges.by_edge, distinct.rows, members, size)
    by_passive = Rows(np.zeros(1), passive, by_edge.n_rows)
    if len(passive):
        by_passive = restricted(edges.by_edge, distinct.rows, passive, len(passive)).transposed()
    by_member, counted = by_edge.transposed(), edges.counted[distinct.rows]
    own = slice(*members.searchsorted([space.owned.start, space.owned.stop]).tolist())
    weights, degrees = np.empty(by_edge.n_rows), np.zeros((size, len(strata.starts)), np.float32)
    for index, (first, last) in enumerate(pairwise(distinct.bounds)):
        own_weights = np.zeros(by_edge.n_rows)
        own_weights[first:last] = distinct.weights[first:last]
        own_weights = observations(space, by_edge, by_member, own, own_weights, counted)
        own_weights *= strata.weights[index]
        weights[first:last] = own_weights[first:last]
        found = space.whole(by_member.dot(own_weights * (by_edge.sizes > 1))[own])
        degrees[: len(found), index] = found
    return Observed(
        space,
        members,
        np.arange(own.start, own.stop, dtype=np.uint32),
        by_edge,
        by_member,
        weights.astype(np.float32),
        (weights * counted).astype(np.float32),
        _CLASS_LIMITS.searchsorted(edges.by_edge.sizes[distinct.rows], "right").astype(np.uint8),
        distinct.bounds,
        degrees,
        np.ones(size, np.float32),
        np.zeros(size, np.int32),
        distinct.index_of,
        passive,
        by_passive,
        np.zeros(len(passive), np.int32),
    )
