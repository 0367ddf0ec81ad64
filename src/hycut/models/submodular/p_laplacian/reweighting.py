"""A start for long, thin hypergraphs, along which descent would take a pass for each step.

This is inverse iteration on the edges' cliques, each reweighted so that its quadratic energy
matches its p-th power at the last vector. A thin Laplacian fits a band, so each step is exact.
"""

import numpy as np
from scipy import sparse

from hycut.base.arrays import Array
from hycut.base.costs import BoundCost
from hycut.base.rows import Rows
from hycut.linalg.banded import MOST_BANDS, band_solver
from hycut.models.submodular.p_laplacian.functionals import (
    centred,
    quotient,
    signed_power,
    stretches,
)

# The first steps take p for 2, since reweighting needs a vector that is smooth.
_LINEAR_STEPS, _MAX_STEPS, _SETTLED = 3, 40, 1e-10

# No edge counts as shorter than this share of the mean, nor as this much lighter than the heaviest.
_SHORTEST, _LIGHTEST = 1e-10, 1e-10


def reweighted_start(bound: BoundCost, x: Array, p: float) -> Array:
    """The vector of least quotient on the way from `x`, which is `x` if there is no band."""
    sizes, degrees = np.diff(bound.offsets).clip(1), bound.degrees
    if sizes[bound.theta > 0].max() > MOST_BANDS:
        return x
    # One vertex is held at 0, which makes the Laplacian definite.
    free = np.flatnonzero(degrees)[1:]
    incidence = Rows(bound.offsets, bound.pins, len(x)).to_scipy().T.tocsr()[free]
    best, least, last = x, quotient(bound, centred(bound, x, p), p), np.inf
    for step in range(_MAX_STEPS):
        power = 2 if step < _LINEAR_STEPS else p
        x = centred(bound, x / np.ptp(x), power)
        lengths = stretches(bound, x)
        stiffness = (lengths / lengths.max()).clip(_SHORTEST * lengths.mean() / lengths.max())
        stiffness **= power - 2
        weights = bound.theta * stiffness.clip(_LIGHTEST * stiffness.max())
        cliques = incidence @ sparse.diags_array(weights / sizes) @ incidence.T
        try:
            solve = band_solver(sparse.diags_array(incidence @ weights) - cliques)
        except np.linalg.LinAlgError:  # weights so far apart that rounding has cut the chain
            break
        if solve is None:
            break
        solution = np.zeros(len(x))
        solution[free] = solve((degrees * signed_power(x, power - 1))[free])
        # Above 2 a full step overshoots, by the ratio of the energy's curvature to its weight.
        x = x + (centred(bound, solution / np.ptp(solution), power) - x) / max(power - 1, 1)
        value = quotient(bound, centred(bound, x, p), p)
        best, least = (x, value) if value < least else (best, least)
        if step > _LINEAR_STEPS and abs(value - last) < _SETTLED * value:
            break
        last = value
    return best
