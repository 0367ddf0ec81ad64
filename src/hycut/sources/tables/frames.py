"""Tables in memory, with pandas' index and the columns that Arrow has no type for."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from hycut.base.arrow import TEXT, Arrow, texts
from hycut.base.errors import InputError, quoted
from hycut.base.ids import Ids
from hycut.sources.tables.cells import encode, plain
from hycut.sources.tables.repeats import distinct_ids
from hycut.sources.tables.table import Table, by_row

_COLLECTIONS = list, tuple, set, frozenset, np.ndarray


def is_pandas(source: Any) -> bool:
    """Whether `source` is a pandas DataFrame, without importing pandas."""
    return hasattr(source, "iloc") and hasattr(source, "columns")


def row_names(source: Any) -> Arrow | None:
    """The index of a pandas frame as a column, unless it is nameless and counts from 0."""
    if not is_pandas(source):
        return None
    index = source.index
    if index.nlevels > 1:
        return pandas_column(index.to_flat_index().map(str))
    counts = index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))
    return None if counts and index.name is None else pandas_column(index)


def row_ids(frame: Any, count: int) -> Ids | None:
    """What a frame itself calls its `count` rows, so that results join back to it.

    That is a pandas index, exactly as it is, or else the positions from 0. An index with repeats
    or gaps gives None.
    """
    if not is_pandas(frame) or row_names(frame) is None:
        return Ids(range(count))
    index = frame.index.to_flat_index()
    if not index.is_unique or index.hasnans:
        return None
    return Ids(index.to_numpy() if index.dtype.kind in "iu" else index.tolist())


def distinct_row_ids(table: Table, frame: Any, count: int) -> Ids:
    """`row_ids`, with the repeats of an index kept apart as repeated names are."""
    ids = row_ids(frame, count)
    return distinct_ids(table, encode(row_names(frame))) if ids is None else ids


def pandas_column(column: Any) -> Arrow:
    """A Series or an Index. Values of mixed types, and such as periods, become their text."""
    import pandas as pd

    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(column.array.to_dense())
    kinds = set(map(type, column)) if column.dtype == object else set()
    if kinds & {set, frozenset}:
        # The order of a set changes from run to run.
        column = pd.Series([_in_order(cell) for cell in column], dtype=object)
    with contextlib.suppress(pa.ArrowException, OverflowError):
        values = pa.array(column, from_pandas=True)
        if not isinstance(getattr(values.type, "value_type", values.type), pa.BaseExtensionType):
            return plain(values)
    if kinds.intersection(_COLLECTIONS):
        items = pd.Series(list(column), dtype=object).explode()
        offsets = items.index.searchsorted(np.arange(len(column) + 1))
        return pa.LargeListArray.from_arrays(
            offsets, pa.array(items.map(str, na_action="ignore"), TEXT, from_pandas=True)
        )
    codes, distinct = pd.factorize(column.map(str, na_action="ignore") if kinds else column)
    return texts(list(map(str, distinct))).take(pa.array(codes, mask=codes < 0))


def _in_order(cell: Any) -> Any:
    return sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell


FRAME = "The data frame"


def open_frame(frame: Any) -> Table:
    name = FRAME
    if is_pandas(frame):
        return _open_pandas(name, frame)
    if hasattr(frame, "collect_schema"):
        return _open_polars(name, frame.lazy())
    if hasattr(frame, "get_fragments"):
        names = frame.schema.names
        return Table(name, names, lambda at: _columns(frame.to_table, names, at), by_row(name))
    try:
        table = frame.to_arrow() if hasattr(frame, "to_arrow") else pa.table(frame)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Cannot read {quoted(type(frame).__name__)} as a table: {error}."
        ) from None
    return Table.of_arrow(name, table)


def _columns(
    select: Callable[[list[str]], Any], names: list[str], at: Sequence[int]
) -> list[Arrow]:
    table = select(list(dict.fromkeys(names[i] for i in at)))
    return [plain(table[names[i]]) for i in at]


def _open_polars(name: str, frame: Any) -> Table:
    """Only the columns in use are converted, and Arrow has no integers of 128 bits."""
    import polars as pl

    schema = frame.collect_schema()
    wide = {name: pl.String for name, kind in schema.items() if str(kind).endswith("Int128")}

    def select(names: list[str]) -> Any:
        chosen = pl.nth(list(map(schema.names().index, names)))
        return frame.cast(wide).select(chosen).collect().to_arrow()

    return Table(
        name, schema.names(), lambda at: _columns(select, schema.names(), at), by_row(name)
    )


def _open_pandas(name: str, frame: Any) -> Table:
    """Columns convert one by one, so that an unused one may hold anything."""
    levels = [level for level in frame.index.names if level and level not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame

    return Table(
        name,
        list(map(str, frame.columns)),
        lambda positions: [pandas_column(frame.iloc[:, position]) for position in positions],
        by_row(name),
        levels=levels,
    )
