"""`hycut.anomalies`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from hycut.base.arrays import Array, Rng, frozen
from hycut.base.errors import InputError, choose, whole_number
from hycut.base.hypergraph import Hypergraph
from hycut.base.names import id_columns, to_frame
from hycut.base.progress import progress
from hycut.tasks.clustering.cluster import cluster
from hycut.tasks.clustering.core import Stack
from hycut.tasks.clustering.result import Clustering
from hycut.tasks.explanation.evidence import Evidence
from hycut.tasks.explanation.figures import highest

if TYPE_CHECKING:
    from hycut.base.costs import CostLike


@dataclass(frozen=True, eq=False, repr=False)
class Anomalies:
    """How badly each edge and each vertex fits a clustering, in bits. Higher is worse.

    Attributes
    ----------
    clustering : Clustering
    edge_scores : array aligned with ``hypergraph.edges``
        log2 of the odds that an edge's vertices came together by chance rather than through the
        clusters. NaN for an edge that joins no two placed vertices, or that holds them all.
    vertex_scores : array aligned with ``hypergraph.vertices``
        log2 of the odds of the vertex's runner-up against its cluster. NaN if it is unplaced.
    """

    clustering: Clustering
    edge_scores: Array
    vertex_scores: Array

    def worst_edges(self, count: int = 10) -> Array:
        """The ids of the edges that fit worst, from the very worst."""
        return self.columns("edges", count)["edge"].array

    def worst_vertices(self, count: int = 10) -> Array:
        """The ids of the vertices that fit worst, from the very worst."""
        return self.columns("vertices", count)["vertex"].array

    def columns(self, of: str = "edges", count: int | None = None) -> dict[str, Any]:
        """The columns of `to_frame`, which need no pandas."""
        result, hypergraph = self.clustering, self.clustering.hypergraph
        scores = choose("kind", of, {"edges": self.edge_scores, "vertices": self.vertex_scores})
        scored = np.flatnonzero(~np.isnan(scores))
        count = len(scored) if count is None else whole_number("count", count)
        worst = scored[highest(scores[scored], count)]
        if of == "vertices":
            return {
                **id_columns(hypergraph, "vertex", worst),
                "score": scores[worst],
                "cluster": result.labels[worst],
                "runner_up": result.runner_up[worst],
            }
        overlap = result.explanation.overlap
        return {
            **id_columns(hypergraph, "edge", worst),
            "score": scores[worst],
            "size": hypergraph.sizes[worst],
            "cluster": overlap.homes[worst],
            "in_cluster": overlap.at_home[worst].astype(np.int32),
        }

    def to_frame(self, of: str = "edges") -> Any:
        """A pandas frame of the "edges" or the "vertices" that have a score, worst first.

        An edge's cluster is the one that has the most of its vertices: `in_cluster` of `size`.
        """
        return to_frame(self.columns(of))

    def __repr__(self) -> str:
        edges, vertices = self.worst_edges(3).tolist(), self.worst_vertices(3).tolist()
        return f"Anomalies(k={self.clustering.k}, worst edges {edges}, worst vertices {vertices})"


def anomalies(
    source: Hypergraph | Clustering,
    k: int | None = None,
    *,
    cost: "CostLike | None" = None,
    rng: Rng = None,
) -> Anomalies:
    """Find the edges and the vertices that fit the clusters worst.

    Each edge is taken to draw its own mixture of clusters, as narrow or broad as is usual for edges
    of its size. So an edge that spans clusters stands out most where its like seldom do.

    Parameters
    ----------
    source : Hypergraph or Clustering
    k, cost, rng
        For a hypergraph, how to cluster it first; see `hycut.cluster`.

    Examples
    --------
    >>> teams = {f"a{i}": [i, (i + 1) % 5, (i + 2) % 5] for i in range(5)}
    >>> teams |= {f"b{i}": [5 + i, 5 + (i + 1) % 5, 5 + (i + 2) % 5] for i in range(5)}
    >>> anomalies(Hypergraph(teams | {"odd": [0, 2, 7]}), 2).worst_edges(1).tolist()
    ['odd']
    """
    if not isinstance(source, Clustering):
        source = cluster(source, k, cost="all-or-nothing" if cost is None else cost, rng=rng)
    elif k is not None or cost is not None or rng is not None:
        raise InputError("A Clustering has its clusters already; leave out k, cost and rng.")
    if source.k == 1:
        raise InputError(
            "There is only one cluster, so nothing can be out of place. Give a k of 2 or more."
        )
    progress("Scoring the edges")
    evidence, explanation = Evidence(Stack(source.hypergraph), source.labels), source.explanation
    if "verdict" not in vars(explanation) and explanation.stack.graph is source.hypergraph:
        explanation.verdict = evidence.verdict()  # it would fit the same model again
    return Anomalies(source, frozen(-evidence.edge_gains()), frozen(-explanation.verdict.margins))
