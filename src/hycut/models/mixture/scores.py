"""The model's pass over the vertices: what each cluster is worth to each of them."""

from typing import Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.hashing import hashed
from hycut.base.jit import inline, lean_inline, lean_kernel
from hycut.base.simd import LANES, load, prefetch, store, zeros
from hycut.models.mixture.tally import FIXED, ONE, TRACE, ZERO, Tally

_PINS_AHEAD = np.uint64(32)


class Vertices(NamedTuple):
    """Vertices with their edges. One that the tally has not counted has the label -1."""

    offsets: Array
    edges: Array
    shares: Array
    labels: Array
    degrees: Array


class Clusters(NamedTuple):
    """What a vertex gets from each cluster, apart from its edges.

    It gets `log_size`. For each unit of its degree in a relation it pays `crowding`, since the
    cluster's other edges are less surprising once it has grown. It may move only within one of the
    `regions`.
    """

    log_size: Array
    crowding: Array
    regions: Array


@lean_inline
def _meet(cluster: Any, score: Any, scores: Array, met: Array, n_met: Any) -> Any:
    """Set a cluster's score, listing it in `met` if it is new. Returns the length of that list."""
    is_new, met[n_met] = scores[cluster] == 0, cluster
    scores[cluster] = score + TRACE
    return n_met + np.uint64(is_new)


@lean_inline
def _score_clusters(
    vertex: Any, vertices: Vertices, offsets: Array, tally: Tally, scores: Array, met: Array
) -> tuple[Any, Any]:
    """Add up `join` in `scores`, listing the clusters in `met`. Returns their number and `stay`."""
    own, edges, end = vertices.labels[vertex], vertices.edges, np.uint64(len(vertices.edges) - 1)
    n_met, stay = np.uint64(0), np.float32(tally.unlisted[vertex]) / FIXED if own >= 0 else ZERO
    pins = range(np.uint64(vertices.offsets[vertex]), np.uint64(vertices.offsets[vertex + 1]))
    if len(tally.table):
        width = tally.table.shape[2]
        for block in range(0, width, LANES):
            total = zeros(scores)
            for p in pins:
                share = np.float32(vertices.shares[p]) if len(vertices.shares) else ONE
                total += load(tally.table, 2 * width * edges[p] + block) * share
                if block == 0 and own >= 0:
                    stay += tally.table[edges[p], 1, np.uint32(own)] * share
            store(scores, block, total)
        for cluster in range(np.uint32(width)):
            met[n_met] = cluster
            n_met += np.uint64(scores[cluster] != 0)
        return n_met, stay

    for p in pins:
        far = edges[min(p + _PINS_AHEAD + _PINS_AHEAD, end)]
        prefetch(offsets, far)
        prefetch(tally.n_cells, far)
        near = edges[min(p + _PINS_AHEAD, end)]
        last = min(tally.n_cells[near], tally.listed) - 1
        for part in range(3):
            prefetch(tally.cells, offsets[near] + (last * part >> 1))
        share = np.float32(vertices.shares[p]) if len(vertices.shares) else ONE
        first = np.uint64(offsets[edges[p]])
        for slot in range(first, first + np.uint64(min(tally.n_cells[edges[p]], tally.listed))):
            cell = tally.cells[slot]
            cluster = cell.cluster
            n_met = _meet(cluster, scores[cluster] + share * cell.join, scores, met, n_met)
            stay += cell.stay * (share * np.float32(cluster == np.uint32(own)))
    return n_met, stay


@lean_inline
def _base(clusters: Clusters, cluster: Any, degrees: Array, vertex: Any) -> Any:
    score = clusters.log_size[cluster] - degrees[vertex, 0] * clusters.crowding[cluster, 0]
    for relation in range(1, degrees.shape[1]):
        score -= degrees[vertex, relation] * clusters.crowding[cluster, relation]
    return score


@inline
def _ranked(score: Any, cluster: Any) -> Any:
    """Both in one integer that sorts as the score does, so that the best is found unbranched."""
    bits = np.int64(np.float32(score).view(np.int32))
    return ((bits ^ (bits >> 31 & (2**31 - 1))) + 2**31) << 31 | np.int64(cluster)


@inline
def _score_of(ranked: Any) -> Any:
    bits = (ranked >> 31) - 2**31
    return np.int32(bits ^ (bits >> 31 & (2**31 - 1))).view(np.float32)


