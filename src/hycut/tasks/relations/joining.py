"""Bringing hypergraphs and features onto one list of vertices."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.attributes import Attributes, ColumnRecords, Origin
from hycut.base.editing import concatenated
from hycut.base.errors import InputError, quoted
from hycut.base.hypergraph import Hypergraph, check_hypergraph
from hycut.base.id_sets import positions_as_text, union
from hycut.base.ids import Ids

if TYPE_CHECKING:
    from hycut.sources.features.reading import Features

Hypergraphs = Hypergraph | Sequence[Hypergraph] | Mapping[str, Hypergraph]

FEATURES, COORDINATES = "features", "features as coordinates"


class Joined(NamedTuple):
    """`relations` by name, all on the vertices of `hypergraph`, which has all but the features.

    `features` are the words and values, if any two vertices share one. The `continua` are made
    from continuous numbers that are not plainly clumped.
    """

    hypergraph: Hypergraph
    relations: dict[str, Hypergraph]
    features: Hypergraph | None
    continua: set[str]


def are_several(hypergraphs: object, features: object, weights: object) -> bool:
    """Whether a call gives more than a plain hypergraph."""
    is_list = isinstance(hypergraphs, list | tuple | Mapping)
    return is_list or features is not None or weights is not None


def join(hypergraphs: Hypergraphs, features: Any) -> Joined:
    """The vertices of the first hypergraph come first, and then those that each other one adds."""
    named = _named(hypergraphs)
    if taken := named.keys() & {FEATURES, COORDINATES}:
        raise InputError(f"The name {min(taken)!r} is for features; choose another.")
    first, *others = named.values()
    vertices = reduce(_with_vertices_of, others, first.vertex_ids)
    parts, continua, has_marks = {}, set(), False
    if features is not None:
        marks, neighborhoods = _as_features(features, vertices, first.attributes.origin.vertex)
        vertices, has_marks = (
            _with_vertices_of(vertices, marks.edges),
            bool(marks.edges.connecting.any()),
        )
        found = {FEATURES: marks}
        if neighborhoods is not None:
            found[COORDINATES if has_marks else FEATURES] = neighborhoods
        parts = {name: own.edges for name, own in found.items()}
        continua = {name for name, own in found.items() if own.is_continuum}
    _check_overlap(named | parts, vertices)
    relations = {name: _on(vertices, graph) for name, graph in (named | parts).items()}
    whole = _as_one({name: relations[name] for name in named})
    return Joined(whole, relations, relations[FEATURES] if has_marks else None, continua)


def _as_features(features: Any, vertices: Ids, heading: str) -> "Features":
    from hycut.sources.features.reading import Features, read_features

    return (
        features if isinstance(features, Features) else read_features(features, vertices, heading)
    )


def _named(hypergraphs: Any) -> dict[str, Hypergraph]:
    if isinstance(hypergraphs, Mapping):
        named = {str(name): graph for name, graph in hypergraphs.items()}
    elif isinstance(hypergraphs, list | tuple):
        named = {f"relation {number}": graph for number, graph in enumerate(hypergraphs, 1)}
    else:
        named = {"edges": hypergraphs}
    if not named:
        raise InputError("There is no hypergraph in the list.")
    for graph in named.values():
        check_hypergraph(graph)
    return named


def _with_vertices_of(vertices: Ids, graph: Hypergraph) -> Ids:
    is_new = positions_as_text(vertices, graph.vertex_ids) < 0
    return union(vertices, graph.vertex_ids.take(is_new)) if is_new.any() else vertices


def _check_overlap(graphs: dict[str, Hypergraph], vertices: Ids) -> None:
    """Refuse a relation that shares no vertex with any other, as its ids are of another kind."""
    ids = {name: graph.vertex_ids for name, graph in graphs.items() if graph.n_vertices}
    places = {name: positions_as_text(vertices, own) for name, own in ids.items()}
    counts = np.bincount(np.concatenate([np.empty(0, int), *places.values()]))
    for name, own in reversed(places.items()):
        if len(places) > 1 and counts[own].max() < 2:
            other = next(ids[x] for x in ids if x != name)
            raise InputError(
                f"No vertex of {name} is in another relation, so there is nothing to join on. It "
                f"has ids like {quoted(ids[name][0])}, and not like {quoted(other[0])}."
            )


def _on(vertices: Ids, graph: Hypergraph) -> Hypergraph:
    """The same edges among `vertices`, which include its own."""
    if vertices.source is graph.vertex_ids.source:
        return graph
    positions: Array = positions_as_text(vertices, graph.vertex_ids).astype(np.uint32)
    vertex_weights = None
    if graph.vertex_weights is not None:
        vertex_weights = np.ones(len(vertices))
        vertex_weights[positions] = graph.vertex_weights
    return Hypergraph.from_arrays(
        graph.offsets,
        positions[graph.pins],
        vertices,
        graph.edge_ids,
        weights=graph.weights,
        pin_weights=graph.pin_weights,
        directions=graph.directions,
        vertex_weights=vertex_weights,
        attributes=graph.attributes,
        copy=False,
        add_repeats=True,
    )


def _as_one(relations: dict[str, Hypergraph]) -> Hypergraph:
    """All the edges, with ids such as "orders: 17". A vertex keeps the first name that it has."""
    if len(graphs := list(relations.values())) == 1:
        return graphs[0]
    import pyarrow as pa
    import pyarrow.compute as pc

    from hycut.base.arrow import TEXT, joined

    ids = [joined(name, ": ", graph.edge_ids.to_arrow()) for name, graph in relations.items()]
    edges, attributes = Ids(pa.concat_arrays(ids)), graphs[0].attributes
    origin = Origin(attributes.origin.vertex, profile=attributes.origin.profile)
    attributes = Attributes(attributes.vertices, origin=origin)
    if names := [own.to_arrow() for graph in graphs if (own := graph.vertex_names) is not None]:
        records = ColumnRecords(graphs[0].vertex_ids, "name", pc.coalesce(*names))
        attributes = replace(attributes, vertices=records)
    if any(graph.edge_names is not None for graph in graphs):
        names = [
            pa.nulls(graph.n_edges, TEXT)
            if graph.edge_names is None
            else graph.edge_names.to_arrow()
            for graph in graphs
        ]
        attributes = replace(
            attributes, edges=ColumnRecords(edges, "name", pa.concat_arrays(names))
        )
    weights = np.concatenate([graph.weights for graph in graphs])
    return concatenated(
        graphs, weights, edges, attributes=attributes, vertex_weights=graphs[0].vertex_weights
    )
