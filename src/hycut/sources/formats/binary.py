"""The binary form: an uncompressed Arrow IPC file with one row for each edge.

Its column ``vertices`` is a list of dictionary codes, whose offsets and codes are the hypergraph's
own arrays and whose dictionary holds every vertex. docs/formats.md gives the whole layout.
"""

import contextlib
import json
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrays import Array
from hycut.base.arrow import TEXT, Arrow, combined, texts, to_arrow, to_numpy
from hycut.base.attributes import Attributes
from hycut.base.errors import InputError, quoted
from hycut.base.hypergraph import Hypergraph
from hycut.base.ids import Ids
from hycut.sources.files.options import Options
from hycut.sources.files.streams import File, intact
from hycut.sources.formats.json_text import dumps, is_mixed
from hycut.sources.tables.arrow_ipc import open_mapped, read_arrow

VERSION = 1

_VERSION, _JSON_IDS, _ATTRIBUTES = b"hycut.version", b"hycut.json_ids", b"hycut.attributes"
_DAMAGE = ValueError, KeyError, TypeError, AttributeError, RecursionError, pa.ArrowException
_PER_PIN = "pin_weights", "directions"


@dataclass(frozen=True)
class Stored:
    """What a file holds, unchecked, and in place if the file is mapped.

    `arrays` are keyword arguments of `Hypergraph.from_arrays`. `as_json` lists the kinds of ids
    that are stored as JSON.
    """

    offsets: Array
    pins: Array
    vertices: Arrow
    edges: Arrow
    arrays: dict[str, Any]
    as_json: list[str] = field(default_factory=list)
    attributes: str | None = None


def is_binary(file: File) -> bool:
    """Whether an Arrow file is in the binary form, as opposed to some table."""
    return _version(file) is not None


def _version(file: File) -> bytes | None:
    with intact(file.name, "an Arrow file"):
        return (open_mapped(file)[1].schema.metadata or {}).get(_VERSION)


def read(file: File, options: Options) -> Hypergraph:
    """The hypergraph shares the mapped file's offsets and pins."""
    check_version(file)
    table = read_arrow(file)
    with undamaged(file.name):
        stored = take_apart(table)
        return Hypergraph.from_arrays(
            stored.offsets,
            stored.pins,
            loaded_ids(stored.vertices, "vertices" in stored.as_json),
            loaded_ids(stored.edges, "edges" in stored.as_json),
            attributes=_loaded_attributes(stored.attributes or "{}"),
            copy=False,
            **stored.arrays,
        )


def check_version(file: File) -> None:
    """Refuse an Arrow file that is not in the binary form as this release knows it."""
    if (found := _version(file)) is None:
        raise InputError(f"{file.name} is a plain Arrow table; name its vertex and edge columns.")
    if found != b"%d" % VERSION:
        version = quoted(found.decode(errors="replace"))
        raise InputError(f"{file.name} has format version {version}, which needs a newer hycut.")


@contextlib.contextmanager
def undamaged(name: str) -> Iterator[None]:
    """Whatever goes wrong with a file's contents, the file is to blame."""
    try:
        yield
    except _DAMAGE as e:
        raise InputError(f"{name} is damaged: {str(e).rstrip('.')}.") from None


def take_apart(table: pa.Table) -> Stored:
    """The contents of the file's rows, or of a run of them."""
    columns = dict(zip(table.column_names, table.columns, strict=True))
    lists = combined(columns["vertices"])
    # A file with no edges has one row of nulls, to carry the dictionary.
    n_edges = 0 if len(lists) == lists.null_count == 1 else len(lists)
    offsets = _numbers(lists.offsets)[: n_edges + 1]
    span = slice(offsets[0], offsets[-1])
    vertices, extras = lists.values.dictionary, {}
    if pa.types.is_struct(vertices.type):
        vertices, extras["vertex_weights"] = (
            vertices.field("id"),
            _numbers(vertices.field("weight")),
        )
    if "weight" in columns:
        extras["weights"] = _numbers(columns["weight"][:n_edges])
    for name in columns.keys() & _PER_PIN:
        values = combined(columns[name])
        if not values.offsets.equals(lists.offsets):
            raise InputError(f"its {name} do not line up with its vertices")
        extras[name] = _numbers(values.values[span])
    metadata = table.schema.metadata
    return Stored(
        offsets - offsets[0] if offsets[0] else offsets,
        _numbers(lists.values.indices[span]),
        vertices,
        combined(columns["edge"])[:n_edges],
        extras,
        metadata.get(_JSON_IDS, b"").decode().split(),
        metadata.get(_ATTRIBUTES, b"").decode() or None,
    )


