"""The sparse product on the CPU."""

from functools import cached_property
from typing import Any

import numpy as np

from hycut.base.arrays import Array
from hycut.base.backends.seam import Recurrence, Space
from hycut.base.jit import inline, lean_kernel
from hycut.base.rows import Rows
from hycut.base.simd import LANES, load, masked, prefetch, store, zeros
from hycut.base.threads import parallel

# Enough requests in flight to hide main memory's latency.
PINS_AHEAD = 128

# A long row is summed in runs, so that float32 keeps its accuracy on a huge edge.
_RUN = 512

# Where a short row ends is unpredictable, so it is read six pins at a time, and the excess masked.
# That does not alter the sum, but gains nothing once main memory is the limit.
_GROUP, _SHORT_ROWS, _MOST_GROUPED_PINS = 6, (2.2, 12), 4_000_000
_MASKS = np.repeat(np.array([-1, 0], np.int32), _GROUP)


class CpuMatrix:
    """`Rows` as a back end's `Matrix`."""

    def __init__(self, rows: Rows, target: Space) -> None:
        self.rows = rows
        self.target = target

    def dot(self, vector: Array) -> Array:
        return self.rows.dot(vector)

    def sums(self) -> Array:
        return self.rows.sums()

    def squared(self) -> "CpuMatrix":
        return CpuMatrix(self.rows.squared(), self.target)

    def gather(
        self, panel: Array, scale: Array, out: Array, then: Recurrence | None = None
    ) -> None:
        rows = self.rows
        arrays = (
            rows.offsets,
            rows.indices,
            rows.values_or_empty,
            self._grouped_below,
            panel,
            scale,
            out,
        )
        then = then or Recurrence(1.0, 0.0, 0.0, scale[:0], out, out)
        parallel(_gather, rows.n_rows, *arrays, *then, work=rows.offsets)

    @cached_property
    def _grouped_below(self) -> int:
        """Rows that end before this pin are read in groups, which reach past their end."""
        rows, n_pins = self.rows, len(self.rows.indices)
        is_short = _SHORT_ROWS[0] * rows.n_rows < n_pins <= _SHORT_ROWS[1] * rows.n_rows
        if is_short and n_pins <= _MOST_GROUPED_PINS and rows.values is None and np.ptp(rows.sizes):
            return max(n_pins - PINS_AHEAD - _GROUP, 0)
        return 0


@inline
def _sum_groups(first: Any, last: Any, indices: Array, panel: Array) -> Any:
    total, group, p = zeros(panel), np.uint64(_GROUP), first
    while p < last:
        absent = group - min(last - p, group)
        for step in range(_GROUP):
            at, mask = p + np.uint64(step), _MASKS[absent + np.uint64(step)]
            prefetch(panel, indices[at + np.uint64(PINS_AHEAD)] * LANES)
            total += masked(load(panel, indices[at] * LANES), mask)
        p += group
    return total


@inline
def _sum_run(first: Any, last: Any, indices: Array, values: Array, panel: Array) -> Any:
    total, end = zeros(panel), np.uint64(len(indices) - 1)
    if len(values):
        for p in range(first, last):
            prefetch(panel, indices[min(p + np.uint64(PINS_AHEAD), end)] * LANES)
            total += load(panel, indices[p] * LANES) * values[p]
    else:
        for p in range(first, last):
            prefetch(panel, indices[min(p + np.uint64(PINS_AHEAD), end)] * LANES)
            total += load(panel, indices[p] * LANES)
    return total


@lean_kernel
def _gather(
    start: int,
    stop: int,
    offsets: Array,
    indices: Array,
    values: Array,
    grouped_below: int,
    panel: Array,
    scale: Array,
    out: Array,
    a: float,
    b: float,
    c: float,
    diagonal: Array,
    current: Array,
    previous: Array,
) -> None:
    run = np.uint64(_RUN)
    for row in range(np.uint64(start), np.uint64(stop)):
        first, last = np.uint64(offsets[row]), np.uint64(offsets[row + np.uint64(1)])
        if last < np.uint64(grouped_below):
            total = _sum_groups(first, min(first + run, last), indices, panel)
        else:
            total = _sum_run(first, min(first + run, last), indices, values, panel)
        while first + run < last:
            first += run
            total += _sum_run(first, min(first + run, last), indices, values, panel)
        total *= scale[row]
        at = row * np.uint64(LANES)
        if len(diagonal):
            total = total * a + load(current, at) * (a * diagonal[row] + b)
            if c:
                total += load(previous, at) * c
        store(out, at, total)
