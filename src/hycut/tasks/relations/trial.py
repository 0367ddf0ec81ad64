"""Whether guesses of labels are better than chance."""

import math
import operator
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np

from hycut.base.arrays import Array

# In standard deviations. Half as many are suggestive.
SIGNIFICANT = 4


@dataclass(frozen=True)
class Trial:
    """Of so many guesses, how many were right, and how many would be if they were shuffled."""

    size: int = 0
    hits: int = 0
    by_chance: float = 0.0

    @classmethod
    def of(cls, labels: Array, guesses: Array, k: int) -> Self:
        """A guess of -1 does not count."""
        labels, guesses = labels[guesses >= 0], guesses[guesses >= 0]
        by_chance = np.bincount(labels, minlength=k)[guesses].sum() / max(len(labels), 1)
        return cls(len(labels), int(np.count_nonzero(labels == guesses)), float(by_chance))

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(operator.add, astuple(self), astuple(other)))

    @property
    def is_significant(self) -> bool:
        return self.deviations(self.hits) > SIGNIFICANT

    @property
    def is_suggestive(self) -> bool:
        return self.deviations(self.hits) > SIGNIFICANT / 2

    def deviations(self, hits: int) -> float:
        """How far above chance so many hits would be."""
        return (hits - self.by_chance) / math.sqrt(self.by_chance + 1)


def balanced_deviations(labels: Array, guesses: Array) -> float:
    """How far above chance the guesses are if every class counts alike, however rare."""
    labels, guesses = labels[guesses >= 0], guesses[guesses >= 0]
    if not len(labels):
        return 0.0
    chances = np.bincount(guesses, minlength=labels.max() + 1)[labels] / len(labels)
    weights = 1 / np.bincount(labels)[labels]
    # One more guess at even odds keeps a single lucky one from looking sure.
    variance = weights**2 @ (chances * (1 - chances)) + weights.max() ** 2 / 4
    return float(weights @ ((labels == guesses) - chances) / np.sqrt(variance))
