"""Writing a table as CSV, TSV, Parquet, Arrow or a workbook, by the file's extension."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrow import (
    TEXT,
    Arrow,
    bytes_of,
    combined,
    joined,
    matches,
    text,
    texts,
    to_arrow,
    to_numpy,
    with_nulls,
)
from hycut.base.errors import InputError
from hycut.base.ids import Ids
from hycut.base.output import FilePath
from hycut.sources.files.names import container_of, suffix_of
from hycut.sources.files.streams import writing

BATCH_ROWS = 2**20


def write_batches(batches: Iterable[Mapping[str, Any]], path: FilePath | None = None) -> None:
    """Write a table that comes in one or more pieces, with every cell exactly as it is."""
    tables = map(arrow_table, batches)
    first = next(tables)
    tables_again = chain([first], tables)
    container, separator = kind_of_table(path)
    with writing(path) as stream:
        if container == "text":
            stream.write(header_line(first.column_names, separator))
            for lines in table_lines(tables_again, separator):
                stream.write(lines)
        elif container == "xlsx":
            from hycut.sources.tables.workbook import write_workbook

            write_workbook(tables_again, stream)
        else:
            with _binary_writer(container, stream, first.schema) as writer:
                for table in tables_again:
                    writer.write_table(table)


def kind_of_table(path: FilePath | None) -> tuple[str, str]:
    """The container that a name stands for, and the separator if that is text."""
    name = "-" if path is None else path
    if container_of(name) in ("arff", "jsonl"):
        raise InputError(
            f"hycut reads {suffix_of(name)} but does not write it. Write .csv or .parquet."
        )
    return container_of(name), "\t" if suffix_of(name) in (".tsv", ".tab") else ","


def header_line(names: Iterable[str], separator: str) -> memoryview:
    """The first line of a table in text."""
    return delimited_lines([texts([name]) for name in names], separator)


def table_lines(tables: Iterable[pa.Table], separator: str) -> Iterator[memoryview]:
    """The other lines, many at a time."""
    for table in tables:
        for batch in table.to_batches(BATCH_ROWS):
            yield delimited_lines(batch.columns, separator)


def _binary_writer(container: str, stream: Any, schema: pa.Schema) -> Any:
    if container == "arrow":
        return pa.ipc.new_file(stream, schema)
    from pyarrow import parquet

    return parquet.ParquetWriter(stream, schema, write_page_checksum=True)


def arrow_table(columns: Mapping[str, Any]) -> pa.Table:
    """Columns that are `Ids`, NumPy or Arrow arrays or sequences. None and NaN become null."""
    return pa.Table.from_arrays([_without_nan(_column(c)) for c in columns.values()], list(columns))


def _without_nan(column: Arrow) -> Arrow:
    if not pa.types.is_floating(column.type):
        return column
    return with_nulls(column, np.isnan(to_numpy(column)))


def _column(values: Any) -> Arrow:
    if isinstance(values, Ids):
        return values.to_arrow()
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return combined(values)
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return to_arrow(values)
    cells = np.fromiter(values.tolist() if isinstance(values, np.ndarray) else values, object)
    missing = np.equal(cells, np.array(None))
    present = cells[~missing].tolist()
    kinds = set(map(type, present))
    if any(issubclass(kind, float | np.floating) for kind in kinds) and all(
        issubclass(kind, int | float | np.number) for kind in kinds
    ):
        column = to_arrow(np.array(present, float))
    else:
        column = Ids(present).to_arrow()
    if not missing.any():
        return column
    padded = pa.concat_arrays([pa.nulls(1, column.type), column])
    return padded.take(to_arrow(np.cumsum(~missing) * ~missing))


def delimited_lines(columns: list[Arrow], separator: str) -> memoryview:
    """Rows of text, with quotes only where they are needed."""
    cells = []
    for column in columns:
        cell = column.cast(TEXT)
        if not pa.types.is_primitive(column.type):
            special = f'{separator}"\r\n'
            data = bytes(bytes_of(cell))
            if any(character.encode() in data for character in special):
                cell = quote_where(cell, f"[{special}]")
        cells.append(cell)
    cells[-1] = joined(cells[-1], "\n")
    return bytes_of(pc.binary_join_element_wise(*cells, text(separator), null_handling="replace"))


def quote_where(cells: Arrow, pattern: str) -> Arrow:
    """`cells` with those that match `pattern` in double quotes."""
    enclosed = joined('"', pc.replace_substring(cells, '"', '""'), '"')
    return pc.if_else(to_arrow(matches(cells, pattern)), enclosed, cells)
