"""What a labelling of the vertices says of the edges, and of overlap between the clusters."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from hycut.base.arrays import Array, frozen
from hycut.base.errors import choose
from hycut.base.hypergraph import Hypergraph, check_hypergraph
from hycut.base.names import Kind, id_columns
from hycut.base.rows import Rows
from hycut.tasks.explanation.memberships import by_value, memberships
from hycut.tasks.explanation.overlap import Overlap, overlap

TABLES: dict[str, Kind] = {
    "vertices": "vertex",
    "edges": "edge",
    "memberships": "vertex",
    "edge_memberships": "edge",
}


class Shares:
    """Each edge's and each vertex's shares in `k` clusters, worked out when first asked for."""

    def __init__(self, hypergraph: Hypergraph, labels: Array, k: int) -> None:
        check_hypergraph(hypergraph)
        self.hypergraph, self.labels, self.k = hypergraph, labels, k

    @cached_property
    def overlap(self) -> Overlap:
        return overlap(self.hypergraph.by_edge, self.labels, self.k)

    @cached_property
    def edge_labels(self) -> Array:
        return frozen(self.overlap.homes)

    @cached_property
    def cells(self) -> Rows:
        return self.overlap.cells(self.hypergraph.by_edge, self.labels, self.k)

    @cached_property
    def of_edges(self) -> Rows:
        cells = self.cells
        return replace(cells, values=cells.values_or_empty / cells.sums().repeat(cells.sizes))

    @cached_property
    def of_vertices(self) -> Rows:
        return memberships(self.hypergraph, self.labels, self.cells)

    def columns(self, of: str) -> dict[str, Any]:
        """The table of the "edges", the "memberships" or the "edge_memberships"."""
        kind = choose("table", of, TABLES)
        if of == "edges":
            totals = np.where(self.edge_labels < 0, np.nan, self.cells.sums())
            columns = {"cluster": self.edge_labels, "share": self.overlap.at_home / totals}
            return {**id_columns(self.hypergraph, "edge"), **columns}
        rows = self.of_edges if kind == "edge" else self.of_vertices
        order = by_value(rows, rows.values_or_empty)
        return {
            **id_columns(self.hypergraph, kind, rows.row_of_entry()),
            "cluster": rows.indices[order].astype(np.int32),
            "share": rows.values_or_empty[order],
        }
