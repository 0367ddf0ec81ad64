"""How strongly the vertices are tied inside their clusters, against chance."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.hypergraph import Hypergraph
from hycut.tasks.explanation.overlap import Overlap


class Ties(NamedTuple):
    """The weight of each vertex's ties: `inside` its cluster, there `by_chance`, and in `total`.

    An edge ties a vertex by its weight, shared out among its other vertices. Chance deals a
    vertex's ties to all the others in proportion to their own.
    """

    inside: Array
    by_chance: Array
    total: Array


def ties(graph: Hypergraph, labels: Array, counts: Overlap, projected: bool) -> Ties:
    """`counts` has the numbers of pins. If `projected`, an edge's weight is that of each pair."""
    others = np.maximum(graph.sizes - 1, 0)
    per_pair = (
        graph.weights
        / graph.weights.max(initial=1e-300)
        / (1 if projected else np.maximum(others, 1))
    )
    per_pin = per_pair.repeat(graph.sizes)
    per_pin *= counts.together - 1
    if graph.pin_weights is not None:
        per_pin *= graph.pin_weights
    placed = labels >= 0
    total = graph.by_vertex.dot(per_pair * others) * placed
    # Whatever its pin weights, a vertex is one of the others in an edge, as it is for `inside`.
    presence = replace(graph.by_vertex, values=None).dot(per_pair * others) * placed
    peers = np.bincount(labels + 1, presence)[labels + 1] - presence
    by_chance = total * (peers / np.maximum(presence.sum() - presence, 1e-300))
    return Ties(np.bincount(graph.pins, per_pin, graph.n_vertices) * placed, by_chance, total)


def ratio(numerators: Array, denominators: Array) -> Array:
    """The quotients, with NaN where there is nothing to divide by."""
    quotients = np.full(np.shape(numerators), np.nan)
    return np.divide(numerators, denominators, out=quotients, where=denominators > 0)
