"""`hycut.cluster`."""

import dataclasses
from typing import TYPE_CHECKING, Any

import numpy as np

from hycut.base.arrays import Rng, frozen, generator
from hycut.base.backends.choice import BackendLike, Cpu, as_backend, incidence_of
from hycut.base.backends.seam import Incidence
from hycut.base.editing import concatenated
from hycut.base.errors import InputError, choose, whole_number
from hycut.base.hypergraph import Hypergraph, check_hypergraph
from hycut.base.threads import serial_blas
from hycut.tasks.clustering.core import Stack
from hycut.tasks.clustering.default import Found, find_clusters
from hycut.tasks.clustering.numbering import by_size, cluster_sizes, numbered_like
from hycut.tasks.clustering.previous import Previous, aligned_labels, from_previous
from hycut.tasks.clustering.result import Clustering
from hycut.tasks.clustering.textbook import Textbook
from hycut.tasks.relations.joining import (
    COORDINATES,
    FEATURES,
    Hypergraphs,
    Joined,
    are_several,
    join,
)

if TYPE_CHECKING:
    from hycut.base.costs import CostLike
    from hycut.tasks.relations.weighing import Weights

METHODS: dict[str, Any] = {
    "auto": "auto",
    "textbook": Textbook(),
    "sweep": "sweep",
    "bisect": "bisect",
}


def cluster(
    hypergraph: Hypergraphs,
    k: int | None = None,
    *,
    features: Any = None,
    relation_weights: "Weights | None" = None,
    cost: "CostLike" = "all-or-nothing",
    method: str | Textbook = "auto",
    previous: Previous | None = None,
    backend: BackendLike = None,
    rng: Rng = None,
) -> Clustering:
    """Split the vertices into `k` clusters that few edges cross.

    Small fragments are set aside. In the rest, vertices move and groups merge, from single vertices
    up, so as to describe the edges most briefly. If the spectrum shows a clear gap, k-means on the
    eigenvectors gives the clusters at once. The cost follows the number of pins, whatever `k`.

    Parameters
    ----------
    hypergraph : Hypergraph, or a list or dict of them
        Several are relations among the same vertices, and are joined on their ids.
    k : int, optional
        The exact number of clusters. By default it is chosen, and 1 means no clear structure.
    features : matrix, data frame or path, optional
        What else is known of each vertex: a sparse or dense matrix with a row for each, or a table
        of categories, numbers and short texts, whose rows may name their vertices.
    relation_weights : sequence of floats, or a mapping from name to float, optional
        How much each hypergraph counts, and then the features. By default that is learnt.
    cost : name or object from `hycut.costs`
        What it costs to split an edge. Other costs are first projected onto cliques.
    method : "auto", "textbook", "sweep", "bisect" or Textbook
        "sweep" and "bisect" split in two again and again, as `hierarchy` does.
    previous : Clustering, or a mapping from vertex to cluster, optional
        An earlier result on similar data. It is the starting point, its clusters keep their
        numbers, and it supplies `k` if that is not given.
    backend : "cpu", "mpi", "cuda" or an object from `hycut.backends`
    rng : int or numpy.random.Generator, optional
        Without it, results still repeat from run to run.

    Examples
    --------
    >>> hg = Hypergraph([["a", "b", "c"], ["a", "b"], ["c", "d"], ["d", "e", "f"], ["e", "f"]])
    >>> cluster(hg, 2).labels.tolist()
    [0, 0, 0, 1, 1, 1]
    """
    k = None if k is None else whole_number("k", k)
    chosen = method if isinstance(method, Textbook) else choose("method", method, METHODS)
    joined = None
    if are_several(hypergraph, features, relation_weights):
        check_joint_options(chosen, backend)
        hypergraph = (joined := join(hypergraph, features)).hypergraph
    whole: Any = hypergraph
    if previous is not None or chosen in ("sweep", "bisect"):
        check_hypergraph(whole)
        if not isinstance(as_backend(backend), Cpu):
            raise InputError("previous, sweep and bisect run only on the back end 'cpu'.")
    old = None if previous is None else aligned_labels(previous, whole)
    expected_k = int(old.max()) + 1 if k is None and old is not None else k

    rng, n_joined, weighed = generator(rng), None, None
    with serial_blas():
        if joined is not None:
            from hycut.tasks.relations.joint import find_joint_clusters
            from hycut.tasks.relations.weighing import weigh

            weighed = weigh(linearized_relations(joined, cost), relation_weights, expected_k, rng)
            core = weighed.stack.core(expected_k)
            found = find_joint_clusters(core, weighed, expected_k, rng)
            incidence, n_joined = core.source, int(core.sizes.sum())
        elif chosen == "auto":
            core = Stack(*linearized(whole, cost)).core(k, backend)
            found = find_clusters(core, k, rng) if old is None else from_previous(core, old, k, rng)
            incidence, n_joined = core.source, int(core.sizes.sum())
        elif expected_k is None:
            raise InputError("Only the method 'auto' chooses the number of clusters; give k.")
        else:
            incidence, found = _by_other_method(whole, expected_k, cost, chosen, backend, rng)

    space, labels = incidence.vertices, found.labels.astype(np.int32, copy=False)
    if old is None:
        labels = by_size(space, labels, found.k)
    elif not found.keeps_numbers:
        labels = numbered_like(labels, found.k, old)
    sizes = cluster_sizes(space, labels, found.k)
    unplaced = _reasons(incidence, space.size - int(sizes.sum()), n_joined, weighed is not None)
    evidence = found.method, frozen(found.eigenvalues), unplaced, found.candidates
    labels = frozen(space.deliver(labels))
    result = Clustering(whole, labels, found.k, *evidence, cost, frozen(sizes))
    if joined is None or weighed is None:
        return result
    counted = any(one.name == FEATURES and one.weight for one in weighed.relations)
    return dataclasses.replace(
        result,
        relations=weighed.relations,
        features=joined.features if counted else None,
        _stack=weighed.stack,
    )


