"""Labelling every vertex from the labels of a few."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from hycut.base.arrays import Array, Rng, frozen, generator
from hycut.base.costs import CostLike, require_submodular
from hycut.base.errors import ConvergenceError, InputError, LimitError, choose
from hycut.base.hypergraph import Hypergraph, check_hypergraph
from hycut.base.names import id_columns, to_frame
from hycut.base.output import FilePath
from hycut.base.threads import serial_blas
from hycut.tasks.clustering.core import Stack
from hycut.tasks.propagation.calibration import calibrated, evidence
from hycut.tasks.propagation.diffusion import diffuse, sketched
from hycut.tasks.propagation.given import Given, given_labels
from hycut.tasks.propagation.model import ClassModel
from hycut.tasks.relations.joining import Hypergraphs, are_several, join
from hycut.tasks.relations.weighing import Relation, Weighed, Weights, weigh
from hycut.tasks.seeds import restart_ratio, tolerance

MAX_SCORES = 250_000_000
METHODS = ("model", "linear", "zhou", "nonlinear")


@dataclass(frozen=True, eq=False)
class Propagation:
    """A label for each vertex. Arrays are aligned with ``hypergraph.vertices``.

    Attributes
    ----------
    labels : object array
        The values that were given, or None where no label reaches. Given labels are kept.
    classes : object array
        The distinct labels, in the order of their first vertices.
    scores : array, shape (n_vertices, n_classes)
        Each class's share. A row sums to 1, or to 0 where no label reaches.
    n_given, n_unreached : int
        How many vertices had a label, and how many still have none.
    gap : float
        The largest relative residual or, for the nonlinear method, relative duality gap.
    hypergraph : Hypergraph
    relations : tuple of Relation
        If there were features or several hypergraphs: each one's name, weight and a remark.
    """

    labels: Array
    classes: Array
    scores: Array = field(repr=False)
    n_given: int
    n_unreached: int
    gap: float
    hypergraph: Hypergraph
    relations: tuple[Relation, ...]
    _calibrate: Callable[[], Array] | None = field(repr=False)

    @cached_property
    def confidence(self) -> Array:
        """The probability that each label is right: 1 if it was given, 0 if there is none.

        It is calibrated on labels that are held back, which takes up to three more runs. Under any
        method but the default it is only the label's share of the scores, which ranks the guesses.
        """
        top = self.scores.max(axis=1)
        if self._calibrate is not None and len(self.classes) > 1:
            with serial_blas():
                top = self._calibrate() * (top > 0)
        return frozen(top)

    def to_frame(self) -> Any:
        """A pandas frame with the columns vertex, label and confidence."""
        columns = {"label": self.labels, "confidence": self.confidence}
        return to_frame({**id_columns(self.hypergraph), **columns})

    def __repr__(self) -> str:
        return (
            f"Propagation({len(self.labels):,} vertices, {len(self.classes):,} classes, "
            f"{self.n_unreached:,} unreached)"
        )


@serial_blas()
def propagate(
    hypergraph: Hypergraphs,
    labels: Mapping[Any, Hashable] | Iterable[Hashable] | FilePath,
    cost: CostLike | None = None,
    *,
    features: Any = None,
    relation_weights: Weights | None = None,
    method: str | None = None,
    alpha: float = 0.05,
    tol: float = 1e-4,
    column: str | None = None,
    skip_unknown: bool = False,
    encoding: str | None = None,
    rng: Rng = None,
) -> Propagation:
    """Label every vertex, from the labels of a few.

    Parameters
    ----------
    hypergraph : Hypergraph, or a list or dict of them
        Several are relations among the same vertices, and are joined on their ids.
    labels : mapping, sequence, path or data frame
        From vertex id to label; or aligned with ``hypergraph.vertices``; or a table of vertices and
        labels, which is read as text. A label is any hashable value but None, NaN and "".
    cost : name or object from `hycut.costs`, optional
        Any submodular cost, for the nonlinear method, which giving one selects. With a directed
        cost, labels move only from tails to heads.
    features, relation_weights : optional
        As for `cluster`.
    method : {"model", "linear", "zhou", "nonlinear"}, optional
        ``"model"``, the default, fits the model of `cluster` with the given labels held fixed,
        starting from ``"linear"``. That is a quicker diffusion, which needs labels in proportion to
        the classes. ``"zhou"`` is the method of Zhou, Huang and Schölkopf (2006) as published.
        ``"nonlinear"`` solves `pagerank`'s problem for each class against the rest, by default with
        the all-or-nothing cost.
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
    rng : int or numpy.random.Generator, optional
        For the default method. Equal seeds give equal results.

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
    method = method or ("model" if cost is None else "nonlinear")
    choose("method", method, dict.fromkeys(METHODS))
    if cost is not None and method != "nonlinear":
        raise InputError(f"The method {method!r} has no cost; leave out one of the two.")
    joined = None
    if are_several(hypergraph, features, relation_weights):
        if method == "nonlinear":
            raise InputError("The nonlinear method takes neither features nor several relations.")
        hypergraph = (joined := join(hypergraph, features)).hypergraph
    whole: Any = hypergraph
    check_hypergraph(whole)
    ratio, tol, bound, n = restart_ratio(alpha), tolerance(tol), None, whole.n_vertices
    given = given_labels(whole, labels, column, skip_unknown, encoding)
    vertices, codes, classes = given
    if n * len(classes) > MAX_SCORES:
        raise LimitError(
            f"{len(classes):,} classes on {n:,} vertices are more than the limit of "
            f"{MAX_SCORES:,} scores. Merge rare classes."
        )

    weighed, rng = Weighed((), Stack(whole), []), generator(rng).spawn(1)[0]
    if joined is not None:
        known = np.full(n, -1, np.int32)
        known[vertices] = codes
        weighed = weigh(joined, relation_weights, max(len(classes), 2), rng, known)
    graph = weighed.stack.graph
    if method == "nonlinear":
        bound = require_submodular(graph, "all-or-nothing" if cost is None else cost, "propagate")
    calibrate = None
    if method == "model":
        start, reached, gap, converged = sketched(graph, given, ratio, tol)
        model, again = ClassModel(weighed, rng), partial(_diffused, graph, ratio, tol)
        scores = model.refined(given, start)
        calibrate = partial(calibrated, model, again, given, evidence(start, scores))
    else:
        scores, reached, gap, converged = diffuse(graph, given, ratio, tol, bound, method == "zhou")
    found = np.append(classes, np.array(None))[np.where(reached, scores.argmax(axis=1), -1)]
    found, classes, scores = map(frozen, (found, classes, scores))
    counts = len(vertices), int((~reached).sum())
    result = Propagation(found, classes, scores, *counts, gap, whole, weighed.relations, calibrate)
    if not converged:
        raise ConvergenceError(
            f"Propagation stopped at a relative error of {gap:.1e}, short of tol={tol:g}. "
            "Raise tol or alpha.",
            result,
        )
    return result


def _diffused(hypergraph: Hypergraph, ratio: float, tol: float, given: Given) -> Array:
    return sketched(hypergraph, given, ratio, tol).scores
