"""Cheap questions to one relation: what it would find alone, and what it makes of other labels."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

import numpy as np

from hycut.base.arrays import Array, generator
from hycut.base.hypergraph import Hypergraph
from hycut.models.mixture.distinct import edge_keys, restricted
from hycut.models.mixture.fit import Mixture
from hycut.models.mixture.merges import Merges
from hycut.models.mixture.observed import Observer
from hycut.models.mixture.scores import score_all
from hycut.models.mixture.search import Effort
from hycut.tasks.clustering.core import find_core
from hycut.tasks.clustering.default import find_clusters
from hycut.tasks.clustering.gap import is_noise
from hycut.tasks.relations.trial import SIGNIFICANT, Trial, balanced_deviations

# A search of so many pins takes about a second.
SEARCHED_PINS = 2_000_000

# A sample of the vertices serves if the edge of a typical pin keeps so many of them, and a mean
# cluster so many.
_LEAST_SIZE, _PER_CLUSTER = 30, 2000

# The vertices are held out in so many folds, until so many have been tried.
_FOLDS, _ENOUGH = 4, 2000

# Its own groups are real if some percent of its edges bear out what the others give. Faint groups
# can spare few edges, and small data needs many witnesses.
_WITNESSES = 8, 25


class Probe:
    """A relation that has an edge, on a sample of its vertices if it is large and can spare them.

    Labels are given and returned for all the vertices, with -1 for none.
    """

    def __init__(self, graph: Hypergraph, k: int | None, rng: np.random.Generator) -> None:
        self.whole, self.k, self.rng = graph, k, rng
        self.vertices, self.graph = _sampled(graph, k)
        self._core = find_core(self.graph, None)
        self._is_joined = self._core.ranks < len(self._core.sizes)

    @cached_property
    def _observer(self) -> Observer:
        space = self._core.space
        edges = space.incident(self._core.source.own_edges, self._core.weights)
        return Observer(edges, space, np.full(space.size, -1, np.int32))

    @cached_property
    def clusters(self) -> Array:
        """Those that the relation gives alone, quickly."""
        # A search takes longest where there is nothing to find.
        if (
            self.graph is self.whole
            and self.graph.n_pins > SEARCHED_PINS
            and is_noise(self._core, self.rng)
        ):
            return np.where(self._is_joined, 0, -1).astype(np.int32)
        k = self.k if (self.k or 0) <= self._core.sizes.sum() else None
        core = self._core if k is None else find_core(self.graph, k)
        labels = find_clusters(core, k, self.rng, Effort(restarts=False)).labels.astype(np.int32)
        if self.graph is self.whole:
            return labels
        everyone = np.full(self.whole.n_vertices, -1, np.int32)
        everyone[self.vertices] = labels
        return np.where(everyone < 0, self.favoured(everyone), everyone)

    @property
    def has_clusters(self) -> bool:
        """Whether they have been asked for already, and so cost nothing."""
        return "clusters" in vars(self)

    def _mixture_of(self, labels: Array) -> Mixture:
        """The model fitted to the labels, without the leaves, which could never pay for theirs."""
        labels = labels[self.vertices]
        is_member = (labels >= 0) & (self._observer.counts > 1)
        is_member = is_member if len(np.unique(labels[is_member])) > 1 else labels >= 0
        mixture = self._mixture(is_member)
        mixture.fit(np.unique(labels[is_member], return_inverse=True)[1].astype(np.int32))
        return mixture

    @cached_property
    def clarity(self) -> float:
        """What its own clusters save, as a share of what edges that never left them would gain.

        Unlike the saving itself, this does not grow with the number of edges. Noise has none.
        """
        mixture = self._mixture_of(self.clusters)
        level, observed = mixture.level, mixture.observed
        if level.saving <= 0:
            return 0.0
        possible = level.entropy * (observed.counted @ (observed.by_edge.sums() - 1).clip(0))
        return float(level.saving / possible * np.mean(self.clusters >= 0))

    def confirms(self, labels: Array) -> bool:
        """Whether merging any two of the clusters would make its edges less likely."""
        mixture = self._mixture_of(labels)
        return mixture.k == labels.max() + 1 and Merges(mixture).least_loss > 0

    @property
    def is_in_pieces(self) -> bool:
        """Such as a single column of categories, whose groups are plain but save nothing."""
        return self._core.n_components > 1

    @cached_property
    def replication(self) -> Trial:
        """This shows groups that are real, though too faint to save anything."""
        # The copies of an edge go to the same side.
        draws, trial = edge_keys(self.graph.by_edge) % 100, Trial()
        for percent in _WITNESSES:
            sides = [
                self.graph.restrict(edges=mask) for mask in (draws >= percent, draws < percent)
            ]
            if all(side.connecting.any() for side in sides):
                most, witnesses = (Probe(side, self.k, self.rng) for side in sides)
                trial = sum(witnesses._folds(most.clusters), trial)
        return trial

    def predicts(self, labels: Array) -> bool | None:
        """Whether hidden `labels` can be told from the rest. None if there are too few to say."""
        trial = Trial()
        for trial in accumulate(self._folds(labels)):
            if trial.is_significant:
                return True
            if trial.size >= _ENOUGH:
                break
        return False if trial.deviations(trial.size) > 2 * SIGNIFICANT else None

    def relevance(self, classes: Array) -> float:
        """By how many standard deviations a few `classes` are told by its edges or its clusters."""
        known = self.rng.permutation(np.flatnonzero((classes >= 0) & (self.clusters >= 0)))
        # Each is paired with the next of its cluster, whose class is the guess.
        known = known[self.clusters[known].argsort(kind="stable")]
        guesses = np.where(np.diff(self.clusters[known]) == 0, classes[known[1:]], -1)
        held_out = np.hstack([np.empty((2, 0), int), *map(np.array, self._guesses(classes))])
        return max(
            balanced_deviations(classes[known[:-1]], guesses), balanced_deviations(*held_out)
        )

    def _folds(self, labels: Array) -> Iterator[Trial]:
        return (Trial.of(*fold, int(labels.max()) + 1) for fold in self._guesses(labels))

    def _guesses(self, labels: Array) -> Iterator[tuple[Array, Array]]:
        """Fold by fold, some hidden labels and what the edges make of them."""
        labels = labels[self.vertices]
        is_known = (labels >= 0) & self._is_joined
        known = self.rng.permutation(np.flatnonzero(is_known))
        for hidden in (
            np.array_split(known, _FOLDS) if len(known) >= _FOLDS and labels.max() else ()
        ):
            is_member = is_known.copy()
            is_member[hidden := hidden[:_ENOUGH]] = False
            yield (
                labels[hidden],
                self._predicted(self._fitted(labels, is_member), self.graph, hidden),
            )

    def covers(self, labels: Array) -> Array:
        """The vertices, ascending, that have a label and an edge here."""
        return self.vertices[(labels[self.vertices] >= 0) & self._is_joined]

    def scores(self, labels: Array, vertices: Array) -> Array:
        """For some of those that it `covers`, each cluster's log-likelihood given the rest."""
        mixture = self._fitted_to_all(labels)
        rows = self.covers(labels).searchsorted(vertices).astype(np.uint32)
        scores = np.empty((len(rows), mixture.k), np.float32)
        mixture.for_each(score_all, rows, mixture.members(), mixture.clusters(0), scores)
        return scores

    def favoured(self, labels: Array) -> Array:
        """The cluster that each vertex's edges favour, or -1 if they meet none."""
        return self._predicted(self._fitted_to_all(labels), self.whole, np.arange(len(labels)))

    def _fitted_to_all(self, labels: Array) -> Mixture:
        own = labels[self.vertices]
        return self._fitted(own, (own >= 0) & self._is_joined, int(labels.max()) + 1)

    def _mixture(self, is_member: Array) -> Mixture:
        observed = self._observer.on_members(is_member)
        return Mixture(replace(observed, regions=np.zeros_like(observed.regions)))

    def _fitted(self, labels: Array, is_member: Array, k: int = 0) -> Mixture:
        mixture = self._mixture(is_member)
        mixture.count(labels[is_member], None, 2, k)
        return mixture

    def _predicted(self, mixture: Mixture, graph: Hypergraph, vertices: Array) -> Array:
        """The cluster that the edges of each of the `vertices` favour, whatever its size."""
        edges = self._observer.distinct.rows
        return mixture.likeliest(restricted(graph.by_vertex, vertices, edges, len(edges)), 0)


def _sampled(graph: Hypergraph, k: int | None) -> tuple[Array, Hypergraph]:
    """Every relation draws the same numbers, so that a larger sample includes a smaller one."""
    share = max(SEARCHED_PINS / graph.n_pins, _PER_CLUSTER * (k or 0) / graph.n_vertices)
    if share < 1:
        sizes = np.sort(graph.sizes[graph.connecting])
        typical = sizes[sizes.cumsum().searchsorted(sizes.sum() / 2)]
        share = max(share, _LEAST_SIZE / typical)
    if share >= 1:
        return np.arange(graph.n_vertices), graph
    vertices = np.flatnonzero(generator(None).random(graph.n_vertices) < share)
    rows = graph.by_vertex.take(vertices).transposed()
    arrays = rows.offsets, rows.indices, range(len(vertices))
    return vertices, Hypergraph.from_arrays(*arrays, weights=graph.weights, pin_weights=rows.values)
