"""How likely each guess is to be right, to judge by labels that were held back.

The model is sure of a vertex's cluster more often than the cluster is the class, so its own
probabilities are too high on real data.
"""

from collections.abc import Callable

import numpy as np

from hycut.base.arrays import Array
from hycut.tasks.propagation.given import Given
from hycut.tasks.propagation.model import ClassModel, label_weights

# The folds end early once so many labels have been tried.
_FOLDS, _ENOUGH = 3, 300

# With no labels to try, the model's own log odds stand. The ridge draws the fit towards that.
_PRIOR, _RIDGE, _NEWTON_STEPS = np.array([0.0, 1.0, 0.0]), 0.5, 50


def calibrated(
    model: ClassModel, diffused: Callable[[Given], Array], given: Given, found: Array
) -> Array:
    """The probability of each vertex's label, from the `evidence` that was `found` for it."""
    tried = [(np.empty((0, 3)), np.empty(0, bool), np.empty(0))]
    for hidden in _folds(given, model.rng):
        if sum(len(fold[1]) for fold in tried) >= _ENOUGH:
            break
        kept = Given(given.vertices[~hidden], given.codes[~hidden], given.classes)
        scores = model.refined(kept, start := diffused(kept))
        hidden &= scores[given.vertices].any(axis=1)
        vertices = given.vertices[hidden]
        is_right = scores[vertices].argmax(axis=1) == given.codes[hidden]
        weights = label_weights(given, scores)[hidden]
        tried.append((evidence(start, scores)[vertices], is_right, weights))
    slopes = _logistic_fit(*map(np.concatenate, zip(*tried, strict=True)))
    chances = _sigmoid(found @ slopes)
    chances[given.vertices] = 1
    return chances


def evidence(start: Array, scores: Array) -> Array:
    """For each vertex: 1, its label's log odds, and that label's rank in the diffusion's scores."""
    at_label = np.arange(len(scores)), scores.argmax(axis=1)
    top, support = scores[at_label].clip(1e-3, 1 - 1e-3), start[at_label]
    reached = np.sort(support[support > 0])
    ranks = (reached.searchsorted(support) + reached.searchsorted(support, "right")) / len(reached)
    return np.column_stack([np.ones(len(top)), np.log(top / (1 - top)), ranks - 1])


def _folds(given: Given, rng: np.random.Generator) -> list[Array]:
    """Masks over the labels. Each class is dealt evenly among them, unless it has only one."""
    order = np.lexsort((rng.random(len(given.codes)), given.codes))
    folds = np.where(np.bincount(given.codes)[given.codes] > 1, order.argsort() % _FOLDS, -1)
    return [folds == fold for fold in range(_FOLDS) if fold in folds]


def _logistic_fit(rows: Array, outcomes: Array, weights: Array) -> Array:
    """Newton's method, from 0 since it diverges where the chances start near 1."""
    slopes = np.zeros(len(_PRIOR))
    for _ in range(_NEWTON_STEPS):
        chances = _sigmoid(rows @ slopes)
        gradient = rows.T @ (weights * (chances - outcomes)) + _RIDGE * (slopes - _PRIOR)
        hessian = rows.T * (weights * chances * (1 - chances)) @ rows + _RIDGE * np.eye(len(slopes))
        step = np.linalg.solve(hessian, gradient)
        slopes -= step / max(1, 4 * np.abs(step).max())
    return slopes


def _sigmoid(odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(odds / 2)