@lean_kernel
def find_rivals(
    start: int,
    stop: int,
    rows: Array,
    vertices: Vertices,
    offsets: Array,
    tally: Tally,
    scores: Array,
    met: Array,
    clusters: Clusters,
    always: Array,
    rivals: Array,
    margins: Array,
) -> None:
    """For each listed vertex, the best other cluster that its edges meet, and its own one's lead.

    The clusters in `always` count as met. If there is none, the rival is its own cluster and the
    lead is infinite.
    """
    for i in range(start, stop):
        vertex = rows[i]
        n_met, stay = _score_clusters(vertex, vertices, offsets, tally, scores, met)
        own, degrees = vertices.labels[vertex], vertices.degrees
        for cluster in always:
            n_met = _meet(cluster, scores[cluster], scores, met, n_met)
        region, best = clusters.regions[max(own, 0)], np.int64(-1)
        for j in range(n_met):
            cluster = met[j]
            score, scores[cluster] = (
                scores[cluster] + _base(clusters, cluster, degrees, vertex),
                ZERO,
            )
            allowed = (own < 0) | ((cluster != own) & (clusters.regions[cluster] == region))
            best = max(best, _ranked(score, cluster) | (np.int64(allowed) - 1))
        rivals[i], margins[i] = own, np.inf
        if best >= 0:
            rivals[i] = best & (2**31 - 1)
            margins[i] = stay + _base(clusters, max(own, 0), degrees, vertex) - _score_of(best)


@lean_kernel
def score_all(
    start: int,
    stop: int,
    rows: Array,
    vertices: Vertices,
    offsets: Array,
    tally: Tally,
    scores: Array,
    met: Array,
    clusters: Clusters,
    out: Array,
) -> None:
    """What every cluster is worth to each listed vertex, given all the other labels."""
    for i in range(start, stop):
        vertex = rows[i]
        stay = _score_clusters(vertex, vertices, offsets, tally, scores, met)[1]
        for cluster in range(out.shape[1]):
            score = stay if cluster == vertices.labels[vertex] else scores[cluster]
            out[i, cluster] = score + _base(clusters, cluster, vertices.degrees, vertex)
            scores[cluster] = ZERO


@lean_kernel
def draw_labels(
    start: int,
    stop: int,
    rows: Array,
    vertices: Vertices,
    offsets: Array,
    tally: Tally,
    scores: Array,
    met: Array,
    clusters: Clusters,
    seed: int,
    population: Array,
    crowding: Array,
    asked: Array,
    totals: Array,
    chances: Array,
    drawn: Array,
) -> None:
    """Draw each listed vertex's label given all the others, and give the chance of the `asked` one.

    The clusters that it does not meet are taken together, at the mean `crowding`. One of them is
    drawn as the label of a random one of the `population`, and so in proportion to its size. The
    chances of the clusters that it meets are added to its row of `totals`, if that has any rows.
    """
    for i in range(start, stop):
        vertex = rows[i]
        n_met, stay = _score_clusters(vertex, vertices, offsets, tally, scores, met)
        own, degrees = vertices.labels[vertex], vertices.degrees
        if own >= 0:
            n_met = _meet(np.uint32(own), stay, scores, met, n_met)
        elsewhere = 0.0
        for relation in range(len(crowding)):
            elsewhere -= degrees[vertex, relation] * crowding[relation]
        peak = elsewhere
        for cluster in met[:n_met]:
            peak = max(peak, scores[cluster] + _base(clusters, cluster, degrees, vertex))

        bits = hashed(np.uint64(seed) + np.uint64(vertex))
        label = population[hashed(bits) % np.uint64(len(population))]
        label = label if scores[label] == 0 else own
        total, share_met = 0.0, 0.0
        chance = np.exp(clusters.log_size[asked[vertex]] + elsewhere - peak)
        for cluster in met[:n_met]:
            scores[cluster] = np.exp(
                scores[cluster] + _base(clusters, cluster, degrees, vertex) - peak
            )
            total += scores[cluster]
            share_met += np.exp(clusters.log_size[cluster])
            chance = scores[cluster] if cluster == asked[vertex] else chance
        total += max(1 - share_met, 0.0) * np.exp(elsewhere - peak)
        rest = total * (bits >> np.uint64(11)) * 2.0**-53
        for cluster in met[:n_met]:
            if len(totals):
                totals[i, cluster] += scores[cluster] / total
            label = np.int32(cluster) if 0 <= rest < scores[cluster] else label
            rest, scores[cluster] = rest - scores[cluster], ZERO
        chances[i], drawn[i] = min(chance / total, 1.0), label
