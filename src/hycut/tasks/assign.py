"""`hycut.assign`."""

from dataclasses import dataclass, replace

import numpy as np

from hycut.base.arrays import Array, frozen, generator
from hycut.base.backends.choice import incidence_of
from hycut.base.errors import InputError, quoted
from hycut.base.hypergraph import Hypergraph, check_hypergraph
from hycut.base.id_sets import positions_as_text
from hycut.base.threads import serial_blas
from hycut.models.mixture.fit import Mixture
from hycut.models.mixture.observed import Observer
from hycut.tasks.clustering.previous import Previous, ids_and_labels
from hycut.tasks.clustering.result import Clustering
from hycut.tasks.labelled import Labelled


@dataclass(frozen=True, eq=False, repr=False)
class Assignment(Labelled):
    """New data in existing clusters, under their numbers.

    Attributes
    ----------
    hypergraph : Hypergraph
        The new data.
    labels : int32 array aligned with ``hypergraph.vertices``
        -1 for a vertex that shares no edge with one that had a cluster.
    k : int
    is_new : Boolean array aligned with ``hypergraph.vertices``
        True for the vertices that had no cluster before.
    """

    hypergraph: Hypergraph
    labels: Array
    k: int
    is_new: Array

    def _vertex_columns(self) -> dict[str, Array]:
        return {"is_new": self.is_new}

    def __repr__(self) -> str:
        known, unplaced = np.count_nonzero(~self.is_new), np.count_nonzero(self.labels < 0)
        placed = len(self.labels) - known - unplaced
        return f"Assignment(k={self.k}, known={known}, placed={placed}, unplaced={unplaced})"


def assign(
    clusters: Previous, hypergraph: Hypergraph, *, original: Hypergraph | None = None
) -> Assignment:
    """Put new edges and vertices in existing clusters, which stay as they are.

    A vertex with a known id keeps its cluster. Any other joins the likeliest one, given the known
    vertices in its edges. An edge with a known id is taken to hold its earlier vertices too.

    Parameters
    ----------
    clusters : Clustering, or a mapping from vertex to cluster
    hypergraph : Hypergraph
        The new data alone. Read a categorical table with ``like=``, so that it has the same edges.
    original : Hypergraph, optional
        The data that a mapping of clusters came from. A categorical table needs it.

    Examples
    --------
    >>> week = Hypergraph({"A7": ["tent", "rope", "hammock"], "A8": ["flour", "eggs"]})
    >>> found = assign({"flour": 0, "eggs": 0, "tent": 1, "rope": 1}, week)
    >>> found.labels.tolist(), found.edge_labels.tolist()
    ([1, 1, 1, 0, 0], [1, 0])
    """
    check_hypergraph(hypergraph)
    ids, labels = ids_and_labels(clusters)
    if original is None and isinstance(clusters, Clustering):
        original = clusters.hypergraph
    is_table = hypergraph.attributes.origin.categorical
    if original is None:
        if is_table:
            raise InputError(
                "New rows are placed by the values that they share with the rows that were "
                "clustered. Give that table with --original (in Python, original=)."
            )
        original = Hypergraph.from_arrays([0], np.empty(0, int), ids)
    check_hypergraph(original)
    old = np.append(labels, -1)[positions_as_text(ids, original.vertex_ids)].astype(np.int32)

    vertices, edges = _known_positions(original, hypergraph, is_table)
    found = np.append(old, np.int32(-1))[vertices]
    if (is_new := found < 0).all() and not (old.max(initial=-1) >= 0 and (edges >= 0).any()):
        raise InputError(
            "The new data shares no vertex with the clusters. Are its ids of the same kind, such "
            f"as {quoted(ids[0])}, and from the same column?"
        )
    if is_new.any():
        both, places = _joined(original, hypergraph, vertices, edges)
        padded = np.pad(old, (0, both.n_vertices - len(old)), constant_values=-1)
        found = _completed(both, padded)[places]
    return Assignment(hypergraph, frozen(found), int(labels.max()) + 1, frozen(is_new))


def _known_positions(old: Hypergraph, new: Hypergraph, is_table: bool) -> tuple[Array, Array]:
    """Where `old` has each vertex and each edge of `new`, or -1."""
    vertices = positions_as_text(old.vertex_ids, new.vertex_ids)
    origin = new.attributes.origin
    if origin.edges_are_rows or (new.edge_ids.only_count and not origin.edge):
        # The third line of one file has nothing to do with the third line of another.
        return vertices, np.full(new.n_edges, -1)
    edges = positions_as_text(old.edge_ids, new.edge_ids)
    if is_table:
        if (edges < 0).any():
            raise InputError(
                f"The clustered table has no edge {quoted(new.edge_ids[int(edges.argmin())])}. "
                "Read the new one with like=result.hypergraph, so that it gets the same ranges."
            )
        # Rows are often just numbered, so a row is known only if its values are the same too.
        marks = generator(None).integers(2**32, size=old.n_edges).astype(float)
        is_same = old.by_vertex.dot(marks)[vertices] == new.by_vertex.dot(marks[edges])
        vertices = np.where(is_same, vertices, -1)
    return vertices, edges


def _joined(
    old: Hypergraph, new: Hypergraph, vertices: Array, edges: Array
) -> tuple[Hypergraph, Array]:
    """The edges of `new` with their earlier pins, and where its vertices are, after `old`'s."""
    vertices = np.where(vertices < 0, old.n_vertices + np.cumsum(vertices < 0) - 1, vertices)
    known = np.flatnonzero(edges >= 0)
    earlier, later = old.by_edge.take(edges[known]), new.by_edge
    pin_weights = None
    if earlier.values is not None or later.values is not None:
        pin_weights = np.append(earlier.to_scipy().data, later.to_scipy().data)
    both = Hypergraph.from_pairs(
        np.append(earlier.indices, vertices[later.indices]),
        np.append(known[earlier.row_of_entry()], later.row_of_entry()),
        range(max(old.n_vertices, vertices.max() + 1)),
        range(new.n_edges),
        weights=new.weights,
        pin_weights=pin_weights,
        add_repeats=True,
    )
    return both, vertices


@serial_blas()
def _completed(graph: Hypergraph, labels: Array) -> Array:
    """`labels`, with the model's likeliest cluster in place of each -1 that the edges speak of."""
    if not graph.connecting.any():
        return labels
    incidence, is_known = incidence_of(graph), labels >= 0
    space = incidence.vertices
    edges = space.incident(incidence.own_edges, incidence.weights)
    observed = Observer(edges, space, np.zeros(space.size, np.int32)).on_members(is_known)
    # The edges at hand may miss most of a cluster, which must not pass for a tiny one.
    mixture = Mixture(replace(observed, degrees_by_relation=observed.degrees_by_relation.clip(1)))
    numbers, compact = np.unique(labels[is_known], return_inverse=True)
    mixture.count(compact.astype(np.int32), None, steps=4)
    labels[~is_known] = np.append(numbers, -1)[mixture.likeliest(observed.by_passive)]
    return labels
