"""What all results offer that put the vertices in clusters."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from hycut.base.arrays import Array
from hycut.base.hypergraph import Hypergraph
from hycut.base.names import id_columns, to_frame

if TYPE_CHECKING:
    from hycut.tasks.explanation.shares import Shares


class Labelled:
    """The edges' side of `labels`, and the overlap between their `k` clusters."""

    hypergraph: Hypergraph
    labels: Array
    k: int

    @cached_property
    def _shares(self) -> "Shares":
        from hycut.tasks.explanation.shares import Shares

        return Shares(self.hypergraph, self.labels, self.k)

    @property
    def edge_labels(self) -> Array:
        """For each edge, the cluster with the most of its pins, by weight; -1 if none is placed."""
        return self._shares.edge_labels

    @cached_property
    def edge_memberships(self) -> Any:
        """A SciPy array of edges x k, with each cluster's share of the edge's placed pins."""
        return self._shares.of_edges.to_scipy().sorted_indices()

    @cached_property
    def memberships(self) -> Any:
        """A SciPy array of vertices x k, with the share of a vertex's edges that go with each.

        A vertex that goes with several clusters is spread over them, however sure its label is. The
        row of a placed vertex sums to 1, and that of any other is empty.
        """
        return self._shares.of_vertices.to_scipy().sorted_indices()

    def columns(self, of: str = "vertices") -> dict[str, Any]:
        """The columns of `to_frame`, which need no pandas."""
        if of != "vertices":
            return self._shares.columns(of)
        return {**id_columns(self.hypergraph), "cluster": self.labels, **self._vertex_columns()}

    def to_frame(self, of: str = "vertices") -> Any:
        """A pandas frame of the "vertices", "edges", "memberships" or "edge_memberships"."""
        return to_frame(self.columns(of))

    def _vertex_columns(self) -> dict[str, Array]:
        raise NotImplementedError
