"""What all results offer that put the vertices in clusters."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from hycut.base.arrays import Array
from hycut.base.errors import InputError
from hycut.base.hypergraph import Hypergraph
from hycut.base.names import id_columns, to_frame

if TYPE_CHECKING:
    from hycut.tasks.explanation.profile import Profile
    from hycut.tasks.explanation.shares import Shares


class Labelled:
    """The edges' side of `labels`, the overlap between their `k` clusters, and their profiles."""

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

    def profile(
        self,
        table: Any = None,
        columns: str | Iterable[str] = (),
        *,
        vertex: str | None = None,
        edge: str | None = None,
        **options: Any,
    ) -> "Profile":
        """Means and shares of further columns in each cluster, against those of the whole.

        Parameters
        ----------
        table : data frame or path, optional
            Any number of rows about each vertex or edge. By default, the columns that `hycut.read`
            set aside with ``profile=``.
        columns : str or several
            Which of the table's columns. Default: all but the ids. One may be a product, such as
            "quantity*price".
        vertex, edge : str, optional
            The column of ids. With `edge`, a row goes to the cluster in `edge_labels`. With
            neither, the vertices are in the column "vertex", or else in a frame's index.
        **options
            `separator`, `decimal`, `sheet` or `encoding`, as for `hycut.read`.
        """
        from hycut.sources.files.options import Options, several
        from hycut.sources.tables.observations import read_observations
        from hycut.tasks.explanation.profile import profile

        hypergraph, key = self._shares.hypergraph, vertex if edge is None else edge
        if vertex is not None and edge is not None:
            raise InputError("The rows are about vertices or edges; give only one column.")
        observations = hypergraph.attributes.origin.profile
        if table is not None:
            reading = Options(profile=several(columns), **options)
            observations = read_observations(table, hypergraph, key, edge is not None, reading)
        elif observations is None or key is not None or several(columns) or options:
            raise InputError("Give a table to profile by, or give its columns to read as profile=.")
        if observations.of_edges:
            return profile(observations, hypergraph.edge_ids, self.edge_labels, self.k)
        return profile(observations, hypergraph.vertex_ids, self.labels, self.k)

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
