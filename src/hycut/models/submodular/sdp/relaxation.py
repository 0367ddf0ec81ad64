"""The semidefinite relaxation of the 2-Laplacian's second eigenvalue (Li and Milenkovic 2018).

    minimise  sum_e max_y y' X y / theta_e   over centred X >= 0 with sum_v d_v X_vv = 1

where y runs over the corners of e's base polytope. There are up to k! of those, so they are added
as they are found to matter. The unknown is D^(1/2) X D^(1/2), which is far better scaled.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from hycut.base.arrays import Array
from hycut.base.costs import BoundCost
from hycut.base.errors import require
from hycut.base.progress import progress
from hycut.models.submodular.sdp.corners import Corners, high_corners, pairs

_SOLVER_STEPS = 100
_ENTRIES_PER_ROUND = 200_000

# No eigenvalue exceeds 2, so at this price X has no part along the constant vector.
_CENTRING_PRICE = 4.0


class Relaxation(NamedTuple):
    """``X = factor @ factor.T``, a `value` proved to be at most the optimum, and X's objective.

    The `objective` counts only the corners that a local search finds.
    """

    factor: Array
    value: float
    objective: float


class _Point(NamedTuple):
    """The solver's state: the unknown, each corner's share of its edge, and the dual slack."""

    gram: Array
    shares: Array
    slack: Array


def relax(bound: BoundCost, tol: float, max_steps: int, rng: np.random.Generator) -> Relaxation:
    """Solve to a relative gap of `tol`, for a connected hypergraph."""
    live = bound.degrees > 0
    degrees, n = bound.degrees[live], int(live.sum())
    null, root = np.sqrt(degrees / degrees.sum()), np.eye(n) / n**0.5
    found, heights = high_corners(bound, root, rng)
    corners = found.take(_most_violated(found, heights))
    shares = 1 / np.bincount(corners.edges)[corners.edges]
    point = _Point(root @ root.T, shares, np.zeros(n * (n + 1) // 2))
    value, objective, best = _certified(corners, shares, null), np.inf, root
    for _ in range(max_steps):
        point = _improved(corners, point, null, value, tol)
        value = max(value, _certified(corners, point.shares, null))
        spectrum, vectors = np.linalg.eigh(point.gram)
        # The floor leaves something to normalise if the solver has not yet left 0.
        root = vectors * np.sqrt(np.maximum(spectrum, 1e-14))
        root -= np.outer(null, null @ root)
        root /= np.linalg.norm(root)

        known, (found, heights) = corners.heights(root), high_corners(bound, root, rng)
        tops = corners.tops(known)
        if (reached := float(np.maximum(tops, found.tops(heights)).sum())) < objective:
            objective, best = reached, root
        if objective - value <= tol * objective:
            break
        progress(f"Relaxing: the optimum is between {value:.6g} and about {objective:.6g}")
        kept = np.flatnonzero((point.shares > 0) | (known >= tops[corners.edges] / 2))
        fresh = _most_violated(found, heights - tops[found.edges] * (1 + tol / 10))
        corners = corners.take(kept).then(found.take(fresh))
        point = point._replace(shares=np.append(point.shares[kept], np.zeros(len(fresh))))
    factor = np.zeros((len(live), n))
    factor[live] = best / np.sqrt(degrees)[:, None]
    return Relaxation(factor, value, objective)


def _most_violated(corners: Corners, violations: Array) -> Array:
    """Each edge's most violated corner, then its second and so on, while there is room."""
    order = np.lexsort((-violations, corners.edges))
    order = order[violations[order] > 0]
    ranks = np.arange(len(order)) - corners.edges[order].searchsorted(corners.edges[order])
    order, n_first = order[np.argsort(ranks, kind="stable")], np.count_nonzero(ranks == 0)
    entries = np.cumsum(np.diff(corners.rows.indptr)[order].astype(np.int64) ** 2)
    return order[: max(n_first, entries.searchsorted(_ENTRIES_PER_ROUND))]


def _certified(corners: Corners, shares: Array, null: Array) -> float:
    """A lower bound from any `shares` at all, however roughly they were solved for.

    If each edge's shares sum to 1, the mixture of its corners' y y' is below their maximum. So the
    mixtures' sum is a matrix whose second eigenvalue is below the optimum.
    """
    shares = np.maximum(shares, 0) + 1e-100
    shares = shares / np.bincount(corners.edges, shares)[corners.edges]
    matrix = (corners.rows.T @ corners.rows.multiply(shares[:, None])).toarray()
    least = np.linalg.eigvalsh(matrix + _CENTRING_PRICE * np.outer(null, null))[0]
    rounding = _CENTRING_PRICE * (len(null) + len(shares)) * np.finfo(float).eps
    return max(float(least - rounding), 0.0)


def _improved(corners: Corners, point: _Point, null: Array, value: float, tol: float) -> _Point:
    """Some steps of SCS on these corners. Its unknowns are n X, then each edge's top height."""
    n, (rows, edges) = len(null), corners
    # SCS lists one triangle of a matrix, with what is off the diagonal times sqrt(2).
    low, high = np.triu_indices(n)
    weights, n_entries = np.where(low == high, 1, 2**0.5), len(low)
    places = np.empty((n, n), np.int64)
    places[low, high] = places[high, low] = np.arange(n_entries)

    # Heights are in units of the size of each edge's corners.
    units = np.bincount(edges, rows.power(2).sum(axis=1)) / np.bincount(edges)
    owners = rows.tocoo().coords[0]
    one, other = pairs(owners)
    entries = places[rows.indices[one], rows.indices[other]]
    products = rows.data[one] * rows.data[other] / weights[entries] / units[edges][owners[one]]
    squares = sparse.csr_array((products, (owners[one], entries)), (len(edges), n_entries))
    tops = sparse.csr_array((np.ones(len(edges)), (np.arange(len(edges)), edges)))
    trace = sparse.csr_array((low == high)[None].astype(float))
    blocks = [[trace, None], [squares, -tops], [-sparse.eye_array(n_entries), None]]
    matrix = sparse.block_array(blocks, format="csc")
    right = np.append(n, np.zeros(matrix.shape[0] - 1))
    prices = np.append(_CENTRING_PRICE * null[low] * null[high] * weights, units)

    x = n * point.gram[low, high] * weights
    x = np.append(x, corners.tops(squares @ x))
    y = np.concatenate([[-value], point.shares * units[edges], point.slack])
    data, cones = {"A": matrix, "b": right, "c": prices}, {"z": 1, "l": len(edges), "s": [n]}
    limits = {"eps_abs": 0, "eps_rel": tol / 1000, "max_iters": _SOLVER_STEPS}
    solver = require("scs", "sdp").SCS(data, cones, verbose=False, **limits)
    found = solver.solve(x=x, y=y, s=right - matrix @ x)
    if found["info"]["status_val"] == require("scs", "sdp").SIGINT:  # SCS takes the signal itself
        raise KeyboardInterrupt
    x, y = found["s"][-n_entries:], found["y"]
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        return point
    return _Point((x / weights)[places] / n, y[1:-n_entries] / units[edges], y[-n_entries:])
