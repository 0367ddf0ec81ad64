"""Laying a hypergraph's pins out on the grid, evenly whatever the degrees."""

from typing import Any

import numpy as np

from hycut.base.arrays import Array, offsets_of
from hycut.base.backends.cpu.matrix import CpuMatrix
from hycut.base.backends.mpi.collectives import check_share, exchanged, reduced, sent
from hycut.base.backends.mpi.components import joint_components
from hycut.base.backends.mpi.matrix import MpiMatrix
from hycut.base.backends.mpi.space import MpiSpace
from hycut.base.backends.seam import Incidence
from hycut.base.rows import Rows

# The dense work on a vertex costs about as much as this many pins.
_VERTEX_WORK = 8

_HISTOGRAM_BITS = 16
_MOST_IMBALANCE = 1.05


def lay_out(backend: Any, edges: Rows, weights: Array, delivered: range | None) -> Incidence:
    """The incidence of a hypergraph of which each rank brings some whole `edges`.

    Vertices keep their order, and are cut into stripes of equal work. Edges are dealt like cards,
    so that every stripe's pins spread evenly along its row of the grid.
    """
    comm, n_vertices = backend.comm, edges.n_columns
    if edges.values is not None:
        edges = edges.keep_entries(edges.values > 0)
    row_team, column_team = backend.teams(n_vertices, comm.allreduce(edges.n_rows))
    loads = comm.allgather(len(edges.indices))
    if column_team.size > 1 or max(loads) > _MOST_IMBALANCE * np.mean(loads):
        edges, weights = _dealt(comm, edges, weights)
    if column_team.size > 1:
        check_share(comm, len(edges.indices))

    bounds = balanced_bounds(comm, edges.indices, n_vertices, column_team.size, _VERTEX_WORK)
    first, last = bounds[column_team.rank : column_team.rank + 2].tolist()
    shares = np.diff(np.arange(row_team.size + 1) * (last - first) // row_team.size)
    vertex_space = MpiSpace(comm, row_team, int(shares[row_team.rank]), delivered)
    edge_space = MpiSpace(comm, column_team, edges.n_rows)

    block = edges if column_team.size == 1 else _crossing(column_team, edges, bounds)
    transpose = block.transposed()
    known_transpose = transpose if block is edges else None
    return Incidence(
        MpiMatrix(CpuMatrix(block, edge_space), vertex_space, edge_space),
        MpiMatrix(CpuMatrix(transpose, vertex_space), edge_space, vertex_space),
        weights,
        edges.sizes,
        lambda active: joint_components(comm, edges, active, known_transpose, vertex_space.owned),
        edges,
        None,
    )


def _dealt(comm: Any, edges: Rows, weights: Array) -> tuple[Rows, Array]:
    """Deal the edges largest first, each rank starting with itself."""
    hands = np.empty(edges.n_rows, np.uint32)
    hands[np.argsort(-edges.sizes, kind="stable")] = (
        np.arange(edges.n_rows) + comm.rank
    ) % comm.size
    order = Rows.grouping(hands, comm.size)
    dealt = sent(comm, edges.take(order.indices), order.sizes, edges.n_columns)
    return dealt, exchanged(comm, weights[order.indices], order.sizes)


def balanced_bounds(comm: Any, pins: Array, size: int, count: int, own_work: int) -> Array:
    """Cut ``range(size)`` into `count` runs of equal work: where each starts, then `size`.

    A number's work is how often it occurs among all ranks' `pins`, plus `own_work`.
    """
    if count == 1:
        return np.array([0, size])
    shift = max(size.bit_length() - _HISTOGRAM_BITS, 0)
    counts = reduced(comm, np.bincount(pins >> shift, minlength=(size >> shift) + 1))
    work = offsets_of(counts + (own_work << shift))
    return np.minimum(work.searchsorted(np.arange(count + 1) * work[-1] / count) << shift, size)


def _crossing(column_team: Any, edges: Rows, bounds: Array) -> Rows:
    """The pins of the whole column's edges that fall in this rank's stripe of vertices."""
    stripe = (bounds.searchsorted(edges.indices, "right") - 1).astype(np.uint32)
    order = Rows.grouping(stripe, column_team.size).indices
    cells = stripe.astype(np.int64) * edges.n_rows + edges.row_of_entry()
    stacked = Rows(
        offsets_of(np.bincount(cells, minlength=column_team.size * edges.n_rows)),
        (edges.indices - bounds[stripe])[order],
        edges.n_columns,
        None if edges.values is None else edges.values[order],
    )
    width = int(np.diff(bounds)[column_team.rank])
    return sent(column_team, stacked, np.full(column_team.size, edges.n_rows), width)
