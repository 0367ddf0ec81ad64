"""The mixture model fitted to finished labels, whichever method found them."""

from typing import Any

import numpy as np

from hycut.base.arrays import Array, frozen, generator
from hycut.base.progress import progress
from hycut.base.rows import Rows
from hycut.base.threads import serial_blas
from hycut.models.mixture.fit import Mixture, Verdict
from hycut.models.mixture.sampling import label_probabilities
from hycut.models.mixture.search import fitted_to
from hycut.tasks.clustering.core import Stack


@serial_blas()
def confidence(stack: Stack, labels: Array) -> Array:
    """The probability of each vertex's label, or NaN if that is -1."""
    placed, chances = labels >= 0, np.where(labels < 0, np.nan, 1.0)
    if labels.max() > 0:
        own = labels[placed].astype(np.int32)
        mixture = fitted_to(stack.observer(placed), own)
        sampled = label_probabilities(mixture, own, generator(None))
        # Where the edges say nothing, a cluster is as probable as it is large.
        chances[placed] = np.where(np.isnan(sampled), np.bincount(own)[own] / len(own), sampled)
    return frozen(chances)


@serial_blas()
def saving(stack: Stack, labels: Array) -> float:
    """`Level.saving` for the labels. Clusters that were forced on noise save nothing."""
    return fitted_to(stack.observer(labels >= 0), labels[labels >= 0].astype(np.int32)).level.saving


class Evidence:
    """What the edges say of each vertex and edge, taking all the other `labels` for true."""

    @serial_blas()
    def __init__(self, stack: Stack, labels: Array) -> None:
        self.placed = labels >= 0
        self.mixture = Mixture(stack.observer(self.placed).observed(np.inf))
        self.mixture.fit(labels[self.placed].astype(np.int32), steps=4)

    def verdict(self) -> Verdict:
        """Each vertex's best other cluster and its lead over that in bits, or -1 and NaN."""
        progress("Weighing each vertex's cluster against the others")
        rivals, margins = np.full(len(self.placed), -1, np.int32), np.full(len(self.placed), np.nan)
        if self.mixture.level.k == 1:
            margins[self.placed] = np.inf
        else:
            rivals[self.placed], margins[self.placed] = self.mixture.judge(1.0, unmet=True)
        return Verdict(frozen(rivals), frozen(margins / np.log(2)))

    def edge_gains(self) -> Array:
        """log2 of how much likelier the clusters make each edge, or NaN if it takes no part."""
        gains = np.append(self.mixture.tally.gains, np.nan) / np.log(2)
        return gains[self.mixture.observed.edge_of]

    def likeliest(self, rows: Any) -> Array:
        """The best cluster for each new vertex, a row of a SciPy array with a column an edge."""
        observed, rows = self.mixture.observed, Rows.from_scipy(rows)
        rows = rows.keep_entries((observed.edge_of[rows.indices] >= 0) & (rows.values > 0))
        edges = observed.edge_of[rows.indices]
        # The copies of an edge were merged, so joining one of them is worth its share.
        shares = rows.values / np.bincount(observed.edge_of + 1)[1:][edges]
        return self.mixture.likeliest(Rows(rows.offsets, edges, observed.by_edge.n_rows, shares))
