"""Spreading each class from its labelled vertices."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array, frozen
from hycut.base.backends.choice import incidence_of
from hycut.base.costs import BoundCost, CostLike, require_submodular
from hycut.base.errors import ConvergenceError, InputError, LimitError, choose
from hycut.base.hypergraph import Hypergraph, check_hypergraph
from hycut.base.names import id_columns, to_frame
from hycut.base.output import FilePath
from hycut.base.threads import serial_blas
from hycut.linalg.linear_solve import precision, solve_block
from hycut.linalg.operator import Operator
from hycut.models.laplacians import MODELS, expand
from hycut.models.reach import carry, roles
from hycut.models.submodular.diffusion.quadratic import solve_quadratic
from hycut.tasks.propagation.given import Given, given_labels
from hycut.tasks.seeds import restart_ratio, tolerance

MAX_SCORES = 250_000_000
METHODS = ("linear", "zhou", "nonlinear")

# The second pass only smooths scores that are everywhere of one size, so it may be rough.
_SECOND_TOL = 1000

# Nonlinear levels below this share of the highest may be rounding errors.
_FAINT = 1e-12


@dataclass(frozen=True, eq=False)
class Propagation:
    """A label for each vertex. Arrays are aligned with ``hypergraph.vertices``.

    Attributes
    ----------
    labels : object array
        The values that were given, or None where no label reaches. Given labels are kept.
    confidence : array
        The label's share of the vertex's scores: 1 if it was given, 0 if there is none. It ranks
        the guesses, but is not a calibrated probability.
    classes : object array
        The distinct labels, in the order of their first vertices.
    scores : array, shape (n_vertices, n_classes)
        Each class's share. A row sums to 1, or to 0 where no label reaches.
    n_given, n_unreached : int
        How many vertices had a label, and how many still have none.
    gap : float
        The largest relative residual or, for the nonlinear method, relative duality gap.
    hypergraph : Hypergraph
    """

    labels: Array
    confidence: Array
    classes: Array
    scores: Array = field(repr=False)
    n_given: int
    n_unreached: int
    gap: float
    hypergraph: Hypergraph

    def to_frame(self) -> Any:
        """A pandas frame with the columns vertex, label and confidence."""
        columns = {"label": self.labels, "confidence": self.confidence}
        return to_frame({**id_columns(self.hypergraph), **columns})

    def __repr__(self) -> str:
        return (
            f"Propagation({len(self.labels):,} vertices, {len(self.classes):,} classes, "
            f"{self.n_unreached:,} unreached)"
        )


class _Spread(NamedTuple):
    """Each class's score at each vertex, and where the scores stand above the solver's error.

    The scores lie class by class, since NumPy is slow on short rows.
    """

    scores: Array
    trusted: Array
    gap: float
    converged: bool


@serial_blas()
def propagate(
    hypergraph: Hypergraph,
    labels: Mapping[Any, Hashable] | Iterable[Hashable] | FilePath,
    cost: CostLike | None = None,
    *,
    method: str | None = None,
    alpha: float = 0.05,
    tol: float = 1e-4,
    column: str | None = None,
    skip_unknown: bool = False,
    encoding: str | None = None,
) -> Propagation:
    """Spread each class from its labelled vertices, and give each vertex the strongest.

    Parameters
    ----------
    hypergraph : Hypergraph
    labels : mapping, sequence, path or data frame
        From vertex id to label; or aligned with ``hypergraph.vertices``; or a table of vertices and
        labels, which is read as text. A label is any hashable value but None, NaN and "".
    cost : name or object from `hycut.costs`, optional
        Any submodular cost, for the nonlinear method, which giving one selects. With a directed
        cost, labels move only from tails to heads.
    method : {"linear", "zhou", "nonlinear"}, optional
        ``"zhou"`` is the method of Zhou, Huang and Schölkopf (2006) as published. ``"linear"``, the
        default, stops classes with many labels from swamping the others, and spreads its first
        guesses once more. ``"nonlinear"`` solves `pagerank`'s problem for each class against
        the rest, by default with the all-or-nothing cost.
    alpha : float in (0, 1)
        The probability of a restart, as in `pagerank`; one minus Zhou's alpha. The smaller it is,
        the further labels travel.
    tol : float
        The relative residual or duality gap to reach.
    column : str, optional
        A table's column of labels, if it has several to choose from and none is called "label".
    skip_unknown : bool
        Leave out labelled vertices that are not in the hypergraph, instead of stopping.
    encoding : str, optional
        Of a file. By default UTF-8.

    Raises
    ------
    ConvergenceError
        If `tol` is not reached. Its `partial` is the result so far.

    Examples
    --------
    >>> hg = Hypergraph([["amy", "bob"], ["amy", "bob", "cy"], ["cy", "dan"], ["eve", "fay"]])
    >>> propagate(hg, {"amy": "sales", "dan": "legal"}).labels.tolist()
    ['sales', 'sales', 'legal', 'legal', None, None]
    """
    method = method or ("linear" if cost is None else "nonlinear")
    choose("method", method, dict.fromkeys(METHODS))
    if cost is not None and method != "nonlinear":
        raise InputError(f"The method {method!r} has no cost; leave out one of the two.")
    check_hypergraph(hypergraph)
    ratio, tol, bound, n = restart_ratio(alpha), tolerance(tol), None, hypergraph.n_vertices
    given = given_labels(hypergraph, labels, column, skip_unknown, encoding)
    vertices, _, classes = given
    if n * len(classes) > MAX_SCORES:
        raise LimitError(
            f"{len(classes):,} classes on {n:,} vertices are more than the limit of "
            f"{MAX_SCORES:,} scores. Merge rare classes."
        )

    if method == "nonlinear":
        cost = "all-or-nothing" if cost is None else cost
        bound = require_submodular(hypergraph, cost, "propagate")
        scores, reached, gap, converged = _nonlinear(bound, given, ratio, tol)
        if not bound.symmetric:
            # An inexact solve can leave a trace upstream.
            labelled = np.bincount(vertices, minlength=n) > 0
            reached &= carry(hypergraph, roles(hypergraph, bound), np.zeros((n, 1)), labelled)
    else:
        operator = expand(incidence_of(hypergraph), MODELS["zhou"]).operator()
        scores, reached, gap, converged = _linear(operator, given, ratio, tol, method == "zhou")

    reached[vertices] = True
    scores = np.ascontiguousarray(_shares(scores, given), np.float64)
    # Scores fade with distance, below any tolerance; the nearest trusted ones then decide.
    if not reached.all():
        reached = carry(hypergraph, roles(hypergraph, bound), scores, reached)
    winners = scores.argmax(axis=1)
    confidence = scores[np.arange(n), winners]
    found = np.append(classes, np.array(None))[np.where(reached, winners, -1)]
    found, confidence, classes, scores = map(frozen, (found, confidence, classes, scores))
    counts = len(vertices), int((~reached).sum())
    result = Propagation(found, confidence, classes, scores, *counts, gap, hypergraph)
    if not converged:
        raise ConvergenceError(
            f"Propagation stopped at a relative error of {gap:.1e}, short of tol={tol:g}. "
            "Raise tol or alpha.",
            result,
        )
    return result


def _linear(operator: Operator, given: Given, ratio: float, tol: float, plain: bool) -> _Spread:
    """Scores are densities: Zhou's over the root of the degree."""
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
        guesses = _shares(scores - scores.min(axis=1, keepdims=True), given)
        guesses *= trusted[:, None]
        solve_block(operator, guesses, ratio, min(_SECOND_TOL * tol, 0.1))
        guesses *= _evening_factors(np.maximum(guesses, 0, out=guesses), volumes, evening)
        scores += guesses
    return _Spread(scores, trusted, gap, gap <= tol)


def _nonlinear(bound: BoundCost, given: Given, ratio: float, tol: float) -> _Spread:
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
    return _Spread(np.exp(levels, out=levels), trusted, gap, converged)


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


def _shares(scores: Array, given: Given) -> Array:
    """`scores`, scaled in place to rows that sum to 1 or to 0, with the given labels certain."""
    scores[given.vertices] = 0
    scores[given.vertices, given.codes] = 1
    sums = scores.sum(axis=1, keepdims=True)
    scores /= np.where(sums > 0, sums, 1)
    return scores
