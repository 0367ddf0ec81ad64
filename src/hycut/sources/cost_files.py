"""Cost files: a splitting cost as JSON. docs/costs.md describes the format."""

import base64
import dataclasses
import json
import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from hycut.base import costs
from hycut.base.arrays import Array
from hycut.base.costs import Cost, CostLike
from hycut.base.costs.function import ById, Tabulated
from hycut.base.costs.names import NAMED
from hycut.base.costs.tables import MAX_TABLE_SIZE
from hycut.base.errors import InputError, LimitError, choose, quoted
from hycut.base.hypergraph import Hypergraph
from hycut.base.output import FilePath
from hycut.sources.builders.built import Recounted
from hycut.sources.files.limits import check_declared
from hycut.sources.files.streams import File, writing

FORMAT, VERSION = "hycut-cost", 2
MAX_DEPTH = 16

# Longer arrays are written as base64, which is exact and reads ten times faster.
_MAX_SPELT_OUT = 10_000

_PACKED = {"float64": "<f8", "int64": "<i8"}

_Size = Annotated[int, msgspec.Meta(gt=0, lt=10**10)]


class _Object(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    description: Any = None


class _Document(_Object):
    format: str
    version: Any
    cost: Any


class _Packed(_Object):
    type: Literal["float64", "int64"]
    shape: Annotated[list[_Size], msgspec.Meta(min_length=1, max_length=2)]
    base64: bytes


class _Split(_Object):
    set: frozenset[int]
    cost: int | float | None


_Numbers = list[int | float | list[int | float | None] | None] | _Packed


class _Family(_Object, kw_only=True):
    family: str


class _Cardinality(_Family):
    values: _Numbers | None = None
    sizes: dict[_Size, _Numbers] | None = None


class _Singletons(_Family):
    values: _Numbers | None = None


class _Table(_Family):
    values: _Numbers | None = None
    rows: _Numbers | None = None
    size: _Size | None = None
    splits: list[_Split] | None = None
    order: Literal["as-given", "by-id"] = "as-given"


class _BySize(_Family):
    sizes: dict[_Size, Any]
    default: Any = None


class _PerEdge(_Family):
    costs: list[Any] | None = None
    choice: _Numbers | None = None
    edges: Any = None
    default: Any = None


def _schema(family: Any) -> Any:
    """That of a family with a name, whose class checks its own parameters."""
    fields = [
        (own.name, Any) if own.default is dataclasses.MISSING else (own.name, Any, own.default)
        for own in dataclasses.fields(family)
    ]
    return msgspec.defstruct(family.__name__, fields, bases=(_Family,))


_FAMILIES = {name: _schema(family) for name, family in NAMED.items() if name != "singletons"} | {
    "cardinality": _Cardinality,
    "singletons": _Singletons,
    "table": _Table,
    "by-size": _BySize,
    "per-edge": _PerEdge,
}


def read_cost(path: FilePath) -> Cost:
    """Read a cost file, as `write_cost` or a person wrote it. It may be compressed.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_cost("delta-linear:3", path := pathlib.Path(folder, "cost.json"))
    ...     read_cost(path)
    DeltaLinear(delta=3.0)
    """
    file = File(path)
    data = file.data()
    try:
        document = json.loads(data, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(f"{file.name}, line {error.lineno:,}: not JSON: {error.msg}.") from None
    except UnicodeError:
        raise InputError(f"{file.name} is not JSON text; save it as UTF-8.") from None
    except RecursionError:
        raise LimitError(f"{file.name} nests too deeply to be a cost file.") from None
    except ValueError as error:
        raise InputError(f"{file.name}: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(
            f'{file.name} is not a cost file, which reads {{"format": "{FORMAT}", '
            f'"version": {VERSION}, "cost": ...}}.'
        )
    if (version := document.get("version")) not in range(1, VERSION + 1):
        later = isinstance(version, int) and version > VERSION
        way_out = "It needs a later hycut" if later else f"Write the number {VERSION} there"
        raise InputError(f"{file.name} has the version {quoted(version)}. {way_out}.")
    reader = _Reader(len(data))
    try:
        return reader.cost(_checked(document, _Document).cost, "cost")
    except InputError as error:
        where = f", at {' > '.join(reader.path)}" if reader.path else ""
        raise type(error)(f"{file.name}{where}: {error}") from None


def write_cost(cost: CostLike, path: FilePath, hypergraph: Hypergraph | None = None) -> None:
    """Save a cost as JSON, compressed if `path` is so named. See `read_cost` for an example.

    Parameters
    ----------
    cost : name or object from `hycut.costs`
    path : path
    hypergraph : Hypergraph, optional
        A cost that holds a Python function is saved as its values on these edges. With it, costs
        given in the order of the edges are saved by edge id, and so survive a reordering.
    """
    cost = costs.as_cost(cost)
    if hypergraph is not None:
        costs.bind(hypergraph, cost)
        cost = cost if _portable(cost) else _evaluated(cost, hypergraph)
    document = {"format": FORMAT, "version": VERSION, "cost": _encoded(cost)}
    with writing(path) as stream:
        stream.write(json.dumps(document, allow_nan=False).encode() + b"\n")


def _without_repeats(items: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, item in items:
        if key in found:
            raise InputError(f"the key {quoted(key)} is given twice.")
        found[key] = item
    return found


def _checked(node: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(node, kind, str_keys=True)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}.") from None


def _numbers(node: "list[Any] | _Packed | None") -> Any:
    if not isinstance(node, _Packed):
        if len({len(row) if type(row) is list else -1 for row in node or ()}) > 1:
            raise InputError("The rows differ in length.")
        return node
    if 8 * math.prod(node.shape) != len(node.base64):
        raise InputError(f"The base64 text is cut off, or has not the shape {quoted(node.shape)}.")
    return np.frombuffer(node.base64, _PACKED[node.type]).reshape(node.shape)


class _Reader:
    """Builds costs from parsed JSON. After an error, `path` says where it was."""

    def __init__(self, n_bytes: int) -> None:
        self.path: list[str] = []
        self.n_bytes, self.n_splits = n_bytes, 0

    def cost(self, node: Any, name: str) -> Any:
        self.path.append(name)
        if len(self.path) > MAX_DEPTH:
            raise LimitError(f"Costs may nest {MAX_DEPTH} deep at most.")
        if isinstance(node, dict) and "family" in node:
            cost = self._built(_checked(node, choose("family", node["family"], _FAMILIES)))
        elif isinstance(node, str):
            cost = costs.as_cost(node)
        else:
            raise InputError(f'A cost is a name or an object with a "family", not {quoted(node)}.')
        self.path.pop()
        return cost

    def _built(self, node: Any) -> Cost:
        default = getattr(node, "default", None)
        default = None if default is None else self.cost(default, "default")
        match node:
            case _Cardinality(values=None, sizes=dict(sizes)):
                return costs.Cardinality({size: _numbers(row) for size, row in sizes.items()})
            case _Cardinality(values=list() | _Packed(), sizes=None):
                return costs.Cardinality(_numbers(node.values))
            case _Singletons():
                return costs.Singletons(_numbers(node.values))
            case _Table():
                return ById(self._table(node)) if node.order == "by-id" else self._table(node)
            case _BySize():
                parts = {size: self.cost(own, f"size {size}") for size, own in node.sizes.items()}
                return costs.BySize(parts, default)
            case _PerEdge(costs=None, choice=None):
                named = _checked(node.edges, dict).items()
                by_id = {edge: self.cost(own, f"edge {quoted(edge)}") for edge, own in named}
                return costs.PerEdge(by_id, default=default)
            case _PerEdge(costs=list(items)):
                edges = _numbers(_checked(node.edges, list[int | str] | _Packed | None))
                listed = [self.cost(item, f"item {i}") for i, item in enumerate(items)]
                edges = edges.ravel() if isinstance(edges, np.ndarray) else edges
                return costs.PerEdge(listed, _numbers(node.choice), edges=edges, default=default)
        if node.family not in NAMED:
            raise InputError(f"These keys do not go together in the family {node.family!r}.")
        family = NAMED[node.family]
        return family(*(getattr(node, field.name) for field in dataclasses.fields(family)))

    def _table(self, node: _Table) -> costs.Table:
        if node.splits is None and node.values is not None:
            return costs.Table(_numbers(node.values), node.size, rows=_numbers(node.rows))
        if node.splits is None or node.size is None or node.values or node.rows:
            raise InputError('A table has "values", or else "size" and "splits".')
        self.n_splits += 2**node.size if node.size <= MAX_TABLE_SIZE else 0
        check_declared("The file", "splits", self.n_splits, self.n_bytes)
        by_set: dict[Any, Any] = {tuple(sorted(split.set)): split.cost for split in node.splits}
        if len(by_set) < len(node.splits):
            raise InputError("A set is in the table twice.")
        return costs.Table(by_set, node.size)


def _portable(cost: Cost | None) -> bool:
    """Whether a cost holds no function, and means the same whatever the order of the edges."""
    if isinstance(cost, costs.PerEdge):
        return cost.edges is not None and all(map(_portable, (*cost.costs, cost.default)))
    if isinstance(cost, costs.BySize):
        return all(map(_portable, (*cost.costs.values(), cost.default)))
    if isinstance(cost, costs.Table | costs.Singletons):
        return np.ndim(cost.values) < 2
    return not isinstance(cost, costs.Function | ById) and not callable(getattr(cost, "g", None))


def _evaluated(cost: Cost, hypergraph: Hypergraph) -> Cost:
    """A cost that can be saved. It goes by size if it can, and so suits other hypergraphs too."""
    pieces = list(cost.pieces(hypergraph, np.arange(hypergraph.n_edges)))
    if isinstance(cost, costs.Function) and cost.by_position:
        return costs.BySize({int(hypergraph.sizes[own[0]]): piece for own, piece in pieces})
    plain = [_plain(piece, hypergraph, own) for own, piece in pieces]
    if isinstance(cost, costs.Cardinality):
        return plain[0]
    edges = np.concatenate([np.empty(0, np.int64), *(own for own, _ in pieces)])
    choice = np.repeat(np.arange(len(pieces)), [len(own) for own, _ in pieces])
    return costs.PerEdge(plain, choice, edges=hypergraph.edges[edges])


def _plain(cost: Cost, hypergraph: Hypergraph, edges: Array) -> Cost:
    if isinstance(cost, Tabulated):
        return ById.of(cost, hypergraph, edges)
    if isinstance(cost, costs.Cardinality) and callable(cost.g):
        sizes = np.unique(hypergraph.sizes[edges]).tolist()
        return costs.Cardinality({size: cost.profile(size) for size in sizes if size > 1})
    return cost


def _encoded(cost: Cost) -> Any:
    node: dict[str, Any]
    if isinstance(cost, costs.Function) or callable(getattr(cost, "g", None)):
        raise InputError(
            "A function is saved as its values: call write_cost(cost, path, hypergraph)."
        )
    if isinstance(cost, costs.Cardinality):
        node = {"family": "cardinality"}
        if isinstance(cost.g, Mapping):
            node["sizes"] = {str(size): _packed(row) for size, row in cost.g.items()}
        else:
            node["values"] = _packed(cost.g)
    elif isinstance(cost, Recounted):
        return "all-or-nothing"
    elif isinstance(cost, ById):
        node = {**_encoded(cost.table), "order": "by-id"}
    elif isinstance(cost, costs.Table):
        node = {"family": "table", "values": _packed(cost.values), "rows": _packed(cost.rows)}
    elif isinstance(cost, costs.Singletons):
        node = {"family": "singletons", "values": _packed(cost.values)}
    elif isinstance(cost, costs.BySize):
        sizes = {str(size): _encoded(part) for size, part in cost.costs.items()}
        node = {"family": "by-size", "sizes": sizes}
    elif isinstance(cost, costs.PerEdge):
        parts = list(map(_encoded, cost.costs))
        node = {"family": "per-edge", "costs": parts, "choice": _packed(cost.choice)}
        if cost.edges is not None:
            ids = cost.edges.array
            node["edges"] = _plain_ids(ids) if ids.dtype == object else _packed(ids)
    else:
        names = {family: name for name, family in NAMED.items()}
        if type(cost) not in names:
            raise InputError(f"A cost file cannot hold a {type(cost).__name__}.")
        node = {"family": names[type(cost)], **{k: v for k, v in vars(cost).items() if v < np.inf}}
        if isinstance(cost, costs.DeltaLinear) and "delta" not in node:
            return "star"
    if (default := getattr(cost, "default", None)) is not None:
        node["default"] = _encoded(default)
    node = {key: item for key, item in node.items() if item is not None}
    return node if len(node) > 1 else node["family"]


def _plain_ids(ids: Array) -> list[int | str]:
    """Other kinds of id become text, by which they are found again."""
    return [edge if type(edge) is int else str(edge) for edge in ids.tolist()]


def _packed(array: Any) -> Any:
    if array is None:
        return None
    if array.size <= _MAX_SPELT_OUT:
        return np.where(np.isnan(array), np.array(None), array).tolist()
    name = "float64" if array.dtype.kind == "f" else "int64"
    text = base64.b64encode(np.ascontiguousarray(array, _PACKED[name]).data).decode()
    return {"type": name, "shape": array.shape, "base64": text}
