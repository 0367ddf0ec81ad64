"""The names under which vertices and edges are shown. Ids stay the key."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from hycut.base.arrays import Array
from hycut.base.attributes import ColumnRecords
from hycut.base.errors import require
from hycut.base.id_sets import positions_in
from hycut.base.ids import Ids

if TYPE_CHECKING:
    from hycut.base.hypergraph import Hypergraph

Kind = Literal["vertex", "edge"]

# Besides "name", files keep names in these fields. They keep classes there too, which repeat.
_OTHER_FIELDS = "fullname", "full_name", "label", "title"


def names_of(ids: Ids, records: Mapping[Hashable, Mapping[str, Any]]) -> Ids | None:
    """The name in each id's record, null where it has none. None if the records hold no names."""
    if not records:
        return None
    from hycut.base.arrow import to_arrow, with_nulls

    named = records if isinstance(records, ColumnRecords) else _name_column(records)
    if named is None or named.field != "name":
        return None
    places = positions_in(named.ids, ids)
    return Ids(named.column.take(with_nulls(to_arrow(places), places < 0)))


def _name_column(records: Mapping[Hashable, Mapping[str, Any]]) -> ColumnRecords | None:
    from hycut.base.arrow import texts

    fields = {
        str(field).lower(): field for field in sorted(set().union(*records.values()), key=str)
    }
    for field in (fields[key] for key in ("name", *_OTHER_FIELDS) if key in fields):
        names = {
            id_: name.encode(errors="replace").decode()
            for id_, record in records.items()
            if isinstance(name := record.get(field), str) and name.strip()
        }
        if names and (field.lower() == "name" or 2 * len(set(names.values())) > len(names)):
            return ColumnRecords(Ids(names), "name", texts(list(names.values())))
    return None


def id_columns(
    hypergraph: "Hypergraph", kind: Kind = "vertex", positions: Array | None = None
) -> dict[str, Ids]:
    """The columns that start a table of results: `kind` for the ids, then any `name`."""
    ids: dict[str, Ids] = {kind: getattr(hypergraph, f"{kind}_ids")}
    # One rank's part of a hypergraph has no names.
    if (names := getattr(hypergraph, f"{kind}_names", None)) is not None:
        ids["name"] = names
    return {key: own if positions is None else own.take(positions) for key, own in ids.items()}


def display_names(hypergraph: "Hypergraph", kind: Kind, positions: Array) -> list[Hashable]:
    """What to call some vertices or edges: each one's name or, failing that, its id."""
    ids, *names = (own.array for own in id_columns(hypergraph, kind, positions).values())
    return (np.where(names[0].astype(bool), names[0], ids) if names else ids).tolist()


def to_frame(columns: Mapping[str, Any]) -> Any:
    """A pandas frame of columns, some of which may be `Ids`."""
    arrays = {name: own.array if isinstance(own, Ids) else own for name, own in columns.items()}
    return require("pandas", "pandas").DataFrame(arrays)
