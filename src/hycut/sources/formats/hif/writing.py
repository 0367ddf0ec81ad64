"""Writing the Hypergraph Interchange Format, one record a line, as whole columns of text."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrays import Array
from hycut.base.arrow import TEXT, Arrow, bytes_of, joined, matches, texts, to_arrow, with_nulls
from hycut.base.errors import InputError, quoted
from hycut.base.hypergraph import HEAD, TAIL, Hypergraph
from hycut.base.ids import Ids
from hycut.sources.formats.batches import pin_batches
from hycut.sources.formats.json_text import dumps, is_mixed
from hycut.sources.tables.cells import hashed


def write(hypergraph: Hypergraph, stream: Any) -> None:
    """Write everything that the hypergraph holds."""
    given = hypergraph.attributes
    kind = (
        "asc" if given.simplicial else "undirected" if hypergraph.directions is None else "directed"
    )
    vertices, edges = (
        _json_ids("vertex", hypergraph.vertex_ids),
        _json_ids("edge", hypergraph.edge_ids),
    )

    def records(key: str, ids: Ids, names: Arrow, weights: Array | None, part: str) -> Arrow:
        if unused := given.unused_weights.get(part):
            weights = _lookup(unused, ids.array.tolist())
        attributes = getattr(given, part)
        # XGI reads a weight only among the attributes.
        if attributes and weights is not None:
            stated = zip(ids.array.tolist(), weights.tolist(), strict=True)
            attributes = {
                i: ({"weight": w} if w == w else {}) | dict(attributes.get(i, {}))
                for i, w in stated
            }
        extra = (
            _attrs(attributes, ids.array.tolist())
            if attributes
            else _weight(weights, ',"attrs":{', "}")
        )
        return joined(f',\n{{"{key}":', names, _weight(weights), extra, "}")

    stream.write(f'{{"network-type":"{kind}",\n"metadata":{dumps(given.metadata)}'.encode())
    weights = hypergraph.weights if (hypergraph.weights != 1).any() else None
    _write_list(
        stream,
        "nodes",
        [records("node", hypergraph.vertex_ids, vertices, hypergraph.vertex_weights, "vertices")],
    )
    _write_list(stream, "edges", [records("edge", hypergraph.edge_ids, edges, weights, "edges")])
    _write_list(stream, "incidences", _incidences(hypergraph, vertices, edges))
    stream.write(b"}\n")


def _json_ids(kind: str, ids: Ids) -> Arrow:
    """Each id as a JSON integer or string."""
    if is_mixed(ids):
        whole = int | np.integer
        plain = (i if isinstance(i, whole) and type(i) is not bool else str(i) for i in ids.array)
        values = texts(list(map(dumps, plain)))
        if (wrong := hashed(values).codes != np.arange(len(ids))).any():
            raise InputError(
                f"The {kind} {quoted(ids[int(wrong.argmax())])} has the same text as another, and "
                "HIF holds only text and integers. Rename it, or write .arrow."
            )
        return values
    values = ids.to_arrow()
    if pa.types.is_integer(values.type):
        return values.cast(TEXT)
    special = to_arrow(matches(values, r'[\x00-\x1f"\\]'))
    escaped = texts(list(map(dumps, values.filter(special).to_pylist())))
    return pc.replace_with_mask(joined('"', values, '"'), special, escaped)


def _write_list(stream: Any, name: str, batches: Iterable[Arrow]) -> None:
    """Every record starts with a comma, which the first must lose."""
    stream.write(f',\n"{name}":['.encode())
    skip = 1
    for batch in filter(len, batches):
        stream.write(bytes_of(batch)[skip:])
        skip = 0
    stream.write(b"]")


def _incidences(hypergraph: Hypergraph, vertices: Arrow, edges: Arrow) -> Iterator[Arrow]:
    sides = texts(["", ',"direction":"tail"', ',"direction":"head"'])
    unused, attributes = (
        hypergraph.attributes.unused_weights.get("pins"),
        hypergraph.attributes.pins,
    )
    for span, owners in pin_batches(hypergraph):
        pins, flags = np.arange(span.start, span.stop), np.zeros(len(owners), np.uint8)
        if hypergraph.directions is not None:
            # A vertex on both sides of an edge takes two records.
            copies = 1 + (hypergraph.directions[span] == TAIL | HEAD)
            pins, owners = np.repeat(pins, copies), np.repeat(owners, copies)
            flags = hypergraph.directions[pins]
            both = np.flatnonzero(flags == TAIL | HEAD)
            flags[both[::2]], flags[both[1::2]] = TAIL, HEAD
        members = hypergraph.pins[pins]
        weights = None if hypergraph.pin_weights is None else hypergraph.pin_weights[pins]
        keys = (
            (hypergraph.edges[owners].tolist(), hypergraph.vertices[members].tolist())
            if unused or attributes
            else ()
        )
        if unused:
            weights = _lookup(unused, zip(*keys, flags.tolist(), strict=True))
        yield joined(
            ',\n{"edge":',
            edges.take(to_arrow(owners)),
            ',"node":',
            vertices.take(to_arrow(members)),
            _weight(weights),
            "" if hypergraph.directions is None else sides.take(to_arrow(flags)),
            _attrs(attributes, zip(*keys, strict=True)) if attributes else "",
            "}",
        )


def _lookup(weights: Mapping[Any, float], keys: Iterable[Any]) -> Array:
    return np.fromiter(map(weights.get, keys, repeat(np.nan)), float)


def _weight(weights: Array | None, before: str = ",", after: str = "") -> Arrow | str:
    if weights is None:
        return ""
    return with_nulls(joined(f'{before}"weight":', to_arrow(weights), after), np.isnan(weights))


def _attrs(records: Mapping[Any, Any], keys: Iterable[Any]) -> Arrow:
    return texts([f',"attrs":{dumps(r)}' if r else "" for r in map(records.get, keys)])
