"""Giving new vertices a cluster or coordinates, from the known edges that they join.

New vertices come as the rows of a SciPy CSR array with a column for each known edge. Each is
treated by itself, and nothing already found changes.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from hycut.base.arrays import Array
from hycut.tasks.clustering.core import Stack
from hycut.tasks.clustering.result import Clustering
from hycut.tasks.embed import Embedding
from hycut.tasks.explanation.evidence import Evidence


@dataclass(frozen=True, eq=False)
class Labeller:
    """Judges a new vertex as the refinement of `result` would. The model is fitted on first use."""

    result: Clustering

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(Stack(self.result.hypergraph), self.result.labels)

    def __call__(self, rows: Any) -> Array:
        """The likeliest cluster of each row, or -1 if none of its edges meets a cluster."""
        return self._evidence.likeliest(rows)


@dataclass(frozen=True, eq=False)
class Locator:
    """Nyström's extension: a vertex lies at the mean of its edges' centres, pushed outwards.

    An eigenvector shrinks by a known factor under that averaging. The factors are fitted here, so
    that they also suit regularised and textbook coordinates.
    """

    centres: Array
    weights: Array

    @classmethod
    def of(cls, embedding: Embedding) -> Self:
        hypergraph, known = embedding.hypergraph, embedding.coordinates
        incidence = hypergraph.incidence()
        sizes = hypergraph.by_edge.dot(embedding.placed)
        # As in `embed`, an edge that holds every vertex says nothing, unless there is no other.
        n_joined = np.count_nonzero(hypergraph.by_vertex.sizes)
        telling = hypergraph.connecting & (hypergraph.sizes < n_joined)
        weights = hypergraph.weights * (sizes > 0) * (telling if telling.any() else 1)
        centres = incidence.T @ known / np.where(sizes > 0, sizes, 1)[:, None]
        shrunk = cls(centres, weights)(incidence)
        left, whole = (shrunk * known).sum(axis=0), (known * known).sum(axis=0)
        # A coordinate that averaging wipes out cannot be told from the edges.
        kept = left > 1e-6 * whole
        return cls(
            centres * kept * left / np.where(kept, (shrunk * shrunk).sum(axis=0), 1), weights
        )

    def __call__(self, rows: Any) -> Array:
        """The coordinates of each row, or zeros if it joins no edge that has a place."""
        degrees = rows @ self.weights
        totals = rows @ (self.centres * self.weights[:, None])
        return totals / np.where(degrees > 0, degrees, 1)[:, None]
