"""Tall blocks whose rows are split among the ranks."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from hycut.base.arrays import Array, aligned_empty, offsets_of
from hycut.base.backends.cpu.space import CpuSpace
from hycut.base.backends.mpi.collectives import (
    MPI,
    exchanged,
    joined,
    owned_range,
    reduced,
    reserve,
    row_type,
    sent,
)
from hycut.base.backends.seam import Assignment, Incident
from hycut.base.rows import Rows


class MpiSpace(CpuSpace):
    """A `Space` of which this rank owns `count` rows, and shares a stripe with the ranks of `team`.

    Attributes
    ----------
    delivered : range or None
        The rows that the caller on this rank has ids for, or None for all.
    bytes_received : int
        What products have brought to this rank so far.
    """

    def __init__(self, comm: Any, team: Any, count: int, delivered: range | None = None) -> None:
        self.comm, self.team, self.delivered = comm, team, delivered
        self.owned, self.size = owned_range(comm, count), comm.allreduce(count)
        self.counts = np.array(team.allgather(count))
        self.starts = offsets_of(self.counts)
        self.stripe_size = int(self.starts[-1])
        self.bytes_received = 0
        self._buffer = np.empty(0)

    def local(self, array: Array) -> Array:
        return array[self.owned.start : self.owned.stop]

    def whole(self, block: Array) -> Array:
        return joined(self.comm, block)

    def deliver(self, block: Array) -> Array:
        if self.delivered is None:
            return self.whole(block)
        bounds = np.array([0, *self.comm.allgather(self.delivered.stop)])
        return exchanged(self.comm, block, np.diff(bounds.clip(self.owned.start, self.owned.stop)))

    def incident(self, edges: Rows, weights: Array) -> Incident:
        comm, stops = self.comm, np.array(self.comm.allgather(self.owned.stop))
        owners = stops.searchsorted(edges.indices, "right")
        pairs = np.unique(owners * edges.n_rows + edges.row_of_entry())
        ranks, copies = np.divmod(pairs, max(edges.n_rows, 1))
        counts = np.bincount(ranks, minlength=comm.size)
        # The lowest rank that gets an edge counts it.
        counted = np.zeros(len(copies), bool)
        counted[np.unique(copies, return_index=True)[1]] = True
        rest = (exchanged(comm, array, counts) for array in (weights[copies], counted))
        return Incident(sent(comm, edges.take(copies), counts, self.size), *rest)

    def on_host(self, count: int) -> "MpiSpace":
        return MpiSpace(self.comm, self.comm, count)

    def total(self, partial: Any) -> Array:
        return reduced(self.comm, partial)

    def summed(self, partial: Array) -> Array:
        return self.total(partial)

    def largest(self, partial: Any) -> Array:
        # An empty rank's stand-in value may be of another type than the others' real ones.
        return reduced(self.comm, np.asarray(partial, np.float64), MPI.MAX)

    def reserve(self, job: str, needed: float) -> None:
        reserve(self.comm, job, needed)

    def rows(self, block: Array, indices: Array) -> Array:
        found = np.zeros((len(indices), *block.shape[1:]), block.dtype)
        mine = (indices >= self.owned.start) & (indices < self.owned.stop)
        found[mine] = block[indices[mine] - self.owned.start]
        return self.total(found)

    def coarse_panel(self) -> Array:
        return super().coarse_panel() if self.team.size == 1 else self.panel(np.float32)

    def draw(self, weights: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        running = weights.cumsum(dtype=np.float64)
        bounds = np.cumsum([0.0, *self.comm.allgather(running[-1] if len(running) else 0.0)])
        low, high = bounds[self.comm.rank : self.comm.rank + 2]
        targets = np.sort(rng.random(count)) * bounds[-1]
        drawn = running[:-1].searchsorted(
            targets[(targets >= low) & (targets < high)] - low, "right"
        )
        return np.unique(self.whole(drawn + self.owned.start), return_counts=True)

    def gram(self, left: Array, right: Array) -> Array:
        return self.total(super().gram(left, right))

    def residual_norms(self, vectors: Array, images: Array, values: Array) -> Array:
        return np.sqrt(self.total(super().residual_norms(vectors, images, values) ** 2))

    def assign(self, points: Array, weights: Array, centres: Array) -> Assignment:
        mine = super().assign(points, weights, centres)
        inertia = float(self.total(mine.inertia))
        return mine._replace(
            sums=self.total(mine.sums), weights=self.total(mine.weights), inertia=inertia
        )

    def shared(self, rows: Array) -> Array:
        """The whole stripe's rows of a panel or a vector, valid until the next product."""
        if self.team.size == 1:
            return rows
        size = self.stripe_size
        stripe = self.buffer(rows.dtype)[:size] if rows.ndim == 2 else np.empty(size)
        with row_type(stripe) as row:
            # The same rows go to everyone. MPICH's Allgatherv takes three times as long.
            outgoing = [
                np.ascontiguousarray(rows),
                [len(rows)] * self.team.size,
                [0] * self.team.size,
                row,
            ]
            self.team.Alltoallv(outgoing, [stripe, self.counts, row])
        self.bytes_received += stripe.nbytes - rows.nbytes
        return stripe

    def buffer(self, dtype: DTypeLike) -> Array:
        """A panel for the stripe, followed by room for each teammate's share of our rows."""
        if self._buffer.ndim == 1 or self._buffer.dtype != dtype:
            n_rows = self.stripe_size + (self.team.size - 1) * len(self.owned)
            self._buffer = aligned_empty((n_rows, self.panel_width), dtype)
        return self._buffer

    def collect(self, buffer: Array) -> None:
        """Swap the partial sums in `buffer`, so that `pieces` finds all those of our rows."""
        others = np.arange(self.team.size) != self.team.rank
        stripe, room = buffer[: self.stripe_size], buffer[self.stripe_size :]
        with row_type(buffer) as row:
            outgoing = [stripe, self.counts * others, self.starts[:-1], row]
            self.team.Alltoallv(outgoing, [room, len(self.owned) * others, row])
        self.bytes_received += room.nbytes

    @cached_property
    def pieces(self) -> Rows:
        """For each of our rows, where its partial sums lie in the buffer."""
        count, n_pieces = len(self.owned), self.team.size
        firsts = np.append(
            self.starts[self.team.rank], self.stripe_size + count * np.arange(n_pieces - 1)
        )
        indices = (np.arange(count)[:, None] + firsts).ravel()
        return Rows(
            np.arange(count + 1) * n_pieces, indices, self.stripe_size + len(indices) - count
        )
