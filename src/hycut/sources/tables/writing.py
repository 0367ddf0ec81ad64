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
from hycut.base.ids import Ids
from hycut.base.output import FilePath
from hycut.sources.distributed import spread_over
from hycut.sources.files.names import container_of, suffix_of
from hycut.sources.files.streams import writing
from hycut.sources.tables.formulas import announce_guarded, guarded

BATCH_ROWS = 2**20


def write_table(
    columns: Mapping[str, Any], path: FilePath | None = None, backend: Any = None
) -> None:
    """Write columns of results, all or nothing, to `path` or as CSV to standard output.

    A column is `Ids`, a NumPy or Arrow array, or a sequence. None and NaN are empty cells, and
    CSV and TSV hold no live formula. With the back end "mpi", each rank gives its own rows.
    """
    table, count = arrow_table(columns), 0
    if kind_of_table(path)[0] == "text":
        table, count = guarded(table)
    batches = [dict(zip(table.column_names, table.columns, strict=True))]
    if mpi := spread_over(backend):
        from hycut.sources.distributed.writing import write_table_parts

        write_table_parts(mpi.comm, batches, path)
        count = mpi.comm.allreduce(count)
    else:
        write_batches(batches, path)
    announce_guarded(count, path)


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
    """The columns that `write_table` takes, as an Arrow table."""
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
