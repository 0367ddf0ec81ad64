"""The result of `hycut.cluster`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array, frozen
from hycut.base.errors import require, whole_number
from hycut.base.hypergraph import Hypergraph

if TYPE_CHECKING:
    from hycut.tasks.explanation.figures import Explanation


class Candidate(NamedTuple):
    """A number of clusters that was considered.

    Attributes
    ----------
    k : int
    gap : float
        From the k-th eigenvalue to the next, or NaN if the spectrum was not computed that far.
    saving : float or None
        Bits per vertex that the clusters save in describing the edges, after paying for the labels.
        Noise cannot be compressed, so it must be positive. None if this k was not tried.
    """

    k: int
    gap: float
    saving: float | None


@dataclass(frozen=True, eq=False, repr=False)
class Clustering:
    """Clusters of a hypergraph's vertices, with the evidence for them.

    The explanations are worked out when first asked for, most in a few passes over the pins.

    Attributes
    ----------
    hypergraph : Hypergraph
    labels : int32 array aligned with ``hypergraph.vertices``
        From 0, the largest cluster, to ``k - 1``; -1 for a vertex that cannot be placed.
    k : int
    method : str
        How the labels were reached.
    eigenvalues : array
        The low end of the spectrum, roughly, if a clear gap was worth looking for.
    unplaced : mapping from reason to the number of vertices labelled -1 for it
    candidates : tuple of Candidate
        If k was chosen: the choice, then the runners-up.
    cost : name or object from `hycut.costs`
    sizes : array
        The number of vertices in each cluster.

    Examples
    --------
    >>> import hycut
    >>> teams = {"red": [1, 2, 3], "pair": [1, 2], "link": [3, 4], "blue": [4, 5, 6], "duo": [5, 6]}
    >>> result = hycut.cluster(hycut.Hypergraph(teams), 2)
    >>> [edges.tolist() for edges in result.characteristic_edges(1)]
    [['red'], ['blue']]
    >>> result.conductances.round(3).tolist(), round(result.lower_bound, 3)
    ([0.167, 0.167], 0.078)
    """

    hypergraph: Hypergraph
    labels: Array
    k: int
    method: str
    eigenvalues: Array
    unplaced: Mapping[str, int]
    candidates: tuple[Candidate, ...]
    cost: Any
    sizes: Array

    @cached_property
    def levels(self) -> tuple["Clustering", ...]:
        """Up to a dozen clusterings from coarse to fine, this one among them.

        Each subdivides the one before. They take a few times as long to find as this one did.
        """
        from hycut.tasks.clustering.levels import nested_labels

        def level(labels: Array) -> Clustering:
            sizes = frozen(np.bincount(labels + 1)[1:])
            if len(sizes) == self.k:
                return self
            how = f"{'merged' if len(sizes) < self.k else 'split'} from {self.k} clusters"
            return replace(
                self, labels=frozen(labels), k=len(sizes), sizes=sizes, method=how, candidates=()
            )

        return tuple(map(level, nested_labels(*self.explanation.linearized, self.labels)))

    @cached_property
    def explanation(self) -> "Explanation":
        """The figures below by position rather than by id, for the report and the like."""
        from hycut.tasks.explanation.figures import Explanation

        return Explanation(self.hypergraph, self.labels, self.sizes, self.cost)

    @property
    def conductances(self) -> Array:
        """Each cluster's `hycut.conductance` under `cost`. NaN if it has all of the volume."""
        return self.explanation.conductances

    @property
    def lower_bound(self) -> float | None:
        """For two clusters, a conductance that no set of vertices goes below.

        It is that of `hycut.spectral_cut`, and takes an eigenvector to find. None if k is not 2 or
        the bound cannot be certified under `cost`; 0 if the hypergraph is in several pieces.
        """
        return self.explanation.lower_bound

    @property
    def confidence(self) -> Array:
        """For each vertex, the probability that it is in the right cluster, or NaN if unplaced.

        It allows for the other vertices' labels being uncertain too, by sampling them.
        """
        return self.explanation.confidence

    @property
    def runner_up(self) -> Array:
        """The likeliest other cluster for each vertex, or -1 if there is none."""
        return self.explanation.verdict.rivals

    def central_vertices(self, count: int = 5) -> list[Array]:
        """For each cluster, the ids of the vertices most tied to it, beyond chance."""
        found = self.explanation.central(whole_number("count", count))
        return [self.hypergraph.vertex_ids.take(vertices).array for vertices in found]

    def characteristic_edges(self, count: int = 5) -> list[Array]:
        """For each cluster, the ids of the edges that hold the most of it and the least else.

        They are ranked by the correlation between being in the edge and being in the cluster.
        """
        found = self.explanation.characteristic(whole_number("count", count))
        return [self.hypergraph.edge_ids.take(traits.edges).array for traits in found]

    def cluster_columns(self, count: int = 5) -> dict[str, Any]:
        """The columns of `cluster_table`, which need no pandas."""
        return {
            "cluster": np.arange(self.k),
            "size": self.sizes,
            "conductance": self.conductances,
            "confidence": self.explanation.means(self.confidence),
            "central_vertices": [ids.tolist() for ids in self.central_vertices(count)],
            "characteristic_edges": [ids.tolist() for ids in self.characteristic_edges(count)],
        }

    def cluster_table(self, count: int = 5) -> Any:
        """A pandas frame with a row for each cluster, naming `count` vertices and edges of each."""
        return require("pandas", "pandas").DataFrame(self.cluster_columns(count))

    def to_frame(self) -> Any:
        """A pandas frame with the columns vertex, cluster, confidence and runner_up."""
        return require("pandas", "pandas").DataFrame(
            {
                "vertex": self.hypergraph.vertices,
                "cluster": self.labels,
                "confidence": self.confidence,
                "runner_up": self.runner_up,
            }
        )

    def __repr__(self) -> str:
        sizes = np.array2string(self.sizes, threshold=12, separator=", ", max_line_width=200)
        return f"Clustering(k={self.k}, sizes={sizes}, unplaced={sum(self.unplaced.values())})"

    def _repr_html_(self) -> str:
        from hycut.tasks.explanation.markup import for_notebook

        return for_notebook(self)
