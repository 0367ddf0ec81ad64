"""The model's pass for merges: what the edges that meet two clusters would gain from one."""

from typing import Any

import numpy as np

from hycut.base.arrays import Array
from hycut.base.jit import lean_inline, lean_kernel
from hycut.base.simd import LANES, lane_sum, load, log1p
from hycut.models.mixture.tally import (
    FEW_PINS,
    FIXED,
    INSIDE,
    ONE,
    TIGHTNESS,
    Edges,
    Tally,
    log_urn,
    urn,
)


@lean_kernel
def sum_shared_edges(
    start: int,
    stop: int,
    edges: Edges,
    tally: Tally,
    rarity: Array,
    priors: Array,
    partners: Array,
    merged_rarity: Array,
    slots: Array,
    sums: Array,
) -> None:
    """For each cluster and each of its `partners`, what their edges gain as two cells become one.

    Both cells are taken to have the merged rarity already. `slots` is scratch that starts at -1.
    """
    cells = tally.cells
    for edge in range(start, stop):
        first = edges.offsets[edge]
        last = first + tally.n_cells[edge]
        if last - first < 2:
            continue
        is_small = edges.offsets[edge + 1] - first <= FEW_PINS and len(edges.shares) == 0
        for slot in range(np.uint64(first), np.uint64(last)):
            slots[cells[slot].cluster] = slot
        for slot in range(np.uint64(first), np.uint64(last)):
            cluster = cells[slot].cluster
            for choice in range(partners.shape[1]):
                partner = partners[cluster, choice]
                if slots[partner] < first or partner == cluster:
                    continue
                other, merged = np.uint64(slots[partner]), merged_rarity[cluster, choice]
                m, n = cells[slot].count, cells[other].count
                u = tally.tightness[slot if m < n else other] * merged
                if is_small and m + n > 2:
                    gain = _exact_gain(edges, edge, tally, rarity, priors, slot, other, merged)
                elif min(m, n) <= ONE:
                    gain = min(m, n) * log1p(max(m, n) * u)
                else:
                    gain = log_urn(m + n, u) - log_urn(m, u) - log_urn(n, u)
                sums[cluster, choice] += np.int64(gain * edges.counted[edge] * FIXED)


@lean_inline
def _exact_gain(
    edges: Edges,
    edge: int,
    tally: Tally,
    rarity: Array,
    priors: Array,
    one: Any,
    other: Any,
    merged: Any,
) -> Any:
    """A small edge says too little of its tightness for one value to stand for all."""
    grid, cells, first = load(TIGHTNESS, 0), tally.cells, np.uint64(edges.offsets[edge])
    rest = load(priors, edges.classes[edge] * LANES)
    rest /= urn(edges.offsets[edge + 1] - edges.offsets[edge], grid)
    for slot in range(first, first + np.uint64(tally.n_cells[edge])):
        if slot != one and slot != other:
            rest *= urn(cells[slot].count, grid * rarity[cells[slot].cluster, INSIDE])
    m, n, u = cells[one].count, cells[other].count, grid * merged
    return log1p(lane_sum(rest * urn(m + n, u)) / lane_sum(rest * urn(m, u) * urn(n, u)) - ONE)
