"""How probable each vertex's label is, by Gibbs sampling of all the labels."""

import numpy as np

from hycut.base.arrays import Array
from hycut.base.progress import progress
from hycut.models.mixture.fit import Mixture
from hycut.models.mixture.scores import Vertices, draw_labels

# Each round of sweeps is twice as long as the last. They end when the mean probability has stopped
# falling: the labels, and the tightness fitted to them, have then forgotten their overfitting.
_ROUNDS, _LEAST_FALL = (6, 12, 24, 48, 96, 192), 0.01

# A cluster's prior falls as this power of how much it has grown. Otherwise one faint cluster would
# swell, and its members would seem sure for that.
_HOLD = 2

# With fixed labels, the rounds end once under this share of the members change their likeliest.
_CLASS_ROUNDS, _SETTLED = (3, 6, 12, 24), 0.02

_NO_TOTALS = np.empty((0, 0), np.float32)


class Chain:
    """Labels that wander from those last fitted, each in turn drawn given the others.

    Attributes
    ----------
    start : array
        The members' labels at first.
    fixed : Boolean array, optional
        The members that keep theirs. They anchor the clusters, whose sizes may then change freely.
    """

    def __init__(
        self, mixture: Mixture, rng: np.random.Generator, fixed: Array | None = None
    ) -> None:
        self.mixture, self.rng, self.fixed = mixture, rng, fixed
        self.start, self._sizes = mixture.labels, mixture.sizes.clip(0.5)

    def sweep(self, totals: Array = _NO_TOTALS) -> Array:
        """Redraw half of the members. Returns the chance that each had of its first label."""
        mixture, rows = self.mixture, self.mixture.observed.movable
        found = self.draw(mixture.members(), rows, self.start, totals)
        chances, drawn = map(mixture.space.whole, found)
        # Neighbours that were redrawn together would not have seen each other's new labels.
        drawn = np.where(self.rng.random(len(drawn)) < 0.5, drawn, mixture.labels)
        if self.fixed is not None:
            drawn[self.fixed] = self.start[self.fixed]
        mixture.count(drawn, mixture.priors, 1, mixture.k)
        return chances

    def draw(
        self, vertices: Vertices, rows: Array, asked: Array, totals: Array = _NO_TOTALS
    ) -> tuple[Array, Array]:
        """For the `rows` of `vertices`, the chance of the `asked` label, and a label drawn."""
        mixture, seed = self.mixture, int(self.rng.integers(2**62))
        shares = self._sizes * (self._sizes / mixture.sizes.clip(self._sizes / 2)) ** _HOLD
        shares = shares if self.fixed is None else mixture.sizes.clip(0.5)
        log_sizes = np.log(shares / shares.sum(), dtype=np.float32)
        clusters = mixture.clusters(1.0)._replace(log_size=log_sizes)
        crowding = [urns.copies[0].sum() / urns.volumes.sum() for urns in mixture.relations]
        others = mixture.labels, np.array(crowding)
        found = np.empty(len(rows)), np.empty(len(rows), np.int32)
        mixture.for_each(
            draw_labels, rows, vertices, clusters, seed, *others, asked, totals, *found
        )
        return found


def label_probabilities(mixture: Mixture, labels: Array, rng: np.random.Generator) -> Array:
    """The posterior probability of each vertex's label, given a `mixture` fitted to the `labels`.

    Taking the other labels for true would be far too sure, since each was chosen to agree with its
    neighbours. The result is NaN for a vertex that the model does not see.
    """
    observed, chain, last_mean = mixture.observed, Chain(mixture, rng), np.inf
    rows = np.arange(len(observed.passive), dtype=np.uint32)
    passive = mixture.outsiders(observed.by_passive), rows, labels[observed.passive]
    for n_sweeps in _ROUNDS:
        of_members, of_passive = np.zeros(observed.size), np.zeros(len(rows))
        for sweep in range(n_sweeps):
            progress(f"Weighing each vertex's cluster: sweep {sweep + 1} of {n_sweeps}")
            of_passive += chain.draw(*passive)[0] / n_sweeps
            of_members += chain.sweep() / n_sweeps
        if of_members.mean() > last_mean - _LEAST_FALL:
            break
        last_mean = of_members.mean()
    return observed.spread(of_members, of_passive, np.nan).clip(0, 1)


def class_probabilities(mixture: Mixture, fixed: Array, rng: np.random.Generator) -> Array:
    """Each member's chance of each label, if the `fixed` ones keep those last counted.

    A fixed member's row has the chances that its neighbours would give it.
    """
    chain, likeliest = Chain(mixture, rng, fixed), mixture.labels
    totals = np.empty((mixture.observed.size, mixture.k), np.float32)
    for n_sweeps in _CLASS_ROUNDS:
        totals.fill(0)
        for sweep in range(n_sweeps):
            progress(f"Weighing each vertex's class: sweep {sweep + 1} of {n_sweeps}")
            chain.sweep(totals)
        before, likeliest = likeliest, totals.argmax(axis=1)
        if np.mean(before != likeliest) < _SETTLED:
            break
    return np.divide(totals, n_sweeps, out=totals)
