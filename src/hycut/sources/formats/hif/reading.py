"""Reading the Hypergraph Interchange Format. The classes below state its schema for msgspec."""

import contextlib
import re
import warnings
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain, compress
from math import nan
from operator import attrgetter
from typing import Any, Generic, Literal, TypeVar

import msgspec
import numpy as np

from hycut.base.arrays import Array
from hycut.base.attributes import Attributes
from hycut.base.errors import HycutWarning, InputError, LimitError, quoted
from hycut.base.hypergraph import HEAD, TAIL, Hypergraph
from hycut.base.ids import id_array, number
from hycut.base.progress import notice
from hycut.sources.files.options import Options
from hycut.sources.files.streams import File
from hycut.sources.files.text import line_at

# JSON Schema counts 1.0 as an integer.
_Id = int | float | str
_Pin = TypeVar("_Pin")
_FLAGS = {"": 0, "tail": TAIL, "head": HEAD}


# msgspec does not check defaults, so they can mark an absent field while null is refused.
class _Record(msgspec.Struct, forbid_unknown_fields=True, gc=False, kw_only=True):
    weight: float = nan
    attrs: dict[str, Any] = None  # type: ignore[assignment]


class _Node(_Record):
    node: _Id


class _Edge(_Record):
    edge: _Id


class _Incidence(_Record):
    edge: _Id
    node: _Id
    direction: Literal["head", "tail"] = ""  # type: ignore[assignment]


