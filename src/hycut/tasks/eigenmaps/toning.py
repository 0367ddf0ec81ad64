"""Keeping a few overwhelming vertices or edges from deciding the eigenvectors."""

import dataclasses
from typing import Any

import numpy as np

from hycut.base.arrays import Array
from hycut.base.backends.choice import BackendLike
from hycut.base.backends.seam import Incidence, maximum
from hycut.base.hypergraph import Hypergraph, is_distributed
from hycut.models.laplacians import MODELS, Expansion, expand
from hycut.tasks.clustering.core import Core, find_core

# A degree is overwhelming from this many times the 95th percentile, which a sample gives.
_OVERWHELMING, _SAMPLE = 5, 2000

# A hub has such a degree, and is in this share of all the edges.
_SHARE_OF_EDGES = 0.25


def toned_core(
    hypergraph: Hypergraph, k: int | None, pair_weights: bool, backend: BackendLike = None
) -> Core:
    """`find_core`, with neither hubs nor knots of heavy edges left to draw the eigenvectors."""

    def without_knots(graph: Hypergraph) -> Core:
        core = find_core(graph, k, pair_weights, backend)
        return dataclasses.replace(core, expansion=_with_knots_toned_down(core.expansion.incidence))

    core = without_knots(hypergraph)
    toned = _with_hubs_toned_down(hypergraph, core.expansion)
    return core if toned is None else without_knots(toned)


def _with_hubs_toned_down(hypergraph: Any, expansion: Expansion) -> Any:
    """Give small pin weights to any vertex in a large share of the edges. None if there is none.

    It says little about any of them, yet would bind all their stray ends into one cluster. Shares
    are by weight, and `expansion` must have no knots left, or their vertices would pass for hubs.
    """
    incidence, degrees = expansion.incidence, expansion.degrees
    space, xp = incidence.vertices, incidence.vertices.xp
    highest, largest = maximum(space, degrees), maximum(incidence.edges, incidence.sizes)
    if highest * largest < _SHARE_OF_EDGES * space.total(degrees.sum()):  # spares most inputs more
        return None
    weights = incidence.weights / maximum(incidence.edges, incidence.weights)
    weights *= incidence.by_edge.sums() / xp.maximum(incidence.sizes, 1)
    least = _SHARE_OF_EDGES * float(incidence.edges.total(weights.sum()))
    if highest < least:
        return None
    degrees = space.whole(degrees)
    limit = _limit(degrees)
    if not (hubs := (degrees >= least) & (degrees > limit)).any():
        return None
    shares = np.ones(len(degrees))
    shares[hubs] = limit / _OVERWHELMING / degrees[hubs]
    if is_distributed(hypergraph):
        return hypergraph.with_scaled_pins(shares)
    shares = shares[hypergraph.pins]
    return Hypergraph.from_arrays(
        hypergraph.offsets,
        hypergraph.pins,
        hypergraph.vertex_ids,
        weights=hypergraph.weights,
        pin_weights=shares if hypergraph.pin_weights is None else shares * hypergraph.pin_weights,
        copy=False,
    )


def _with_knots_toned_down(incidence: Incidence) -> Expansion:
    """Zhou's model, in which no knot of very heavy edges outweighs whole clusters.

    Such edges still outweigh all others at their vertices. They are known by those vertices'
    degrees, so that many copies of an edge fare like one heavy one.
    """
    space, xp = incidence.vertices, incidence.vertices.xp
    heaviest = maximum(incidence.edges, incidence.weights)
    if heaviest != 1:
        incidence = dataclasses.replace(incidence, weights=incidence.weights / heaviest)
    expansion = expand(incidence, MODELS["zhou"])
    degrees = expansion.degrees
    limit = _limit(space.rows(degrees, np.arange(0, space.size, 1 + space.size // _SAMPLE)))
    if maximum(space, degrees) <= limit:
        return expansion
    # The harmonic mean is high only if all of an edge's vertices are, so hubs do not count.
    inverse_means = incidence.by_edge.dot(limit / xp.where(degrees > 0, degrees, limit))
    factors = xp.minimum(inverse_means / xp.maximum(incidence.by_edge.sums(), 1e-300), 1)
    toned = dataclasses.replace(incidence, weights=incidence.weights * factors)
    return expand(toned, MODELS["zhou"])


def _limit(degrees: Array) -> float:
    degrees = np.sort(degrees[degrees > 0])
    return _OVERWHELMING * float(degrees[int(0.95 * len(degrees))]) if len(degrees) else np.inf
