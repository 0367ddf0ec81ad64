"""Tables that go with a hypergraph, such as labels or points, read with the same care."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrays import Array
from hycut.base.arrow import texts, to_arrow, to_numpy
from hycut.base.errors import InputError, quoted
from hycut.base.ids import Ids
from hycut.sources.files.options import Options
from hycut.sources.files.streams import File, opened
from hycut.sources.layout.sample import name_key
from hycut.sources.layout.settle import Expected
from hycut.sources.tables.cells import Where, as_text, tidy
from hycut.sources.tables.formulas import unguarded
from hycut.sources.tables.opening import open_table

_SEED_HEADINGS = {"vertex", "vertices", "seed", "seeds", "id", "name"}


@dataclass(frozen=True)
class Columns:
    """A clean table from the file `name`. `where` names the file and line of a row.

    Every cell of `table` is trimmed text, or null if empty. Empty rows, and empty columns with
    no name, are gone. A column without a name is called by its position, from "1".
    """

    name: str
    table: pa.Table
    where: Where


def read_columns(source: Any, options: Options, expected: Expected) -> Columns:
    """All of a table as text, without the apostrophes that guard formulas in CSV results."""
    source = opened(source, options.encoding)
    table = open_table(source, options, expected)
    kept = {i: as_text(cells) for i, cells in table.filled_columns(range(len(table.names))).items()}
    if is_text(source):
        kept = {i: unguarded(cells) for i, cells in kept.items()}
    if not kept:
        raise InputError(f"{table.name} is empty.")
    filled = np.logical_or.reduce([to_numpy(cells.is_valid()) for cells in kept.values()])
    whole = pa.Table.from_arrays(list(kept.values()), list(map(table.label, kept)))
    rows = np.flatnonzero(filled)
    whole = whole if filled.all() else whole.filter(to_arrow(filled))
    return Columns(table.name, whole, lambda row: table.where(int(rows[row])))


def read_seeds(source: Any, vertices: Ids, encoding: str | None) -> list[str]:
    """A file's only column, or else its column of vertices.

    Only a usual heading is skipped, with what is above it: any other line may be a misspelt seed.
    """
    columns = read_columns(
        source, Options(header=False, encoding=encoding), Expected(least_width=1)
    )
    cells = [column.to_pylist() for column in columns.table.columns]
    if len(cells) > 1:
        headings = [name_key(own[0]) for own in cells]
        wanted = {"vertex"} if "vertex" in headings else _SEED_HEADINGS
        if len(cells := [own for own in cells if name_key(own[0]) in wanted]) != 1:
            raise InputError(
                f"{columns.name} has {len(headings)} columns. Call one vertex, or give one seed on "
                "each line, in double quotes if its name holds a separator."
            )
        return list(filter(None, cells[0][1:]))
    n_unknown = int(np.append(find_text(vertices, cells[0]) >= 0, True).argmax())
    headed = [i for i, name in enumerate(cells[0][:n_unknown]) if name_key(name) in _SEED_HEADINGS]
    if n_unknown and not headed:
        raise InputError(
            f"{columns.name}: unknown seed {quoted(cells[0][0])}. If that is a header, remove it "
            "or call the column vertex."
        )
    return cells[0][headed[0] + 1 if headed else 0 :]


def find_text(vertices: Ids, names: Ids | Sequence[str]) -> Array:
    """The position among `vertices` of each name that a user wrote, or -1. "7" finds 7."""
    wanted = names.to_arrow() if isinstance(names, Ids) else texts(names)
    known, wanted = tidy(vertices.to_arrow()), tidy(wanted)
    positions = pc.index_in(wanted, value_set=known, skip_nulls=True)
    if positions.null_count:
        # An id may have an apostrophe of its own, which was taken for a guard.
        own = pc.index_in(wanted, value_set=unguarded(known), skip_nulls=True)
        positions = pc.coalesce(positions, own)
    return to_numpy(positions, null=-1).astype(int)


def known_among(vertices: Ids) -> Callable[[list[str]], bool]:
    """A test of whether any of some cells is a vertex, in any letter case."""
    known = pc.utf8_lower(tidy(vertices.to_arrow()))
    return lambda cells: (
        to_numpy(pc.is_in(known, value_set=pc.utf8_lower(unguarded(texts(cells))))).any().item()
    )


def is_text(source: Any) -> bool:
    """Whether `source` is a file of delimited text."""
    return isinstance(source, File) and source.container == "text"
