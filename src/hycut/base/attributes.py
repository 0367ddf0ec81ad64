"""What a file says about a hypergraph beyond its structure, kept so that it can be written back."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from hycut.base.arrays import Array
from hycut.base.ids import Ids


class Variable(NamedTuple):
    """A column to profile clusters by, as numbers, as categories or as both.

    A row that has no value has NaN in `numbers`, and -1 in `codes`, which index `categories`.
    """

    name: str
    numbers: Array | None
    codes: Array | None
    categories: Ids


class Observations(NamedTuple):
    """Rows of `variables`. Row ``i`` is about ``ids[subjects[i]]``, which may be `of_edges`."""

    ids: Ids
    subjects: Array
    variables: tuple[Variable, ...]
    of_edges: bool = False


class Origin(NamedTuple):
    """What is remembered of the table that a hypergraph was read from.

    `vertex` and `edge` are the headings of their columns. In a `categorical` table, the vertices
    are rows and the edges are their values. With `edges_are_rows`, no column named the edges.
    `profile` has the columns that were set aside.
    """

    vertex: str = ""
    edge: str = ""
    categorical: bool = False
    edges_are_rows: bool = False
    profile: Observations | None = None


@dataclass(frozen=True)
class Attributes:
    """Free-form records by id. Results show the names among them, and no algorithm reads them.

    Attributes
    ----------
    vertices, edges : mapping from id to record
    pins : mapping from (edge id, vertex id) to record
    metadata : record for the whole hypergraph
    simplicial : bool
        Whether the source calls itself a simplicial complex.
    unused_weights : mapping
        Weights that a file may hold but a hypergraph cannot, such as negative ones. Under
        "vertices" and "edges" they go by id, under "pins" by (edge id, vertex id, direction flag).
    origin : Origin
        Unlike the rest, it is never written to a file.
    """

    vertices: Mapping[Hashable, Mapping[str, Any]] = field(default_factory=dict)
    edges: Mapping[Hashable, Mapping[str, Any]] = field(default_factory=dict)
    pins: Mapping[tuple[Hashable, Hashable], Mapping[str, Any]] = field(default_factory=dict)
    metadata: Mapping[str, Any] = field(default_factory=dict)
    simplicial: bool = False
    unused_weights: Mapping[str, Mapping[Any, float]] = field(default_factory=dict)
    origin: Origin = field(default=Origin(), compare=False, repr=False)

    @property
    def stored(self) -> dict[str, Any]:
        """The fields that a file can hold."""
        return {name: value for name, value in vars(self).items() if name != "origin"}

    def __bool__(self) -> bool:
        return any(self.stored.values())


class ColumnRecords(Mapping[Hashable, Mapping[str, Any]]):
    """Records with one `field`, which stay an Arrow `column` until they are asked for."""

    def __init__(self, ids: Ids, field: str, column: Any) -> None:
        self.ids, self.field, self.column = ids, field, column

    @cached_property
    def _values(self) -> dict[Hashable, Any]:
        return dict(zip(self.ids.array.tolist(), self.column.to_pylist(), strict=True))

    def __getitem__(self, key: Hashable) -> Mapping[str, Any]:
        return {self.field: self._values[key]}

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self.ids)