def _numbers(values: Arrow) -> Array:
    if values.null_count or not (pa.types.is_integer(values.type) or values.type == pa.float64()):
        raise InputError("a column of numbers holds something else")
    return to_numpy(values)


def loaded_ids(values: Arrow, as_json: bool = False) -> Any:
    """Stored ids, checked, in the form that takes the least memory."""
    if values.null_count or not (
        pa.types.is_integer(values.type) or values.type in (TEXT, pa.string())
    ):
        raise InputError("an id is neither text nor an integer")
    if pa.types.is_integer(values.type):
        numbers = to_numpy(values)
        if (numbers[1:] > numbers[:-1]).all():
            first, last = (int(numbers[0]), int(numbers[-1])) if len(numbers) else (0, -1)
            return range(first, last + 1) if last - first + 1 == len(numbers) else values
    if len(pc.unique(values)) < len(values):
        raise InputError("an id is listed twice")
    return [_hashable(json.loads(i)) for i in values.to_pylist()] if as_json else values


def _hashable(value: Any) -> Hashable:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


def _loaded_attributes(stored: str) -> Attributes:
    def keyed(pairs: list[Any], kind: type = dict) -> dict[Any, Any]:
        return {_hashable(key): kind(value) for key, value in pairs}

    parts = json.loads(stored)
    return Attributes(
        keyed(parts.get("vertices", [])),
        keyed(parts.get("edges", [])),
        keyed(parts.get("pins", [])),
        dict(parts.get("metadata", {})),
        bool(parts.get("simplicial")),
        {kind: keyed(pairs, float) for kind, pairs in parts.get("unused_weights", {}).items()},
    )


def write(hypergraph: Hypergraph, stream: Any) -> None:
    """Write everything that the hypergraph holds, as one record batch."""
    ids = {"vertices": hypergraph.vertex_ids, "edges": hypergraph.edge_ids}
    mixed = [kind for kind in ids if is_mixed(ids[kind])]
    vertices, edges = (
        _json_ids(ids[kind]) if kind in mixed else ids[kind].to_arrow() for kind in ids
    )
    arrays = {name: getattr(hypergraph, name) for name in ("vertex_weights", *_PER_PIN)}
    arrays["weights"] = hypergraph.weights if (hypergraph.weights != 1).any() else None
    attributes = None
    if given := hypergraph.attributes:
        pairs = {kind: list(getattr(given, kind).items()) for kind in ("vertices", "edges", "pins")}
        unused = {kind: list(weights.items()) for kind, weights in given.unused_weights.items()}
        attributes = dumps(given.stored | pairs | {"unused_weights": unused})
    write_stored(
        Stored(hypergraph.offsets, hypergraph.pins, vertices, edges, arrays, mixed, attributes),
        stream,
    )


def write_stored(stored: Stored, stream: Any) -> None:
    """Write the arrays as they lie, without a copy."""
    vertices, edges = stored.vertices, stored.edges
    arrays = {name: to_arrow(array) for name, array in stored.arrays.items() if array is not None}
    if "vertex_weights" in arrays:
        vertices = pa.StructArray.from_arrays(
            [vertices, arrays["vertex_weights"]], ["id", "weight"]
        )
    codes = to_arrow(stored.pins.view(np.int32))

    def lists(values: Arrow) -> Arrow:
        if len(edges):
            return pa.LargeListArray.from_arrays(to_arrow(stored.offsets), values)
        offsets, null = to_arrow(np.zeros(2, np.int64)), to_arrow(np.ones(1, bool))
        return pa.LargeListArray.from_arrays(offsets, values, mask=null)

    columns = {
        "edge": edges if len(edges) else pa.nulls(1, edges.type),
        "vertices": lists(pa.DictionaryArray.from_arrays(codes, vertices, safe=False)),
    }
    if "weights" in arrays:
        columns["weight"] = arrays["weights"]
    columns |= {name: lists(arrays[name]) for name in _PER_PIN if name in arrays}
    metadata = {_VERSION: str(VERSION), _JSON_IDS: " ".join(stored.as_json)}
    if stored.attributes:
        metadata[_ATTRIBUTES] = stored.attributes
    batch = pa.RecordBatch.from_arrays(list(columns.values()), list(columns), metadata=metadata)
    options = pa.ipc.IpcWriteOptions(allow_64bit=True)
    with pa.ipc.new_file(stream, batch.schema, options=options) as writer:
        writer.write_batch(batch)


def _json_ids(ids: Ids) -> Arrow:
    stored = list(map(dumps, ids.array.tolist()))
    for original, text in zip(ids.array.tolist(), stored, strict=True):
        if _hashable(json.loads(text)) != original:
            raise InputError(
                f"The id {quoted(original)} cannot be stored: use text, numbers or tuples of them."
            )
    return texts(stored)
