"""The measures of a partition into blocks: its connectivity and its imbalance."""

import math

import numpy as np

from hycut.base.arrays import Array
from hycut.base.hypergraph import Hypergraph
from hycut.base.jit import lean_kernel


def connectivity(hypergraph: Hypergraph, labels: Array) -> float:
    """The sum over the edges of the weight times one less than the blocks met. -1 is no block."""
    counts, seen = np.zeros(hypergraph.n_edges), np.full(labels.max(initial=0) + 1, -1)
    _count_blocks(hypergraph.offsets, hypergraph.pins, labels.astype(np.int32), seen, counts)
    return float((hypergraph.weights * (counts - 1).clip(0)).sum())


def even_share(weights: Array, k: int) -> float:
    """What each block would ideally weigh. Whole numbers round it up, as no block can have less."""
    share = float(weights.sum()) / k
    return float(math.ceil(share)) if are_whole(weights) else share


def are_whole(weights: Array) -> bool:
    return bool((weights == np.floor(weights)).all())


def imbalance(weights: Array, labels: Array, k: int) -> float:
    """By what share the heaviest block exceeds the `even_share`."""
    placed = labels >= 0
    heaviest = np.bincount(labels[placed], weights[placed]).max(initial=0)
    return max(float(heaviest / even_share(weights[placed], k)) - 1, 0.0) if heaviest else 0.0


def vertex_weights_of(hypergraph: Hypergraph) -> Array:
    weights = hypergraph.vertex_weights
    return np.ones(hypergraph.n_vertices) if weights is None else weights


@lean_kernel
def _count_blocks(offsets: Array, pins: Array, labels: Array, seen: Array, counts: Array) -> None:
    for edge in range(len(counts)):
        for pin in range(offsets[edge], offsets[edge + 1]):
            block = labels[pins[pin]]
            if block >= 0:
                counts[edge] += seen[block] != edge
                seen[block] = edge
