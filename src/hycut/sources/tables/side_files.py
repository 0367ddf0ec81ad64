"""Tables that go with a hypergraph, such as labels or points, read with the same care."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrays import Array
from hycut.base.arrow import texts, to_arrow, to_numpy
from hycut.base.errors import InputError
from hycut.base.ids import Ids
from hycut.sources.files.options import Options
from hycut.sources.files.streams import File
from hycut.sources.tables.cells import Where, as_text, tidy
from hycut.sources.tables.delimited import HeaderRule
from hycut.sources.tables.formulas import unguarded
from hycut.sources.tables.layout import likely_header
from hycut.sources.tables.opening import open_table


@dataclass(frozen=True)
class Columns:
    """A clean table from the file `name`. `where` names the file and line of a row.

    Every cell of `table` is trimmed text, or null if empty. Empty rows, and empty columns with
    no name, are gone. A column without a name is called by its position, from "1".
    """

    name: str
    table: pa.Table
    where: Where


def read_columns(
    source: Any, *, header: bool | None = None, encoding: str | None = None
) -> Columns:
    """Every column of a table file, "-" or a data frame.

    Unless `header` says, the first row is the header if it does not look like data.
    """
    return cleaned(source, Options(header=header, encoding=encoding), likely_header)


def cleaned(source: Any, options: Options, header: HeaderRule) -> Columns:
    """All of a table as text, without the apostrophes that guard formulas in CSV results."""
    source = File(source, options.encoding) if isinstance(source, str | os.PathLike) else source
    table = open_table(source, options, (), header)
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


def is_text(source: Any) -> bool:
    """Whether `source` is a file of delimited text."""
    return isinstance(source, File) and source.container == "text"
