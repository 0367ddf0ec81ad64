"""XGI, HyperNetX and NetworkX. They keep Python objects by id, so these loops are theirs.

All three call the weight of a vertex or an edge "weight", among its attributes.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import repeat
from types import ModuleType
from typing import Any

import numpy as np

from hycut.base.arrays import Array
from hycut.base.attributes import Attributes
from hycut.base.errors import InputError, quoted
from hycut.base.hypergraph import HEAD, TAIL, Hypergraph
from hycut.base.ids import Ids

Record = Mapping[str, Any]
# An edge, a vertex, a direction flag and attributes.
Pin = tuple[Hashable, Hashable, int, Record]

_DIRECTIONS = {TAIL: "tail", HEAD: "head", TAIL | HEAD: "both"}


def _assemble(
    vertices: Mapping[Hashable, Record],
    edges: Mapping[Hashable, Record],
    pins: Iterable[Pin],
    directed: bool,
    metadata: Record,
    simplicial: bool = False,
) -> Hypergraph:
    owners, members, flags, records = list(zip(*pins, strict=True)) or [()] * 4
    vertex_ids, edge_ids = Ids(vertices), Ids(edges)
    pairs = vertex_ids.locate(members, "vertex"), edge_ids.locate(owners, "edge")
    # Members may come from sets, whose order changes from run to run.
    order = np.argsort(pairs[0], kind="stable")
    pin_weights = _weights(records)
    return Hypergraph.from_pairs(
        pairs[0][order],
        pairs[1][order],
        vertex_ids,
        edge_ids,
        weights=_weights(edges.values()),
        vertex_weights=_weights(vertices.values()),
        pin_weights=None if pin_weights is None else pin_weights[order],
        directions=np.array(flags, np.uint8)[order] if directed else None,
        attributes=Attributes(
            _others(vertices.items()),
            _others(edges.items()),
            _others(zip(zip(owners, members, strict=True), records, strict=True)),
            dict(metadata),
            simplicial,
        ),
    )


def _weights(records: Iterable[Record]) -> Array | None:
    weights = np.fromiter((record.get("weight") for record in records), object)
    weights[np.equal(weights, np.array(None))] = 1
    return None if (weights == 1).all() else weights


def _others(records: Iterable[tuple[Any, Record]]) -> dict[Any, Record]:
    """The attributes other than the weight, of those that have any."""
    return {
        key: {name: value for name, value in record.items() if name != "weight"}
        for key, record in records
        if len(record) > ("weight" in record)
    }


def _records(
    ids: Iterable[Any], weights: Array | None, given: Mapping[Any, Record]
) -> Iterator[Any]:
    """Each id with a new record of its attributes and any weight."""
    extras = repeat({}) if weights is None else ({"weight": w} for w in weights.tolist())
    return ((i, {**given.get(i, {}), **extra}) for i, extra in zip(ids, extras, strict=False))


def _take_apart(hypergraph: Hypergraph) -> tuple[dict[Any, Any], dict[Any, Any], list[Pin]]:
    """The reverse of `_assemble`."""
    given, weights = (
        hypergraph.attributes,
        hypergraph.weights if (hypergraph.weights != 1).any() else None,
    )
    owners, members = (
        hypergraph.edges[hypergraph.by_edge.row_of_entry()],
        hypergraph.vertices[hypergraph.pins],
    )
    pins = _records(
        zip(owners.tolist(), members.tolist(), strict=True), hypergraph.pin_weights, given.pins
    )
    flags = repeat(0) if hypergraph.directions is None else hypergraph.directions.tolist()
    return (
        dict(_records(hypergraph.vertices.tolist(), hypergraph.vertex_weights, given.vertices)),
        dict(_records(hypergraph.edges.tolist(), weights, given.edges)),
        [(*key, flag, record) for (key, record), flag in zip(pins, flags, strict=False)],  # type: ignore[misc]
    )


def _check_directions(hypergraph: Hypergraph, library: str) -> None:
    if hypergraph.directions is not None and not hypergraph.directions.all():
        raise InputError(f"{library} needs every pin of a directed hypergraph to have a direction.")


def from_xgi(graph: Any) -> Hypergraph:
    """From a Hypergraph, DiHypergraph or SimplicialComplex."""
    kinds = {kind.__name__ for kind in type(graph).__mro__}
    if directed := "DiHypergraph" in kinds:
        sides = {
            e: zip((TAIL, HEAD), s, strict=True)
            for e, s in graph.edges.dimembers(dtype=dict).items()
        }
        pins: list[Pin] = [(e, v, flag, {}) for e in sides for flag, side in sides[e] for v in side]
    else:
        pins = [
            (e, v, 0, {}) for e, members in graph.edges.members(dtype=dict).items() for v in members
        ]
    records = graph.nodes.attrs.asdict(), graph.edges.attrs.asdict()
    return _assemble(*records, pins, directed, graph._net_attr, "SimplicialComplex" in kinds)


def to_xgi(hypergraph: Hypergraph, xgi: ModuleType) -> Any:
    """To a Hypergraph or, if directed, a DiHypergraph."""
    _check_directions(hypergraph, "XGI")
    vertices, edges, pins = _take_apart(hypergraph)
    graph = xgi.Hypergraph() if hypergraph.directions is None else xgi.DiHypergraph()
    sides: dict[Hashable, tuple[list[Any], list[Any]]] = {edge: ([], []) for edge in edges}
    for edge, vertex, flag, _ in pins:
        if flag != HEAD:
            sides[edge][0].append(vertex)
        if flag & HEAD:
            sides[edge][1].append(vertex)
    for vertex in vertices:
        graph.add_node(vertex)
    graph.add_edges_from(
        {e: s[0] for e, s in sides.items()} if hypergraph.directions is None else sides
    )
    graph.set_node_attributes(vertices)
    graph.set_edge_attributes(edges)
    for name, value in hypergraph.attributes.metadata.items():
        graph[name] = value
    return graph


def from_hypernetx(graph: Any) -> Hypergraph:
    """From a Hypergraph. A pin's property "direction" may be "tail", "head" or "both"."""

    def records(view: Any) -> dict[Hashable, dict[str, Any]]:
        # The store also knows vertices and edges without pins, which the view leaves out.
        frame = view.property_store.properties
        cells = frame.astype(object).where(frame.notna(), None).to_dict("records")
        stored = {
            key: {
                **(row.pop("misc_properties", None) or {}),
                **{k: v for k, v in row.items() if v is not None},
            }
            for key, row in zip(frame.index, cells, strict=True)
        }
        return stored | {key: {"weight": view.default_weight} for key in view if key not in stored}

    flags = {name: flag for flag, name in _DIRECTIONS.items()}
    stored, pins = records(graph.incidences), []
    for edge, vertex in graph.incidences:
        record = stored[edge, vertex]
        if flag := flags.get(str(record.get("direction")), 0):
            del record["direction"]
        pins.append((edge, vertex, flag, record))
    directed = any(pin[2] for pin in pins)
    return _assemble(records(graph.nodes), records(graph.edges), pins, directed, {})


