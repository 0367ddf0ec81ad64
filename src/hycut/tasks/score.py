"""`hycut.score`."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hycut.base.arrays import Array
from hycut.base.costs import CostLike
from hycut.base.errors import InputError
from hycut.base.hypergraph import Hypergraph, check_hypergraph
from hycut.models.agreement import agreement, codes_of
from hycut.models.cuts.balance import connectivity, imbalance, vertex_weights_of
from hycut.models.cuts.measures import cuts_and_volumes, priced


@dataclass(frozen=True, repr=False)
class Scores:
    """How good a clustering is. A score is None if what it needs was not given.

    Attributes
    ----------
    jaccard : float
        Pairs of vertices together in both labellings, over pairs together in either.
    ari, ami : float
        The adjusted Rand index and adjusted mutual information: 0 by chance, 1 at best.
    cut : float
        Half the sum of the clusters' cuts. For two clusters, the cost of the edges between them.
    conductance : float
        The largest of the clusters' conductances.
    normalized_cut : float
        The sum of cut over volume.
    connectivity : float
        The sum over the edges of the weight times one less than the number of clusters met.
    imbalance : float
        By what share the heaviest cluster exceeds an even share of the vertices' weight.
    """

    jaccard: float | None = None
    ari: float | None = None
    ami: float | None = None
    cut: float | None = None
    conductance: float | None = None
    normalized_cut: float | None = None
    connectivity: float | None = None
    imbalance: float | None = None

    def known(self) -> dict[str, float]:
        """The scores that are not None, by name."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    def __repr__(self) -> str:
        return f"Scores({', '.join(f'{name}={x:.4g}' for name, x in self.known().items())})"


def score(
    labels: Any,
    truth: ArrayLike | None = None,
    *,
    hypergraph: Hypergraph | None = None,
    cost: CostLike | None = None,
) -> Scores:
    """Compare labels with the true classes, measure their cuts in a hypergraph, or both.

    Parameters
    ----------
    labels : Clustering, or one label for each vertex
        A Clustering brings its own hypergraph and cost. Vertices labelled -1 or None count as one
        more group against `truth`, and are in no cluster for the cuts.
    truth : one class for each vertex, optional
        A vertex whose class is None or NaN is left out of the comparison.
    hypergraph : Hypergraph, optional
    cost : name or object from `hycut.costs`, default "all-or-nothing"

    Examples
    --------
    >>> score([0, 0, 1, 1], ["a", "a", "a", "b"])
    Scores(jaccard=0.25, ari=0, ami=0)
    """
    if hasattr(labels, "labels"):
        hypergraph = hypergraph or getattr(labels, "hypergraph", None)
        cost = getattr(labels, "cost", None) if cost is None else cost
        labels = labels.labels() if callable(labels.labels) else labels.labels
    if truth is None and hypergraph is None:
        raise InputError("Give the true classes, a hypergraph, or both.")
    codes = codes_of(labels, unplaced=-1)
    scores: dict[str, float] = {}
    if truth is not None:
        if len(classes := codes_of(truth)) != len(codes):
            raise InputError(f"There are {len(codes):,} labels for {len(classes):,} true classes.")
        known = classes >= 0
        scores |= agreement(codes[known], classes[known])._asdict()
    if hypergraph is not None:
        check_hypergraph(hypergraph)
        if len(codes) != hypergraph.n_vertices:
            raise InputError(
                f"There are {len(codes):,} labels for {hypergraph.n_vertices:,} vertices."
            )
        found = separation(hypergraph, codes, None, "all-or-nothing" if cost is None else cost)
        crossed = found.cuts > 0
        scores["cut"] = float(found.cuts.sum() / 2)
        scores["conductance"] = float(found.conductances[crossed].max(initial=0))
        scores["normalized_cut"] = float((found.cuts[crossed] / found.volumes[crossed]).sum())
        scores["connectivity"] = connectivity(hypergraph, codes)
        k = max(len(np.unique(codes[codes >= 0])), 1)
        scores["imbalance"] = imbalance(vertex_weights_of(hypergraph), codes, k)
    return Scores(**scores)


class Separation(NamedTuple):
    """For each cluster. The conductance is NaN if it has none of the volume, or all."""

    cuts: Array
    volumes: Array
    conductances: Array


def separation(hypergraph: Hypergraph, labels: Array, k: int | None, cost: CostLike) -> Separation:
    """How far each cluster is parted from the rest, unplaced vertices (-1) included."""
    cuts, volumes = cuts_and_volumes(priced(hypergraph, cost), labels + 1, k and k + 1)
    # Only the largest can outweigh the rest, and subtracting it would lose a small remainder.
    smaller = np.minimum(volumes, np.delete(volumes, volumes.argmax()).sum())
    ratios = np.divide(cuts, smaller, out=np.full(len(cuts), np.nan), where=smaller > 0)
    return Separation(cuts[1:], volumes[1:], ratios[1:])
