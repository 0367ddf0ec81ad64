"""The result of `hycut.cluster`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array, frozen
from hycut.base.errors import InputError, whole_number
from hycut.base.hypergraph import Hypergraph
from hycut.base.names import display_names, to_frame
from hycut.tasks.labelled import Labelled

if TYPE_CHECKING:
    from hycut.tasks.clustering.core import Stack
    from hycut.tasks.explanation.figures import Explanation
    from hycut.tasks.relations.weighing import Relation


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
class Clustering(Labelled):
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
    relations : tuple of Relation
        If there were features or several hypergraphs: each one's name, weight and a remark.
    features : Hypergraph or None
        The words and values among the features, as edges, if they counted.

    Examples
    --------
    >>> import hycut
    >>> teams = {"red": [1, 2, 3], "pair": [1, 2], "link": [3, 4], "blue": [4, 5, 6], "duo": [5, 6]}
    >>> result = hycut.cluster(hycut.Hypergraph(teams), 2)
    >>> [edges.tolist() for edges in result.characteristic_edges(1)]
    [['red'], ['blue']]
    >>> result.edge_labels.tolist(), result.lifts.round(2).tolist()
    ([0, 0, 0, 1, 1], [2.08, 2.08])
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
    relations: tuple["Relation", ...] = ()
    features: Hypergraph | None = None
    _stack: "Stack | None" = None

    @cached_property
    def levels(self) -> tuple["Clustering", ...]:
        """Up to a dozen clusterings from coarse to fine, this one among them.

        Each subdivides the one before. They take a few times as long to find as this one did.
        """
        return self._nested(finer=True)

    def _nested(self, finer: bool) -> tuple["Clustering", ...]:
        from hycut.tasks.clustering.levels import nested_labels

        def level(labels: Array) -> Clustering:
            sizes = frozen(np.bincount(labels + 1)[1:])
            if len(sizes) == self.k:
                return self
            how = f"{'merged' if len(sizes) < self.k else 'split'} from {self.k} clusters"
            return replace(
                self, labels=frozen(labels), k=len(sizes), sizes=sizes, method=how, candidates=()
            )

        return tuple(map(level, nested_labels(self.explanation.stack, self.labels, finer)))

    @cached_property
    def explanation(self) -> "Explanation":
        """The figures below by position rather than by id, for the report and the like."""
        from hycut.tasks.explanation.figures import Explanation

        return Explanation(self._shares, self.sizes, self.cost, self._stack, self.features)

    @property
    def lifts(self) -> Array:
        """How many times as strongly each cluster is tied together as it would be by chance.

        Shuffled labels give 1, whatever the sizes of the edges. NaN for a single vertex.
        """
        return self.explanation.lifts

    @property
    def lift(self) -> float:
        """The same for all the clusters together."""
        inside, by_chance, _ = map(np.sum, self.explanation.cluster_ties)
        return float(inside / by_chance) if by_chance else np.nan

    @cached_property
    def cluster_names(self) -> list[str]:
        """Each cluster's three most central vertices or, if those are codes, its telling values."""
        from hycut.tasks.explanation.naming import cluster_name, vocabulary

        words = vocabulary(self.hypergraph)
        return [cluster_name(self.explanation, cluster, words) for cluster in range(self.k)]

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
        return [self.hypergraph.vertex_ids.take(own).array for own in self._central(count)]

    def characteristic_edges(self, count: int = 5) -> list[Array]:
        """For each cluster, the ids of the edges that hold the most of it and the least else.

        They are ranked by the correlation between being in the edge and being in the cluster.
        """
        return [self.hypergraph.edge_ids.take(own).array for own in self._characteristic(count)]

    def characteristic_features(self, count: int = 5) -> list[Array]:
        """The same for the words and values among the `features`. Empty if there are none."""
        count, marks = whole_number("count", count), self.explanation.of_features
        if marks is None:
            return [np.empty(0, object)] * self.k
        found = (marks.characteristic(cluster, count).edges for cluster in range(self.k))
        return [marks.hypergraph.edge_ids.take(own).array for own in found]

    def _central(self, count: int) -> list[Array]:
        count = whole_number("count", count)
        return [self.explanation.central(cluster, count) for cluster in range(self.k)]

    def _characteristic(self, count: int) -> list[Array]:
        count = whole_number("count", count)
        return [self.explanation.characteristic(cluster, count).edges for cluster in range(self.k)]

    def cluster_columns(self, count: int = 5) -> dict[str, Any]:
        """The columns of `cluster_table`, which need no pandas."""
        hypergraph = self.hypergraph
        central, edges = self._central(count), self._characteristic(count)
        columns = {
            "cluster": np.arange(self.k),
            "name": self.cluster_names,
            "size": self.sizes,
            "lift": self.lifts,
            "conductance": self.conductances,
            "confidence": self.explanation.totals(self.confidence) / self.sizes,
            "central_vertices": [hypergraph.vertex_ids.take(v).array.tolist() for v in central],
            "characteristic_edges": [hypergraph.edge_ids.take(e).array.tolist() for e in edges],
        }
        if self.features is not None:
            marks = self.characteristic_features(count)
            columns["characteristic_features"] = [own.tolist() for own in marks]
        if hypergraph.vertex_names is not None:
            columns["central_names"] = [display_names(hypergraph, "vertex", v) for v in central]
        if hypergraph.edge_names is not None:
            columns["characteristic_names"] = [display_names(hypergraph, "edge", e) for e in edges]
        return columns

    def cluster_table(self, count: int = 5) -> Any:
        """A pandas frame with a row for each cluster, naming `count` vertices and edges of each."""
        return to_frame(self.cluster_columns(count))

    def _vertex_columns(self) -> dict[str, Array]:
        return {"confidence": self.confidence, "runner_up": self.runner_up}

    def __repr__(self) -> str:
        sizes = np.array2string(self.sizes, threshold=12, separator=", ", max_line_width=200)
        return f"Clustering(k={self.k}, sizes={sizes}, unplaced={sum(self.unplaced.values())})"

    def _repr_html_(self) -> str:
        from hycut.tasks.explanation.markup import for_notebook

        return for_notebook(self)


def check_clustering(result: object) -> None:
    if not isinstance(result, Clustering):
        raise InputError(f"Expected the result of hycut.cluster, not {type(result).__name__}.")
