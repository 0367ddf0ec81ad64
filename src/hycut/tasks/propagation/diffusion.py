"""Spreading each class from its labelled vertices."""

import math
from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.backends.choice import incidence_of
from hycut.base.costs import BoundCost
from hycut.base.hypergraph import Hypergraph
from hycut.linalg.linear_solve import precision, solve_block
from hycut.linalg.operator import Operator
from hycut.models.laplacians import MODELS, expand
from hycut.models.reach import carry, roles
from hycut.models.submodular.diffusion.quadratic import solve_quadratic
from hycut.tasks.propagation.given import Given

# The second pass only smooths scores that are everywhere of one size, so it may be rough.
_SECOND_TOL = 1000

# The default method diffuses each class by itself up to this number.
_MOST_DIFFUSED = 64

# Nonlinear levels below this share of the highest may be rounding errors.
_FAINT = 1e-12


class Spread(NamedTuple):
    """Each class's score at each vertex, and where the scores can be trusted."""

    scores: Array
    trusted: Array
    gap: float
    converged: bool


def diffuse(
    hypergraph: Hypergraph,
    given: Given,
    ratio: float,
    tol: float,
    bound: BoundCost | None = None,
    plain: bool = False,
) -> Spread:
    """Each class's share at every vertex that a label reaches: under a cost, or else linearly."""
    if bound is None:
        operator = expand(incidence_of(hypergraph), MODELS["zhou"]).operator()
        scores, reached, gap, converged = _linear(operator, given, ratio, tol, plain)
    else:
        scores, reached, gap, converged = _nonlinear(bound, given, ratio, tol)
        if not bound.symmetric:
            # An inexact solve can leave a trace upstream.
            labelled = np.bincount(given.vertices, minlength=len(reached)) > 0
            nothing = np.zeros((len(reached), 1))
            reached &= carry(hypergraph, roles(hypergraph, bound), nothing, labelled)
    reached[given.vertices] = True
    scores = np.ascontiguousarray(shares(scores, given), np.float64)
    # Scores fade with distance, below any tolerance; the nearest trusted ones then decide.
    if not reached.all():
        reached = carry(hypergraph, roles(hypergraph, bound), scores, reached)
    return Spread(scores, reached, gap, converged)


def sketched(hypergraph: Hypergraph, given: Given, ratio: float, tol: float) -> Spread:
    """The linear diffusion or, for many classes, an estimate of it that is enough to start from.

    The classes are laid out in a square, and only its rows and its columns diffuse. A class's share
    is at most the lesser of its row's and its column's, as in a count-min sketch.
    """
    if (k := len(given.classes)) <= _MOST_DIFFUSED:
        return diffuse(hypergraph, given, ratio, tol)
    side = math.ceil(math.sqrt(k))
    rows, columns = (
        diffuse(hypergraph, Given(given.vertices, codes, np.arange(codes.max() + 1)), ratio, tol)
        for codes in np.divmod(given.codes, side)
    )
    scores = np.empty((hypergraph.n_vertices, k), np.float32)
    for row, first in enumerate(range(0, k, side)):
        block = scores[:, first : first + side]
        np.minimum(rows.scores[:, row, None], columns.scores[:, : block.shape[1]], out=block)
    gap, converged = max(rows.gap, columns.gap), rows.converged and columns.converged
    return Spread(shares(scores, given), scores.max(axis=1) > 0, gap, converged)


def _linear(operator: Operator, given: Given, ratio: float, tol: float, plain: bool) -> Spread:
    """Scores are densities: Zhou's over the root of the degree.

    They lie class by class, since NumPy is slow on short rows.
    """
    shape = len(operator.mass), len(given.classes)
    scores = np.zeros(shape, precision(operator, ratio, tol), order="F")
    scores[given.vertices, given.codes] = 1 / operator.root_mass[given.vertices]
    errors, gap, _ = solve_block(operator, scores, ratio, tol)
    trusted = ratio * np.maximum(scores, 0, out=scores).sum(axis=1) > errors
    if not plain:
        volumes = (operator.mass * trusted).astype(scores.dtype)
        evening = _evening(scores, volumes)
        scores *= _evening_factors(scores, volumes, evening)
        # What every class has at a vertex says nothing about it.
        guesses = shares(scores - scores.min(axis=1, keepdims=True), given)
        guesses *= trusted[:, None]
        solve_block(operator, guesses, ratio, min(_SECOND_TOL * tol, 0.1))
        guesses *= _evening_factors(np.maximum(guesses, 0, out=guesses), volumes, evening)
        scores += guesses
    return Spread(scores, trusted, gap, gap <= tol)


def _nonlinear(bound: BoundCost, given: Given, ratio: float, tol: float) -> Spread:
    """Each class against the rest: a unit of mass enters at its labels and leaves at theirs."""
    (vertices, codes, classes), degrees = given, bound.degrees
    own = degrees[vertices] / (degrees.max() or 1) * np.bincount(codes)[codes]
    units = 1 / np.where(own > 0, own, np.inf)
    # Under a directed cost, a drain would draw on the vertices upstream of it.
    drain = bound.symmetric / max(len(classes) - 1, 1)
    levels, gap, converged = np.zeros((len(degrees), len(classes)), order="F"), 0.0, True
    for code, column in enumerate(levels.T):
        if bound.symmetric and len(classes) == 2 and code == 1:
            column -= levels[:, 0]
            break
        column[vertices] = units * np.where(codes == code, 1, -drain)
        found = solve_quadratic(bound, column, ratio * degrees, tol)
        column[:], gap, converged = found.x, max(gap, found.gap), converged and found.converged
    sizes = np.abs(levels).sum(axis=1)
    trusted = (sizes > _FAINT * sizes.max()) & (degrees > 0)
    levels -= levels.max(axis=1, keepdims=True)
    levels /= np.median(sizes[trusted]) / len(classes) if trusted.any() else 1.0
    return Spread(np.exp(levels, out=levels), trusted, gap, converged)


def _evening(scores: Array, volumes: Array) -> float:
    """How far to even out the classes' totals, from 0 to 1.

    Where a diffusion mixes well, every class lies as a thick, level layer under a faint signal,
    and the class with the most labels would win everywhere. Where it does not, totals do no harm.
    So this grows with the ratio of the least score to the mean, at vertices that classes contest.
    """
    least, sums, counts = np.full_like(volumes, np.inf), *np.zeros((2, len(volumes)), volumes.dtype)
    for column, factor in zip(scores.T, _evening_factors(scores, volumes, 1.0), strict=True):
        evened = column * factor
        np.minimum(least, np.where(evened > 0, evened, np.inf), out=least)
        sums += evened
        counts += evened > 0
    if not (contested := (counts > 1) & (volumes > 0)).any():
        return 0.0
    ratios = least[contested] * counts[contested] / sums[contested]
    return float(np.average(ratios, weights=volumes[contested])) ** 0.5


def _evening_factors(scores: Array, volumes: Array, power: float) -> Array:
    """What divides each class by a power of its total, and leaves a total of 1 in all."""
    totals = volumes @ scores
    factors = np.where(totals > 0, totals, 1) ** -power
    return factors / (factors @ totals or 1)


def shares(scores: Array, given: Given) -> Array:
    """`scores`, scaled in place to rows that sum to 1 or to 0, with the given labels certain."""
    scores[given.vertices] = 0
    scores[given.vertices, given.codes] = 1
    sums = scores.sum(axis=1, keepdims=True)
    scores /= np.where(sums > 0, sums, 1)
    return scores
