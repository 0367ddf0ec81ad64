"""Kernels for the operations on tall blocks that BLAS lacks."""

import numpy as np

from hycut.base.arrays import Array
from hycut.base.hashing import hashed_high
from hycut.base.jit import lean_kernel
from hycut.base.simd import LANES, load, store

CHUNK = 1024


@lean_kernel
def random(start: int, stop: int, first_row: int, seed: int, out: Array) -> None:
    """Hash each entry's position with the SplitMix64 finaliser."""
    width = out.shape[1]
    flat = out.flat
    origin = np.uint64(seed) + np.uint64(first_row * width)
    for at in range(np.uint64(start * width), np.uint64(stop * width)):
        bits = hashed_high((origin + at) * np.uint64(0x9E3779B97F4A7C15))
        flat[at] = np.float32(np.int32(bits >> np.uint64(32))) * np.float32(2.0**-31)


@lean_kernel
def scale(
    start: int,
    stop: int,
    source: Array,
    source_column: int,
    factors: Array,
    target: Array,
    target_column: int,
    width: int,
) -> None:
    for row in range(start, stop):
        if width == LANES:
            vector = load(source, row * source.shape[1] + source_column)
            store(target, row * target.shape[1] + target_column, vector * factors[row])
        else:
            for j in range(width):
                value = source[row, np.uint64(source_column + j)]
                target[row, np.uint64(target_column + j)] = value * factors[row]


@lean_kernel
def add_outer(start: int, stop: int, column: Array, factors: Array, out: Array) -> None:
    width = len(factors)
    for row in range(start, stop):
        for j in range(0, width - LANES + 1, LANES):
            at = row * width + j
            store(out, at, load(out, at) + load(factors, j) * column[row])
        for j in range(width - width % LANES, width):
            out[row, j] += factors[j] * column[row]


@lean_kernel
def residual_squares(
    start: int, stop: int, vectors: Array, images: Array, values: Array, squares: Array
) -> None:
    width = len(values)
    for chunk in range(start, stop):
        for row in range(chunk * CHUNK, min((chunk + 1) * CHUNK, len(vectors))):
            for j in range(0, width - LANES + 1, LANES):
                at, to = row * width + j, chunk * width + j
                residual = load(images, at) - load(vectors, at) * load(values, j)
                store(squares, to, load(squares, to) + residual * residual)
            for j in range(width - width % LANES, width):
                squares[chunk, j] += (images[row, j] - vectors[row, j] * values[j]) ** 2


@lean_kernel
def unit_rows(start: int, stop: int, block: Array, squares: Array) -> None:
    for row in range(np.uint64(start), np.uint64(stop)):
        square = 0.0
        for j in range(block.shape[1]):
            square += np.float64(block[row, j]) ** 2
        squares[row] = square
        factor = 1 / np.sqrt(square) if square > 0 else 0.0
        for j in range(block.shape[1]):
            block[row, j] *= factor


@lean_kernel
def assign(
    points: Array,
    weights: Array,
    products: Array,
    squares: Array,
    labels: Array,
    distances: Array,
    totals: Array,
) -> None:
    """Pick each point's centre. A row of `totals` gains its coordinates, weight and inertia."""
    width = points.shape[1]
    for row in range(len(points)):
        best, least = 0, np.float32(np.inf)
        for centre in range(len(squares)):
            distance = products[row, centre] + squares[centre]
            best = centre if distance < least else best
            least = min(distance, least)
        label, weight = np.uint64(best), weights[row]
        for j in range(width):
            least += points[row, j] * points[row, j]
            totals[label, j] += weight * points[row, j]
        least = max(least, np.float32(0))
        totals[label, width] += weight
        totals[label, width + 1] += weight * least
        labels[row], distances[row] = best, least
