"""Dense work on tall blocks in device memory."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from hycut.base.arrays import Array
from hycut.base.backends.cpu.space import CpuSpace
from hycut.base.backends.cuda.device import cupy, free_memory
from hycut.base.backends.seam import Assignment, Block, Incident, Vector
from hycut.base.memory import check_memory
from hycut.base.rows import Rows
from hycut.base.simd import LANES

# Float32 sums stay accurate over this many rows; the chunks are then added in float64.
_CHUNK = 4096


class CudaSpace:
    """A `Space` whose rows all lie on the current device."""

    xp: Any = cupy
    panel_width = LANES

    def __init__(self, size: int) -> None:
        self.size, self.owned = size, range(size)

    def local(self, array: Array) -> Block:
        return cupy.asarray(array)

    def whole(self, block: Any) -> Array:
        return cupy.asnumpy(block)

    def summed(self, partial: Block) -> Block:
        return partial

    # One process has everything, so these only ever copy to the host.
    deliver = total = largest = whole

    def incident(self, edges: Rows, weights: Vector) -> Incident:
        values = None if edges.values is None else self.whole(edges.values)
        on_host = Rows(self.whole(edges.offsets), self.whole(edges.indices), self.size, values)
        return Incident(on_host, self.whole(weights), np.ones(len(weights), bool))

    def on_host(self, count: int) -> CpuSpace:
        return CpuSpace(count)

    def reserve(self, job: str, needed: float) -> None:
        way_out = "Ask for less, or use the back end 'cpu' or 'mpi'."
        check_memory(f"{job} on the GPU", needed, free_memory, way_out)

    def totals_by(self, labels: Vector, weights: Vector, count: int) -> Array:
        return self.whole(cupy.bincount(labels, weights.astype(np.float64), count))

    def rows(self, block: Block, indices: Array) -> Array:
        return self.whole(block[cupy.asarray(indices)])

    def draw(self, weights: Vector, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        running = cupy.cumsum(weights, dtype=np.float64)
        targets = cupy.asarray(np.sort(rng.random(count))) * running[-1]
        drawn = self.whole(cupy.searchsorted(running[:-1], targets, "right"))
        return np.unique(drawn, return_counts=True)

    def panel(self, dtype: DTypeLike) -> Block:
        return cupy.empty((self.size, LANES), dtype)

    def coarse_panel(self) -> Block:
        return self.panel(np.float32)

    def spread(self, table: Block, labels: Vector) -> Block:
        return table[labels]

    def random(self, width: int, seed: int) -> Block:
        """The CPU's numbers, so that both back ends take the same path."""
        bits = cupy.arange(self.size * width, dtype=np.uint64) + np.uint64(seed)
        bits *= np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            bits ^= bits >> np.uint64(shift)
            bits *= np.uint64(factor)
        signed = (bits >> np.uint64(32)).astype(np.uint32).view(np.int32)
        return (signed.astype(np.float32) * np.float32(2.0**-31)).reshape(self.size, width)

    def scale(self, block: Block, factors: Vector, out: Block, first: int = 0) -> None:
        width = min(block.shape[1], out.shape[1] - first)
        cupy.multiply(block[:, :width], factors[:, None], out=out[:, first : first + width])

    def fill(self, panel: Block, block: Block, factors: Vector, first: int = 0) -> None:
        self.scale(block[:, first:], factors, panel)
        panel[:, block.shape[1] - first :] = 0

    def gram(self, left: Block, right: Block) -> Array:
        count = len(left) // _CHUNK
        rest = slice(count * _CHUNK, None)
        total = (left[rest].T @ right[rest]).astype(np.float64)
        if count and total.size:
            lefts, rights = (b[: rest.start].reshape(count, _CHUNK, -1) for b in (left, right))
            total += (lefts.swapaxes(1, 2) @ rights).sum(axis=0, dtype=np.float64)
        return self.whole(total)

    def combine(self, block: Block, matrix: Array, add_to: Block | None = None) -> Block:
        product = block @ cupy.asarray(matrix, block.dtype)
        return product if add_to is None else cupy.add(add_to, product, out=add_to)

    def rotate(self, block: Block, matrix: Array) -> None:
        block[...] = self.combine(block, matrix)

    def residual_norms(self, vectors: Block, images: Block, values: Array) -> Array:
        residuals = images - vectors * cupy.asarray(values, vectors.dtype)
        return np.sqrt(self.gram(residuals, residuals).diagonal())

    def unit_rows(self, block: Block) -> Vector:
        squares = (block * block).sum(axis=1)
        block /= cupy.sqrt(cupy.where(squares > 0, squares, 1))[:, None]
        return squares

    def assign(self, points: Block, weights: Vector, centres: Array) -> Assignment:
        scores = self.combine(points, -2 * centres.T)
        scores += cupy.asarray(np.square(centres).sum(axis=1), np.float32)
        labels = scores.argmin(axis=1).astype(np.int32)
        distances = cupy.maximum(scores.min(axis=1) + (points * points).sum(axis=1), 0)
        members = (labels[:, None] == cupy.arange(len(centres))) * weights[:, None]
        others = self.gram(members, cupy.stack([cupy.ones_like(distances), distances], axis=1))
        sums = self.gram(members, points)
        return Assignment(labels, distances, sums, others[:, 0], float(others[:, 1].sum()))
