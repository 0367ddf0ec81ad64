"""Points from a table with a row for each."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hycut.base.arrays import Array
from hycut.base.arrow import Arrow, combined, counting, to_arrow, to_numpy
from hycut.base.errors import InputError, quoted
from hycut.base.ids import Ids
from hycut.base.output import FilePath
from hycut.base.progress import notice
from hycut.base.wording import counted, listing
from hycut.sources.files.options import Column, Options
from hycut.sources.layout.header import Evidence
from hycut.sources.layout.sample import name_key
from hycut.sources.layout.settle import Expected
from hycut.sources.tables.cells import as_text, encode
from hycut.sources.tables.numbers import is_number, to_floats
from hycut.sources.tables.opening import open_table
from hycut.sources.tables.table import Table
from hycut.sources.tables.totals import total_rows

_ID_NAMES = "id", "name", "vertex", "point", "track", "index"

# Enough rows to tell a column of words from one of numbers.
_GLANCE = 200


def read_points(
    path: FilePath, *, id: Column | None = None, ignore: Sequence[Column] = (), **options: Any
) -> tuple[Array, Ids]:
    """The coordinates and the ids of the points. The `options` are as for `hycut.read`.

    Without `id`, the first column names the points if it holds words, or is headed like "id" or
    not at all. Otherwise they are numbered from "1".
    """
    table = open_table(path, Options(**options), Expected([id, *ignore], Evidence.NONE))
    left_out = set(map(table.find, ignore))
    positions = [position for position in range(len(table.names)) if position not in left_out]
    columns = {
        position: cells
        for position, cells in zip(positions, table.load(positions), strict=True)
        if table.names[position] or not _is_empty(cells)
    }
    named_by = _id_column(table, columns) if id is None else table.find(id)
    names = as_text(columns.pop(named_by)) if named_by in columns else None
    if not columns or all(map(_is_empty, columns.values())):
        raise InputError(f"{table.name} holds no coordinates.")
    if words := [position for position, cells in columns.items() if _holds_words(cells)]:
        raise InputError(
            f"{table.name}: column {quoted(table.label(words[0]))} holds words, not coordinates. "
            "Name it with --id or --ignore."
        )

    decimal = options.get("decimal")
    points = np.column_stack([to_floats(cells, table.where, decimal) for cells in columns.values()])
    gaps, labels = np.isnan(points), list(map(table.label, columns))
    unnamed = np.ones(len(points), bool) if names is None else to_numpy(names.is_null())
    filled = ~(gaps.all(axis=1) & unnamed)
    if names is not None:
        filled[total_rows([encode(names)], filled, lambda: points.T, table.where)] = False
    if (short := gaps.any(axis=1) & filled).any():
        row = int(short.argmax())
        label = quoted(labels[gaps[row].argmax()])
        raise InputError(f"{table.where(row)}: column {label} is empty.")
    if names is not None and (short := unnamed & filled).any():
        raise InputError(f"{table.where(int(short.argmax()))}: the point has no id.")
    count = int(filled.sum())
    notice(
        f"Read {counted(count, 'point')} from {table.name}, in the columns {listing(labels, 8)}."
    )
    return points[filled], Ids(counting(count) if names is None else names.filter(to_arrow(filled)))


def _id_column(table: Table, columns: dict[int, Arrow]) -> int | None:
    for position in columns:
        if name_key(table.names[position]) in _ID_NAMES:
            return position
    if not columns:
        return None
    first = next(filter(columns.__contains__, table.indexes), min(columns))
    return first if first in table.indexes or _holds_words(columns[first]) else None


def _glance(cells: Arrow) -> Arrow:
    return combined(as_text(cells[:_GLANCE])).drop_null()


def _is_empty(cells: Arrow) -> bool:
    return not len(_glance(cells)) and as_text(cells).null_count == len(cells)


def _holds_words(cells: Arrow) -> bool:
    """A few words among numbers are slips, which `to_floats` points out."""
    numbers = is_number(_glance(cells))
    return bool(2 * numbers.sum() < len(numbers))