def to_hypernetx(hypergraph: Hypergraph, hypernetx: ModuleType) -> Any:
    """To a Hypergraph. Vertices and edges without pins are only in its property stores."""
    import pandas as pd

    def frame(keys: dict[str, Iterable[Any]], records: Iterable[Record]) -> Any:
        rest = list(map(dict, records))
        weights = [record.pop("weight", 1) for record in rest]
        columns = {name: pd.Series(list(ids), dtype=object) for name, ids in keys.items()}
        return pd.DataFrame({**columns, "weight": weights, "misc_properties": rest})

    vertices, edges, pins = _take_apart(hypergraph)
    keys = {"edges": [pin[0] for pin in pins], "nodes": [pin[1] for pin in pins]}
    cells = (
        {**record, "direction": _DIRECTIONS[flag]} if flag else record for *_, flag, record in pins
    )
    return hypernetx.Hypergraph(
        frame(keys, cells),  # type: ignore[arg-type]
        edge_col="edges",
        node_col="nodes",
        misc_cell_properties_col="misc_properties",
        node_properties=frame({"uid": vertices}, vertices.values()),
        edge_properties=frame({"uid": edges}, edges.values()),
        misc_properties_col="misc_properties",
    )


def from_networkx(graph: Any) -> Hypergraph:
    """From a graph, whose links become edges of two vertices, numbered from 0.

    If its nodes have NetworkX's attribute "bipartite", those with 0 are the vertices, those with
    1 are the edges, and the links are the pins.
    """
    directed = graph.is_directed()
    tail, head = (TAIL, HEAD) if directed else (0, 0)
    nodes, links = dict(graph.nodes(data=True)), list(graph.edges(data=True))
    # A projection onto one side keeps the attribute.
    marks = [record["bipartite"] for record in nodes.values() if "bipartite" in record]
    if not marks or (links and marks.count(marks[0]) == len(nodes)):
        pins: list[Pin] = [
            (e, link[end], flag, {})
            for e, link in enumerate(links)
            for end, flag in enumerate((tail, head))
        ]
        return _assemble(nodes, dict(enumerate(r for *_, r in links)), pins, directed, graph.graph)

    vertices, edges = sides = ({}, {})  # type: ignore[var-annotated]
    for node, record in nodes.items():
        if record.get("bipartite") not in (0, 1):
            raise InputError(
                f"Node {quoted(node)} needs 'bipartite': 0 for a vertex, 1 for an edge."
            )
        sides[int(record["bipartite"])][node] = {
            k: v for k, v in record.items() if k != "bipartite"
        }
    tagged = all(isinstance(e, tuple) and len(e) == 2 and e[0] == "edge" for e in edges)
    name = {edge: edge[1] if tagged else edge for edge in edges}
    pins = []
    for u, v, record in links:
        if (u in edges) == (v in edges):
            raise InputError(f"{quoted(u)} and {quoted(v)} are linked but on one 'bipartite' side.")
        pins.append((name[v], u, tail, record) if v in edges else (name[u], v, head, record))
    return _assemble(vertices, {name[e]: edges[e] for e in edges}, pins, directed, graph.graph)


def to_networkx(hypergraph: Hypergraph, networkx: ModuleType) -> Any:
    """To the bipartite graph. If directed, links run from tails to edges to heads."""
    _check_directions(hypergraph, "NetworkX")
    vertices, edges, pins = _take_apart(hypergraph)
    graph = networkx.Graph() if hypergraph.directions is None else networkx.DiGraph()
    graph.graph.update(hypergraph.attributes.metadata)
    graph.add_nodes_from((v, {**record, "bipartite": 0}) for v, record in vertices.items())
    graph.add_nodes_from((("edge", e), {**record, "bipartite": 1}) for e, record in edges.items())
    if len(graph) < hypergraph.n_vertices + hypergraph.n_edges:
        raise InputError("A vertex id has the form ('edge', id), which stands for an edge here.")
    graph.add_edges_from((v, ("edge", e), record) for e, v, flag, record in pins if flag != HEAD)
    graph.add_edges_from((("edge", e), v, record) for e, v, flag, record in pins if flag & HEAD)
    return graph
