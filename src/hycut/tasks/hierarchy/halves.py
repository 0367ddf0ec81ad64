"""Splitting one part in two."""

import numpy as np

from hycut.base.arrays import Array
from hycut.base.costs import Singletons
from hycut.base.hypergraph import Hypergraph
from hycut.models.cuts.measures import cuts_and_volumes, degrees, priced
from hycut.models.cuts.spectral import spectral_cut
from hycut.models.cuts.splits import BoundedCut
from hycut.models.mixture.embedding import Embedding
from hycut.models.mixture.fit import Mixture
from hycut.models.mixture.search import descend_from
from hycut.tasks.clustering.cluster import cluster
from hycut.tasks.clustering.core import find_core
from hycut.tasks.clustering.gap import is_noise
from hycut.tasks.hierarchy.parts import Part

METHODS = dict.fromkeys(["auto", "sweep", "bisect"])


def halve(
    part: Part, method: str, quick: bool, rng: np.random.Generator
) -> tuple[Array, tuple[float, ...]]:
    """A mask of the side with fewer vertices, and the measures that a `Split` ends with."""
    size, graph, ties = len(part.members), part.linear[0], part.ties
    # A side is 0, 1, or -1 for neither.
    sides, lower_bound = 2 * np.arange(size) // size, np.nan
    if size == 2:
        lower_bound = np.nan if method == "auto" else np.inf
    elif ties is not None and ties is not graph and _knows_better(ties, graph):
        sides, graph = cluster(ties, 2, rng=rng).labels, ties
    elif graph.connecting.any() and method == "auto":
        sides = _by_clustering(part, quick, rng)
    elif graph.connecting.any():
        sides, lower_bound = _by_cutting(part, method, rng)
    moved = _completed(sides, graph, ties)

    hypergraph, cost = part.hypergraph, part.cost
    amounts = degrees(hypergraph, cost, "default" if method == "bisect" else _volumes(part))
    cuts, volumes = cuts_and_volumes(priced(hypergraph, cost), moved.view(np.int8), 2, amounts)
    if not volumes.all():
        return moved, (float(cuts[0]), np.nan, np.nan, np.nan)
    conductance = cuts[0] / volumes.min()
    measures = cuts[0], conductance, (cuts / volumes).sum(), np.minimum(lower_bound, conductance)
    return moved, tuple(map(float, measures))


def _knows_better(ties: Hypergraph, graph: Hypergraph) -> bool:
    """Whether dropping left no edge at all, or the part falls apart even with nothing dropped."""
    if not graph.connecting.any():
        return bool(ties.connecting.any())
    return _has_fragments(ties) and find_core(ties, 2).n_components > 1


def _has_fragments(graph: Hypergraph) -> bool:
    return bool(np.count_nonzero(np.bincount(graph.components) > 1) > 1)


def _volumes(part: Part) -> str:
    """Singleton costs keep singleton volumes, even on triples, where they are complete."""
    if not isinstance(part.cost, Singletons):
        return "default"
    # A vertex that clipping has tied to others needs a volume, though parting it costs nothing.
    idle = degrees(part.hypergraph, part.cost, "singleton") == 0
    return "default" if part.linear[0].by_vertex.sizes[idle].any() else "singleton"


def _completed(sides: Array, graph: Hypergraph, ties: Hypergraph | None) -> Array:
    """The smaller side, once each fragment has joined the one it is tied to, or the larger."""
    stray = sides < 0
    moved = sides == int(np.count_nonzero(sides == 1) <= np.count_nonzero(sides == 0))
    if ties is not None and stray.any():
        leaning = ties.by_edge.dot(np.where(stray, 0.0, 2.0 * moved - 1)) * ties.weights
        pulls = np.bincount(graph.components, ties.by_vertex.dot(leaning) * stray)
        moved |= stray & (pulls[graph.components] > 0)
    # Of equal sides, the one with the first vertex stays.
    return ~moved if 2 * np.count_nonzero(moved) + moved[0] > len(moved) else moved


def _by_clustering(part: Part, quick: bool, rng: np.random.Generator) -> Array:
    """`cluster`, or only its descent from the second eigenvector, if `quick` or on noise."""
    graph, projected = part.linear
    core = find_core(graph, 2, projected)
    if len(core.sizes) == 1 and (quick or is_noise(core, rng)):
        mixture = Mixture(core.observer(2).observed(2))
        halves = Embedding(mixture.observed, np.zeros(mixture.observed.size, bool), rng).groups(2)
        if descend_from(halves, mixture, 2, rng):
            return mixture.all_labels()
    return cluster(part.hypergraph, 2, cost=part.cost, rng=rng).labels


def _by_cutting(part: Part, method: str, rng: np.random.Generator) -> tuple[Array, float]:
    """The sides, and a lower bound on conductance or NaN."""
    placed, core = _core(part)
    found: BoundedCut
    if method == "sweep":
        found = spectral_cut(
            core.hypergraph, core.cost, objective="normalized-cut", volumes=_volumes(core), rng=rng
        )
    else:
        from hycut.tasks.bisection.bisect import bisect

        found = bisect(core.hypergraph, core.cost, rng=rng)
    sides = np.full(len(placed), -1, np.int8)
    sides[placed] = found.mask
    return sides, np.nan if found.lower_bound is None or core.is_projection else found.lower_bound


def _core(part: Part) -> tuple[Array, Part]:
    """A fragment is the cheapest thing to cut off, and would use up a cluster."""
    graph, projected = part.linear
    if graph.components.any():
        placed = find_core(graph, 2, projected).placed
        return placed, part.without_strays(placed)
    return np.ones(graph.n_vertices, bool), part
