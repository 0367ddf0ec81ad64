"""`hycut.partition`."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hycut.base.arrays import Array, Rng, frozen, generator
from hycut.base.costs import BoundCost, CostLike, bind, check
from hycut.base.costs.bound import ALL_OR_NOTHING
from hycut.base.errors import InputError, quoted, whole_number
from hycut.base.hypergraph import Hypergraph, check_hypergraph
from hycut.base.validation import checked_weights
from hycut.models.cuts import balance
from hycut.models.cuts.measures import cuts_and_volumes
from hycut.models.multilevel.jobs import Jobs
from hycut.models.multilevel.levels import finest
from hycut.models.partitioning.packing import repacked
from hycut.models.partitioning.refinement import Objective
from hycut.models.partitioning.search import Problem, best_partition
from hycut.tasks.labelled import Labelled
from hycut.tasks.seeds import located

# The limit is raised by this share, or rounding would make 1.15 * 100 less than 115.
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class Partition(Labelled):
    """Blocks of about equal weight. Every figure is recomputed from the labels.

    Attributes
    ----------
    hypergraph : Hypergraph
    labels : int32 array aligned with ``hypergraph.vertices``
        Each vertex's block, from 0 to ``k - 1``.
    k : int
    objective : float
        The connectivity or, under a `cost`, half the sum of the blocks' cuts.
    connectivity : float
        The sum over the edges of the weight times one less than the number of blocks met.
    block_weights : array, shape (k,)
    imbalance : float
        By what share the heaviest block exceeds an even share of the weight.
    cost : name or object from `hycut.costs`, or None
    """

    hypergraph: Hypergraph
    labels: Array
    k: int
    objective: float
    connectivity: float
    block_weights: Array
    imbalance: float
    cost: Any

    def columns(self, of: str = "vertices") -> dict[str, Any]:
        columns = super().columns(of)
        return {"block" if name == "cluster" else name: own for name, own in columns.items()}

    def _vertex_columns(self) -> dict[str, Array]:
        return {}

    def __repr__(self) -> str:
        measure = "connectivity" if self.cost is None else "cut"
        figures = f"{measure}={self.objective:.10g}, imbalance={self.imbalance:.3g}"
        return f"Partition(k={self.k}, {figures})"


def partition(
    hypergraph: Hypergraph,
    k: int,
    *,
    imbalance: float = 0.03,
    cost: CostLike | None = None,
    fixed: Mapping[Hashable, int] | ArrayLike | None = None,
    vertex_weights: Mapping[Hashable, float] | ArrayLike | None = None,
    rng: Rng = None,
) -> Partition:
    """Split the vertices into `k` blocks of about equal weight, so that edges meet few blocks.

    No block weighs more than ``(1 + imbalance) * ceil(total / k)``; fractional weights are not
    rounded up. Memory is linear in the pins, and the thread count does not alter the result.

    Parameters
    ----------
    hypergraph : Hypergraph
    k : int
    imbalance : float
    cost : name or object from `hycut.costs`, optional
        Minimise the cut under this symmetric cost, in place of the connectivity.
    fixed : mapping from vertex to block, or a block for each vertex with -1 for any, optional
    vertex_weights : mapping from vertex to weight, or a weight for each, optional
        By default the hypergraph's own, or else 1.
    rng : int or numpy.random.Generator, optional
        Without it, results still repeat from run to run.

    Raises
    ------
    InputError
        If the vertices cannot be fitted into the blocks. It names one that does not fit.

    Examples
    --------
    >>> hg = Hypergraph([[0, 1, 2], [0, 1], [2, 3], [3, 4, 5], [4, 5]])
    >>> found = partition(hg, 2, fixed={0: 1})
    >>> found, found.labels.tolist()
    (Partition(k=2, connectivity=1, imbalance=0), [1, 1, 1, 0, 0, 0])
    """
    check_hypergraph(hypergraph)
    k, rng = whole_number("k", k), generator(rng)
    if k > hypergraph.n_vertices:
        raise InputError(f"k is {k:,}, but there are only {hypergraph.n_vertices:,} vertices.")
    weights, blocks = _weights(hypergraph, vertex_weights), _fixed_blocks(hypergraph, fixed, k)
    limit = _limit(weights, k, imbalance)
    _check_room(hypergraph, weights, blocks, limit)
    bound = _bound(hypergraph, cost)

    labels = np.zeros(len(weights), np.int32)
    if k > 1:
        # With two blocks, an edge that is cut meets exactly one more.
        is_connectivity = cost is None or (k == 2 and bool((bound.kinds == ALL_OR_NOTHING).all()))
        objective, jobs = Objective(bound, is_connectivity), Jobs(rng)
        problem = jobs.aside(
            lambda: Problem(finest(bound, weights), objective, blocks, np.full(k, limit))
        )
        found = jobs.aside(lambda: best_partition(problem, jobs))
        labels = _within_limits(hypergraph, problem, found.labels, rng)
        _fill_empty_blocks(labels, k, blocks < 0, bound.degrees)
    connectivity = balance.connectivity(hypergraph, labels)
    value = connectivity if cost is None else float(cuts_and_volumes(bound, labels, k)[0].sum() / 2)
    loads = frozen(np.bincount(labels, weights, k)), balance.imbalance(weights, labels, k)
    return Partition(hypergraph, frozen(labels), k, value, connectivity, *loads, cost)


def _weights(hypergraph: Hypergraph, given: Any) -> Array:
    weights, ids = balance.vertex_weights_of(hypergraph), hypergraph.vertex_ids
    if given is not None:
        if hasattr(given, "items"):
            by_id = dict(given.items())
            order = located(hypergraph, by_id, "vertex").argsort()
            given = np.array(list(by_id.values()), object)[order].tolist()
        weights = checked_weights(given, len(ids), "vertex", lambda v: f"Vertex {quoted(ids[v])}")
    if not 0 < weights.sum() < np.inf:
        raise InputError("The vertex weights must have a positive, finite sum.")
    return weights


def _fixed_blocks(hypergraph: Hypergraph, fixed: Any, k: int) -> Array:
    blocks, places = np.full(hypergraph.n_vertices, -1), np.arange(hypergraph.n_vertices)
    if fixed is None or (hasattr(fixed, "items") and not len(fixed)):
        return blocks
    if hasattr(fixed, "items"):
        by_id = dict(fixed.items())
        places, fixed = located(hypergraph, by_id, "fixed vertex"), list(by_id.values())
    values = np.asarray(fixed)
    if (
        values.shape != places.shape
        or values.dtype.kind not in "iuf"
        or not balance.are_whole(values)
    ):
        raise InputError(
            "fixed must map vertices to the numbers of blocks, or have one for each of the "
            f"{len(blocks):,} vertices, with -1 for any."
        )
    if (is_wrong := (values < -1) | (values >= k)).any():
        vertex = hypergraph.vertex_ids[int(places[is_wrong.argmax()])]
        raise InputError(
            f"Vertex {quoted(vertex)} is fixed to block {values[is_wrong][0]}, but the blocks are "
            f"numbered 0 to {k - 1:,}."
        )
    blocks[places] = values
    return blocks


def _limit(weights: Array, k: int, imbalance: Any) -> float:
    if not isinstance(imbalance, int | float | np.number) or not 0 <= imbalance < np.inf:
        raise InputError(f"imbalance must be 0 or more, such as 0.03; not {quoted(imbalance)}.")
    limit = min((1 + float(imbalance)) * balance.even_share(weights, k), 2 * float(weights.sum()))
    limit *= 1 + _ROUNDING
    return float(math.floor(limit)) if balance.are_whole(weights) else limit


def _check_room(hypergraph: Hypergraph, weights: Array, fixed: Array, limit: float) -> None:
    ids, heaviest = hypergraph.vertex_ids, int(weights.argmax())
    if weights[heaviest] > limit:
        raise InputError(
            f"Vertex {quoted(ids[heaviest])} weighs {weights[heaviest]:,.10g}, and a block may "
            f"weigh only {limit:,.10g}. Raise the imbalance, or ask for fewer blocks."
        )
    loads = np.bincount(fixed + 1, weights, 2)[1:]
    if loads.max() > limit:
        own = np.flatnonzero(fixed == loads.argmax())
        last = int(own[(weights[own].cumsum() > limit).argmax()])
        raise InputError(
            f"The vertices fixed to block {loads.argmax()} weigh {loads.max():,.10g}, and pass the "
            f"limit of {limit:,.10g} with vertex {quoted(ids[last])}. Raise the imbalance."
        )


def _bound(hypergraph: Hypergraph, cost: CostLike | None) -> BoundCost:
    bound = bind(hypergraph, "all-or-nothing" if cost is None else cost)
    if cost is not None and (bound.partial or not bound.symmetric):
        raise InputError(f"{check(cost, hypergraph)} partition needs a symmetric, complete cost.")
    return bound


def _within_limits(
    hypergraph: Hypergraph, problem: Problem, blocks: Array, rng: np.random.Generator
) -> Array:
    weights, k, limit = problem.level.volumes, len(problem.limits), problem.limits[0]
    if np.bincount(blocks, weights).max() <= limit:
        return blocks.astype(np.int32)
    packing = repacked(weights, blocks, problem.fixed >= 0, k, limit)
    if packing.blocks is None:
        verdict = "There is no way" if packing.is_impossible else "No way was found"
        raise InputError(
            f"{verdict} to fit vertex {quoted(hypergraph.vertex_ids[packing.misfit])}, of weight "
            f"{weights[packing.misfit]:,.10g}, beside the heavier and the fixed ones into {k:,} "
            f"blocks of at most {limit:,.10g}. Raise the imbalance, or ask for fewer blocks."
        )
    refined = problem.refiner(rng).refined(packing.blocks).labels
    # Running sums of fractional weights drift, so the search may have taken too much for enough.
    is_within = np.bincount(refined, weights).max() <= limit
    return (refined if is_within else packing.blocks).astype(np.int32)


def _fill_empty_blocks(labels: Array, k: int, is_free: Array, degrees: Array) -> None:
    """Slack can let a block stay empty. Each such gets a vertex of low degree, if one is spare."""
    if len(empty := np.flatnonzero(np.bincount(labels, minlength=k) == 0)):
        order = np.lexsort((degrees, ~is_free))[::-1]
        is_spare = is_free.copy()
        is_spare[order[np.unique(labels[order], return_index=True)[1]]] = False
        spare = order[is_spare[order]][::-1][: len(empty)]
        labels[spare] = empty[: len(spare)]
