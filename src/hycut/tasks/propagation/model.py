"""The default method: the model of `cluster`, with the given labels held fixed."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from hycut.base.arrays import Array
from hycut.models.mixture.fit import Mixture
from hycut.models.mixture.moves import intersection
from hycut.models.mixture.sampling import class_probabilities
from hycut.tasks.propagation.diffusion import shares
from hycut.tasks.propagation.given import Given
from hycut.tasks.relations.joint import find_joint_clusters
from hycut.tasks.relations.weighing import Weighed

# Beside the labels in a vertex's own cluster, the model's opinion counts as so many labels.
_OPINION = 2

# A short chain can miss a class altogether, so none has less than this chance.
_LEAST_CHANCE = 0.02

# Votes are added to so many scores at a time, which spares a second array of them all.
_BLOCK = 1 << 20


class ClassModel:
    """Improves a diffusion's scores. One model serves several sets of labels."""

    def __init__(self, weighed: Weighed, rng: np.random.Generator) -> None:
        self.weighed, self.stack, self.rng = weighed, weighed.stack, rng

    @cached_property
    def clusters(self) -> Array:
        """Those found with no labels, and -1 for the unplaced."""
        return find_joint_clusters(self.stack.core(None), self.weighed, None, self.rng).labels

    def refined(self, given: Given, start: Array) -> Array:
        """Each class's probability at each vertex, or `start` if the model finds no classes."""
        sizes = np.bincount(self.stack.graph.components)
        placed = start.any(axis=1) & (sizes[self.stack.graph.components] > 1)
        is_given = np.bincount(given.vertices, minlength=len(start)) > 0
        if len(given.classes) < 2 or not (placed & ~is_given).any():
            return start
        mixture = Mixture(self.stack.observer(placed).observed(np.inf))
        fixed = is_given[placed]
        for proposal in _proposals(given, start, placed & ~is_given):
            labels = proposal.argmax(axis=1)[placed].astype(np.int32)
            mixture.count(labels, None, 2, len(given.classes))
            chances = class_probabilities(mixture, fixed, self.rng)
            likeliest = chances.argmax(axis=1)
            used = np.unique(likeliest, return_inverse=True)[1].astype(np.int32)
            if _beats_chance(likeliest[fixed], labels[fixed]) and mixture.fit(used).saving > 0:
                break
        else:
            return start
        # Where edges are few the chain wanders, and the diffusion knows which labels are near.
        chances += _LEAST_CHANCE
        scores = np.zeros_like(start)
        scores[placed] = chances
        np.multiply(scores, proposal, out=scores, where=~is_given[:, None])
        scores[~placed] = start[~placed]
        scores /= scores.sum(axis=1, keepdims=True).clip(1e-30)
        return shares(self._with_local_labels(given, scores), given)

    def _with_local_labels(self, given: Given, scores: Array) -> Array:
        """A class may span several clusters, and the model give it one that the labels do not."""
        guesses, k = scores.argmax(axis=1), scores.shape[1]
        is_clustered = (self.clusters >= 0) & scores.any(axis=1)
        cells = np.where(is_clustered, intersection(self.clusters + 1, guesses), -1)
        own, weights = cells[given.vertices], label_weights(given, scores)
        # Only the cells that hold a label get a row of votes; the last row is for the rest.
        voting = np.unique(own[own >= 0])
        rows = np.full(cells.max() + 2, -1)
        rows[voting] = np.arange(len(voting))
        votes = np.zeros((len(voting) + 1, k), np.float32)
        np.add.at(votes, (rows[own], given.codes), weights * (own >= 0) / _OPINION)
        for block in np.array_split(np.arange(len(scores)), 1 + scores.size // _BLOCK):
            scores[block[0] : block[-1] + 1] += votes[rows[cells[block]]]
        return scores


def _proposals(given: Given, start: Array, guessed: Array) -> Iterator[Array]:
    """A class may lead the diffusion for being large, or only for having many labels."""
    yield start
    yield shares(start / np.median(start[guessed], axis=0).clip(1e-9), given)


def _beats_chance(guesses: Array, codes: Array) -> bool:
    """The chain may drift to a stronger grouping that cuts across the classes.

    The mean recall of the given labels must be three standard errors above chance, or halfway to 1.
    """
    is_right, codes = guesses == codes, np.unique(codes, return_inverse=True)[1]
    counts = np.bincount(codes)
    recall, chance = np.mean(np.bincount(codes, is_right) / counts), 1 / len(counts)
    error = np.sqrt(chance * (1 - chance) * np.sum(1 / counts)) / len(counts)
    return bool(recall >= chance + min(3 * error, (1 - chance) / 2))


def label_weights(given: Given, scores: Array) -> Array:
    """What makes the labels a fair sample: a class with more than its share counts each less."""
    sizes, counts = scores.sum(axis=0), np.bincount(given.codes)
    weights = (sizes / counts)[given.codes] * len(given.codes) / sizes.sum()
    return weights.clip(max=1)
