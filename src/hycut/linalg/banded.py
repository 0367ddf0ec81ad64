"""Solving with a sparse matrix that fits a narrow band, as those of chains and thin meshes do."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.sparse.csgraph import reverse_cuthill_mckee

from hycut.base.arrays import Array

MOST_BANDS = 64


def band_solver(matrix: Any) -> Callable[[Array], Array] | None:
    """The inverse of a positive definite matrix, or None if no order gives it `MOST_BANDS`."""
    order = reverse_cuthill_mckee(sparse.csr_array(matrix), symmetric_mode=True)
    places, entries = np.argsort(order), sparse.coo_array(matrix)
    rows, depths = places[entries.row], places[entries.col] - places[entries.row]
    if depths.max() >= MOST_BANDS:
        return None
    bands, is_upper = np.zeros((depths.max() + 1, len(order)), order="F"), depths >= 0
    bands[depths[is_upper], rows[is_upper]] = entries.data[is_upper]
    factor = cholesky_banded(bands, overwrite_ab=True, lower=True), True
    return lambda vector: cho_solve_banded(factor, vector[order], check_finite=False)[places]
