"""Dense work on tall blocks in host memory.

Sums over rows are taken over fixed chunks and then added in order, so that the number of threads
never alters a result.
"""

from collections.abc import Callable
from operator import iadd
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from hycut.base.arrays import Array, aligned_empty
from hycut.base.backends.cpu import blocks
from hycut.base.backends.seam import Assignment, Incident
from hycut.base.memory import check_memory
from hycut.base.rows import Rows
from hycut.base.simd import LANES
from hycut.base.threads import parallel


class CpuSpace:
    """A `Space` whose rows all lie in this process's memory."""

    xp: Any = np
    panel_width = LANES

    def __init__(self, size: int) -> None:
        self.size = size
        self.owned = range(size)

    def local(self, array: Array) -> Array:
        return array

    def whole(self, block: Array) -> Array:
        return block

    def deliver(self, block: Array) -> Array:
        return block

    def summed(self, partial: Array) -> Array:
        return partial

    def incident(self, edges: Rows, weights: Array) -> Incident:
        return Incident(edges, weights, np.ones(len(weights), bool))

    def on_host(self, count: int) -> "CpuSpace":
        return CpuSpace(count)

    def reserve(self, job: str, needed: float) -> None:
        check_memory(job, needed)

    def total(self, partial: Any) -> Array:
        return np.asarray(partial)

    def totals_by(self, labels: Array, weights: Array, count: int) -> Array:
        return self.total(np.bincount(labels, weights, count).astype(float, copy=False))

    def largest(self, partial: Any) -> Array:
        return np.asarray(partial)

    def rows(self, block: Array, indices: Array) -> Array:
        return block.take(indices, axis=0)

    def draw(self, weights: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        running = weights.cumsum(dtype=np.float64)
        drawn = running.searchsorted(np.sort(rng.random(count)) * running[-1], "right")
        return np.unique(drawn, return_counts=True)

    def panel(self, dtype: DTypeLike) -> Array:
        return aligned_empty((len(self.owned), LANES), dtype)

    def coarse_panel(self) -> Array:
        return self.panel(np.uint16)  # bfloat16 to the kernels, so twice as many rows stay cached

    def spread(self, table: Array, labels: Array) -> Array:
        out = self.panel(table.dtype)

        def copy(start: int, stop: int) -> None:
            table.take(labels[start:stop], axis=0, out=out[start:stop], mode="wrap")

        parallel(copy, len(out), work=2 * len(out))
        return out

    def random(self, width: int, seed: int) -> Array:
        out = aligned_empty((len(self.owned), width), np.float32)
        parallel(blocks.random, len(out), self.owned.start, seed, out, work=out.size // 4)
        return out

    def scale(self, block: Array, factors: Array, out: Array, first: int = 0) -> None:
        width = min(block.shape[1], out.shape[1] - first)
        parallel(blocks.scale, len(out), block, 0, factors, out, first, width, work=2 * len(out))

    def fill(self, panel: Array, block: Array, factors: Array, first: int = 0) -> None:
        width = min(LANES, block.shape[1] - first)
        if width < LANES:
            panel.fill(0)
        block = np.require(block, requirements=("C", "W"))
        parallel(
            blocks.scale, len(panel), block, first, factors, panel, 0, width, work=2 * len(panel)
        )

    def gram(self, left: Array, right: Array) -> Array:
        rows = _chunk_rows(max(left.shape[1], right.shape[1]))
        lefts, rights = _chunks(left, rows), _chunks(right, rows)
        partial = np.empty((len(lefts), left.shape[1], right.shape[1]), np.result_type(left, right))

        def multiply(start: int, stop: int) -> None:
            np.matmul(lefts[start:stop].mT, rights[start:stop], out=partial[start:stop])

        parallel(multiply, len(lefts), work=_dense_work(left, right.shape[1]))
        rest = slice(len(lefts) * rows, None)
        return partial.sum(axis=0, dtype=np.float64) + left[rest].T @ right[rest]

    def combine(self, block: Array, matrix: Array, add_to: Array | None = None) -> Array:
        matrix = np.ascontiguousarray(matrix, block.dtype)
        if add_to is None:
            out = aligned_empty((len(block), matrix.shape[1]), block.dtype)
            _by_chunks(lambda source, target: np.matmul(source, matrix, out=target), block, out)
            return out
        if block.shape[1] == 1:  # NumPy would not hand this to BLAS
            arrays = np.require(block[:, 0], requirements=("C", "W")), matrix[0], add_to
            parallel(blocks.add_outer, len(block), *arrays, work=add_to.size // 8)
        else:
            _by_chunks(lambda source, target: iadd(target, source @ matrix), block, add_to)
        return add_to

    def rotate(self, block: Array, matrix: Array) -> None:
        matrix = np.ascontiguousarray(matrix, block.dtype)
        _by_chunks(lambda source, target: np.copyto(target, source @ matrix), block, block)

    def residual_norms(self, vectors: Array, images: Array, values: Array) -> Array:
        squares = np.zeros((-(-len(vectors) // blocks.CHUNK), len(values)), vectors.dtype)
        arrays = vectors, images, values.astype(vectors.dtype), squares
        parallel(blocks.residual_squares, len(squares), *arrays, work=vectors.size // 8)
        return np.sqrt(squares.sum(axis=0, dtype=np.float64))

    def unit_rows(self, block: Array) -> Array:
        squares = np.empty(len(block), block.dtype)
        parallel(blocks.unit_rows, len(block), block, squares, work=block.size // 4)
        return squares

    def assign(self, points: Array, weights: Array, centres: Array) -> Assignment:
        k, width = centres.shape
        rows = max(8192, 32 * k)
        n_chunks = -(-len(points) // rows)
        across = np.ascontiguousarray(-2 * centres.T, np.float32)
        squares = np.einsum("ij,ij->i", centres, centres).astype(np.float32)
        labels, distances = np.empty(len(points), np.int32), np.empty(len(points), np.float32)
        totals = np.zeros((n_chunks, k, width + 2))

        def step(start: int, stop: int) -> None:
            for chunk in range(start, stop):
                span = slice(chunk * rows, (chunk + 1) * rows)
                results = labels[span], distances[span], totals[chunk]
                blocks.assign(points[span], weights[span], points[span] @ across, squares, *results)

        parallel(step, n_chunks, work=4 * _dense_work(points, k))
        total = totals.sum(axis=0)
        return Assignment(labels, distances, total[:, :-2], total[:, -2], float(total[:, -1].sum()))


def _chunk_rows(width: int) -> int:
    """Few enough rows for BLAS's small-matrix path and for accurate float32 sums."""
    return max(512, 16 * width)


def _chunks(block: Array, rows: int) -> Array:
    """A view of the block's whole chunks as a stack, which one call multiplies without the GIL."""
    count = len(block) // rows
    return block[: count * rows].reshape(count, rows, block.shape[1], copy=False)


def _by_chunks(apply: Callable[[Array, Array], object], source: Array, target: Array) -> None:
    """Call `apply` on matching rows of two blocks, few enough for a temporary to stay cached."""
    rows = _chunk_rows(width := max(source.shape[1], target.shape[1], 1))
    sources, targets = _chunks(source, rows), _chunks(target, rows)
    step = max(2**17 // (rows * width), 1)

    def run(start: int, stop: int) -> None:
        for first in range(start, stop, step):
            span = slice(first, min(first + step, stop))
            apply(sources[span], targets[span])

    parallel(run, len(sources), work=_dense_work(source, target.shape[1]))
    apply(source[len(sources) * rows :], target[len(sources) * rows :])


def _dense_work(block: Array, width: int) -> int:
    return block.size * max(width, LANES) // 128