class _PlainIncidence(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """Most files have no more than this, and are read faster for knowing it."""

    edge: _Id
    node: _Id


class _Document(msgspec.Struct, Generic[_Pin], forbid_unknown_fields=True, rename="kebab"):
    incidences: list[_Pin]
    nodes: list[_Node] = msgspec.field(default_factory=list)
    edges: list[_Edge] = msgspec.field(default_factory=list)
    network_type: Literal["undirected", "directed", "asc"] = "undirected"
    metadata: dict[str, Any] = msgspec.field(default_factory=dict)


def read(file: File, options: Options) -> Hypergraph:
    """Ids keep their JSON types: 1 is not "1"."""
    document = _parse(file)
    pins = document.incidences
    vertices, listed_vertices, members = _numbered(file.name, "node", document.nodes, pins)
    edges, listed_edges, owners = _numbered(file.name, "edge", document.edges, pins)
    directions = np.zeros(len(pins), np.uint8)
    if pins and isinstance(pins[0], _Incidence):
        directions[:] = bytearray([_FLAGS[pin.direction] for pin in pins])
    else:
        pins.clear()

    def pin_keys(chosen: Array) -> Iterable[tuple[Any, ...]]:
        return zip(edges[owners[chosen]].tolist(), vertices[members[chosen]].tolist(), strict=True)

    # A weight may be repeated among the attributes, for XGI's sake.
    for record in filter(attrgetter("attrs"), chain(document.nodes, document.edges)):
        if record.attrs.get("weight") == record.weight:
            del record.attrs["weight"]
    records: dict[str, Any] = {
        "vertices": _attributes(document.nodes, lambda i: vertices[listed_vertices[i]].tolist()),
        "edges": _attributes(document.edges, lambda i: edges[listed_edges[i]].tolist()),
        "pins": _attributes(pins, pin_keys),
    }
    given = _weights_of(document.edges)
    if np.isnan(given).all():
        given = _weights_in_attributes(file.name, document.edges)
    weights = {
        "vertices": _by_id(file.name, _weights_of(document.nodes), listed_vertices, vertices),
        "edges": _by_id(file.name, given, listed_edges, edges),
        "pins": _weights_of(pins),
    }
    keys: dict[str, Callable[[Array], Iterable[Hashable]]] = {
        "vertices": lambda i: vertices[i].tolist(),
        "edges": lambda i: edges[i].tolist(),
        "pins": lambda i: (
            (*k, d) for k, d in zip(pin_keys(i), directions[i].tolist(), strict=True)
        ),
    }
    usable, unused = {}, {}
    for kind, values in weights.items():
        if not (stated := np.flatnonzero(~np.isnan(values))).size:
            continue
        reason = "some are negative" if values[stated].min() < 0 else None
        if kind == "pins" and _differ_within_pins(values, owners, members):
            reason = "a vertex has two in one edge"
        if reason is None:
            usable[kind] = np.where(np.isnan(values), 1.0, values)
            continue
        unused[kind] = dict(zip(keys[kind](stated), values[stated].tolist(), strict=True))
        message = f"{file.name}: the weights of its {kind} are kept but not used, as {reason}."
        warnings.warn(message, HycutWarning, stacklevel=3)

    return Hypergraph.from_pairs(
        members,
        owners,
        vertices,
        edges,
        weights=usable.get("edges"),
        pin_weights=usable.get("pins"),
        vertex_weights=usable.get("vertices"),
        directions=directions if document.network_type == "directed" or directions.any() else None,
        attributes=Attributes(
            **records,
            metadata=document.metadata,
            simplicial=document.network_type == "asc",
            unused_weights=unused,
        ),
    )


def _parse(file: File) -> _Document[Any]:
    data = file.text()
    try:
        with contextlib.suppress(msgspec.ValidationError):
            return msgspec.json.decode(data, type=_Document[_PlainIncidence])
        return msgspec.json.decode(data, type=_Document[_Incidence])
    except RecursionError:
        raise LimitError(
            f"{file.name} nests too deeply; the limit is about 1,000 levels."
        ) from None
    except msgspec.ValidationError as error:
        raise InputError(f"{file.name} is not valid HIF. {str(error)[:300]}.") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        place = re.search(r" \(byte (\d+)\)", str(error))
        line = line_at(data, int(place[1]) if place else len(data))
        reason = str(error)[: place.start() if place else None]
        if place and (rest := data[int(place[1]) :][:20].split()):
            reason += f" at {quoted(rest[0].decode(errors='ignore'))}"
        raise InputError(f"{file.name}, line {line:,}: {reason}.") from None


def _numbered(
    name: str, field: str, listed: Sequence[Any], pins: Sequence[Any]
) -> tuple[Array, Array, Array]:
    """The distinct ids, and the position among them of each listed record and of each pin."""
    # Comprehensions read a slot several times faster than `attrgetter` does.
    records = chain(listed, pins)
    ids = [r.node for r in records] if field == "node" else [r.edge for r in records]
    distinct, codes = number(ids, ascending=field == "node" and not listed)
    if distinct.dtype == object and float in set(map(type, distinct)):
        if fractions := [i for i in distinct if type(i) is float and not i.is_integer()]:
            raise InputError(
                f"{name} is not valid HIF. The {field} id {fractions[0]} is neither a string nor "
                "an integer."
            )
        distinct = id_array([int(i) if type(i) is float else i for i in distinct])
    return distinct, codes[: len(listed)], codes[len(listed) :]


def _weights_of(records: Sequence[_Record]) -> Array:
    return np.fromiter([record.weight for record in records], float, len(records))


def _weights_in_attributes(name: str, edges: Sequence[_Record]) -> Array:
    """XGI keeps an edge's weight among its attributes."""
    found = [edge.attrs["weight"] for edge in edges if edge.attrs and "weight" in edge.attrs]
    if not found or not all(type(w) in (int, float) and 0 <= w < 1e300 for w in found):
        return np.full(len(edges), nan)
    notice(f"{name}: took the edge weights from the attribute 'weight'.")
    return np.array([(edge.attrs or {}).pop("weight", nan) for edge in edges], float)


def _by_id(name: str, given: Array, positions: Array, ids: Array) -> Array:
    """The weight of each id, or NaN, from records that may repeat."""
    stated = ~np.isnan(given)
    given, positions, weights = given[stated], positions[stated], np.full(len(ids), nan)
    weights[positions] = given
    if (differs := weights[positions] != given).any():
        i = int(differs.argmax())
        raise InputError(
            f"{name}: {quoted(ids[positions[i]])} has conflicting weights, {given[i]:.15g} and "
            f"{weights[positions[i]]:.15g}."
        )
    return weights


def _differ_within_pins(weights: Array, owners: Array, members: Array) -> bool:
    """Whether a repeated pin, such as a catalyst on both sides of a reaction, has two weights."""
    keys = owners.astype(np.int64) << 32 | members
    order = np.argsort(keys, kind="stable")
    keys, weights = keys[order], np.nan_to_num(weights[order], nan=1.0)
    return bool(((keys[1:] == keys[:-1]) & (weights[1:] != weights[:-1])).any())


def _attributes(
    records: Sequence[_Record], keys_of: Callable[[Array], Iterable[Hashable]]
) -> dict[Any, dict[str, Any]]:
    """The attributes of the records that have any, merged where a key repeats."""
    if not any(found := [record.attrs for record in records]):
        return {}
    filled = np.ones(len(found), bool) if all(found) else np.fromiter(map(bool, found), bool)
    keys = list(keys_of(np.flatnonzero(filled)))
    merged = dict(zip(keys, compress(found, found), strict=True))
    if len(merged) < len(keys):
        merged = {key: {} for key in keys}
        for key, attributes in zip(keys, compress(found, found), strict=True):
            merged[key].update(attributes)
    return merged
