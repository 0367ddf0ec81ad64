"""How each edge's vertices fall into the clusters."""

from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.jit import lean_kernel
from hycut.base.rows import Rows
from hycut.base.threads import parallel


class Overlap(NamedTuple):
    """Amounts of pins, by weight if they have any. Unplaced vertices count for no cluster.

    Attributes
    ----------
    together : array aligned with the pins
        How much of the edge is in this pin's cluster, itself included.
    leads : Boolean array aligned with the pins
        True for one pin of each cluster that the edge meets.
    homes, at_home : arrays aligned with the edges
        The first of the clusters that have the most of the edge, or -1, and how much it has.
    """

    together: Array
    leads: Array
    homes: Array
    at_home: Array

    def cells(self, by_edge: Rows, labels: Array, k: int) -> Rows:
        """The same as a matrix of edges x clusters."""
        kept = Rows(by_edge.offsets, by_edge.indices, k, self.together).keep_entries(self.leads)
        return Rows(kept.offsets, labels[kept.indices], k, kept.values)


def overlap(by_edge: Rows, labels: Array, k: int) -> Overlap:
    """One pass over the pins, whatever `k` is."""
    n_pins, n_edges = len(by_edge.indices), by_edge.n_rows
    found = Overlap(
        np.empty(n_pins), np.empty(n_pins, bool), np.empty(n_edges, np.int32), np.empty(n_edges)
    )
    arrays = by_edge.offsets, by_edge.indices, by_edge.values_or_empty
    slots = (labels + 1).astype(np.uint32)

    def count(start: int, stop: int) -> None:
        _count(start, stop, *arrays, slots, np.zeros(k + 1), found)

    parallel(count, n_edges, work=by_edge.offsets)
    return found


@lean_kernel
def _count(
    start: int,
    stop: int,
    offsets: Array,
    pins: Array,
    weights: Array,
    slots: Array,
    amounts: Array,
    out: Overlap,
) -> None:
    """A vertex's slot is its label plus 1. `amounts` is all 0 between edges."""
    for edge in range(start, stop):
        first, last = np.uint64(offsets[edge]), np.uint64(offsets[edge + 1])
        for p in range(first, last):
            slot = slots[pins[p]]
            amount = (weights[p] if len(weights) else 1.0) * (slot > 0)
            out.leads[p] = (amounts[slot] == 0) & (amount > 0)
            amounts[slot] += amount
        home, most = np.uint32(0), 0.0
        for p in range(first, last):
            slot = slots[pins[p]]
            amount = out.together[p] = amounts[slot]
            home = slot if (amount > most) | ((amount == most) & (slot < home)) else home
            most = max(most, amount)
        for p in range(first, last):
            amounts[slots[pins[p]]] = 0
        out.homes[edge], out.at_home[edge] = np.int64(home) - 1, most