def check_joint_options(method: Any, backend: BackendLike) -> None:
    if method != "auto" or not isinstance(as_backend(backend), Cpu):
        raise InputError(
            "Features and several relations need the method 'auto' and the back end 'cpu'."
        )


def linearized_relations(joined: Joined, cost: "CostLike") -> Joined:
    """The relations under `cost`, which does not apply to the features."""
    graphs = dict(joined.relations)
    for name in [name for name in graphs if name not in (FEATURES, COORDINATES)]:
        graph, projected = linearized(graphs[name], cost)
        if projected:  # its weights are those of pairs, and the others' are of whole edges
            graphs[name] = concatenated([graph], graph.weights * graph.by_edge.sums())
    return joined._replace(relations=graphs)


def linearized(hypergraph: Hypergraph, cost: "CostLike") -> tuple[Hypergraph, bool]:
    """The hypergraph that stands for this one under `cost`, and whether it is a projection."""
    if not isinstance(cost, str) or cost != "all-or-nothing":
        from hycut.base.costs import AllOrNothing, as_cost
        from hycut.models.projection import project

        if not isinstance(as_cost(cost), AllOrNothing):
            check_hypergraph(hypergraph)
            return project(hypergraph, cost).hypergraph, True
    return hypergraph, False


def for_projection(method: Textbook, projected: bool) -> Textbook:
    """A projection's weights are those of pairs already."""
    return dataclasses.replace(method, model="unweighted-clique") if projected else method


def _by_other_method(
    hypergraph: Hypergraph,
    k: int,
    cost: "CostLike",
    method: Any,
    backend: BackendLike,
    rng: np.random.Generator,
) -> tuple[Incidence, Found]:
    if isinstance(method, Textbook):
        graph, projected = linearized(hypergraph, cost)
        incidence = incidence_of(graph, backend)
        labels, values = for_projection(method, projected).label(incidence, k, rng)
        return incidence, Found(labels, k, "textbook", values)
    from hycut.tasks.hierarchy import hierarchy

    labels = hierarchy(hypergraph, k, cost=cost, method=method, rng=rng).labels(k)
    return incidence_of(hypergraph), Found(labels, k, f"recursive {method}")


def _reasons(
    incidence: Incidence, unplaced: int, n_joined: int | None, are_relations: bool
) -> dict[str, int]:
    """Why vertices are unplaced, given how many are joined by edges that tell vertices apart."""
    if not unplaced:
        return {}
    space = incidence.vertices
    isolated = space.size - int(space.total(incidence.joined_vertices().sum()))
    alone = isolated if n_joined is None else space.size - n_joined
    where = " in a relation that counts" if are_relations else ""
    counts = {
        f"joined to no other vertex{where}": isolated,
        "joined to others only by an edge that holds every vertex": alone - isolated,
        "in small fragments cut off from the rest": unplaced - alone,
    }
    return {reason: count for reason, count in counts.items() if count}
