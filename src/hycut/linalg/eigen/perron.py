"""The leading eigenvector of every diagonal block of a matrix, all in the same products."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.progress import progress

# A narrow band is looked for once doubling the products has gained less than this factor.
_FIRST_CHECK, _LEAST_GAIN = 32, 30


class Perron(NamedTuple):
    """A non-negative vector, the worst block's residual over its eigenvalue, and the work done."""

    vector: Array
    residual: float
    n_products: int


def perron_vectors(
    multiply: Callable[[Array], Array],
    formed: Callable[[], Any],
    blocks: Array,
    tol: float,
    max_steps: int,
) -> Perron:
    """For a semidefinite matrix of non-negative entries, whose rows `blocks` numbers from 0.

    Each block runs its own LOBPCG on one vector, so the steps needed go by the square root of the
    inverse gap, and no block swamps another. If they are many, `formed` is asked for the matrix
    in sparse form, or None. The caller must check `residual`.
    """
    n_blocks = int(blocks.max()) + 1

    def dots(left: Array, right: Array) -> Array:
        if n_blocks == 1:
            return np.array([left @ right])
        return np.bincount(blocks, left * right, n_blocks)

    def spread(figures: Array) -> Array:
        return figures if n_blocks == 1 else figures[blocks]

    def mixed(parts: tuple[Array, Array, Array], shares: Array) -> Array:
        first, second, third = map(spread, shares)
        return parts[0] * first + parts[1] * second + parts[2] * third

    def inverse(figures: Array) -> Array:
        return np.divide(1, figures, out=np.zeros(n_blocks), where=figures > 0)

    # Each block is scaled to a mean row sum of 1, however its weights compare with the others'.
    ones = np.ones(len(blocks))
    row_sums = multiply(ones)
    scale = spread(inverse(dots(row_sums, ones) / dots(ones, ones)))
    x, n_products, sharpen, check, checked = row_sums * scale, 1, None, _FIRST_CHECK, np.inf
    while True:
        x *= spread(inverse(np.sqrt(dots(x, x))))
        image, n_products = multiply(x) * scale, n_products + 1
        move, move_image, moved = np.zeros(len(x)), np.zeros(len(x)), False
        while True:
            values = dots(x, image)
            residual = image - x * spread(values)
            errors = np.sqrt(dots(residual, residual)) * inverse(values)
            open_ = errors > (tol / 2 if moved else tol)
            if not open_.any() or n_products >= max_steps:
                break
            progress(f"Centrality: residual {errors.max():.0e}, aiming for {tol:g}")
            if n_products >= check:
                if errors.max() > checked / _LEAST_GAIN:
                    sharpen, check = _band_solver(formed(), row_sums, blocks), max_steps
                check, checked = 2 * check, errors.max()
            if sharpen is not None:
                residual = sharpen(residual)
            for known in (x, move) * (2 if sharpen else 1):
                residual -= known * spread(dots(known, residual))
            residual *= spread(inverse(np.sqrt(dots(residual, residual))) * open_)
            vectors, images = (x, move, residual), (image, move_image, multiply(residual) * scale)

            projected = np.zeros((np.count_nonzero(open_), 3, 3))
            projected[:, 0, 0], projected[:, 1, 1] = values[open_], dots(move, move_image)[open_]
            projected[:, 2] = np.transpose([dots(vector, images[2])[open_] for vector in vectors])
            best = np.tile([[1.0], [0.0], [0.0]], n_blocks)
            best[:, open_] = np.linalg.eigh(projected).eigenvectors[:, :, -1].T
            best *= np.where(best[0] < 0, -1, 1)
            # The move is the unit vector beside the new estimate in its plane with the old.
            sine = np.hypot(best[1], best[2])
            beside = np.vstack([-sine, best[1:] * best[0] * inverse(sine)])
            x, image = mixed(vectors, best), mixed(images, best)
            move, move_image = mixed(vectors, beside), mixed(images, beside)
            n_products, moved = n_products + 1, True
        if not moved:  # the residual comes straight from a product
            return Perron(x, float(errors.max()), n_products)
        x = np.abs(x)


def _band_solver(matrix: Any, row_sums: Array, blocks: Array) -> Callable[[Array], Array] | None:
    """The inverse of the block's largest row sum less the matrix, if that fits a narrow band.

    On a long chain, the gap shrinks with the square of the length, and this undoes it.
    """
    from scipy import sparse

    from hycut.linalg.banded import band_solver

    if matrix is None:
        return None
    tops = np.zeros(blocks.max() + 1)
    np.maximum.at(tops, blocks, row_sums)
    scaled = sparse.diags_array(1 / tops[blocks].clip(1e-300)) @ matrix
    return band_solver((1 + 1e-12) * sparse.eye_array(len(blocks)) - scaled)
