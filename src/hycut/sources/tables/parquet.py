"""Tables in Parquet files."""

import contextlib
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from hycut.base.arrow import Arrow
from hycut.base.threads import parallel, thread_count
from hycut.sources.files.limits import check_expansion
from hycut.sources.files.streams import File, intact
from hycut.sources.tables.cells import plain
from hycut.sources.tables.table import Table, by_row, levels_of

_BATCH_ROWS = 2**20


def open_file(file: File) -> Table:
    buffer = file.buffer()
    with intact(file.name, "a Parquet file"):
        opened = parquet.ParquetFile(pa.BufferReader(buffer))
        metadata, schema = opened.metadata, opened.schema_arrow
        names, levels = schema.names, levels_of(schema)
        spans = {
            group: share(metadata.row_group(group).num_rows)
            for group, share in file.share.pieces(metadata.num_row_groups)
        }

    def load(positions: Sequence[int]) -> list[Arrow]:
        keep = list(dict.fromkeys(names[position] for position in positions))
        with intact(file.name, "a Parquet file"):
            check_expansion(file.name, buffer.size, _unpacked_size(opened, buffer.size, keep))
            table = _read_parquet(buffer, opened, keep, spans)
            table.validate(full=True)
        # Two columns may have the same name.
        places = (
            table.schema.get_all_field_indices(names[i])[names[:i].count(names[i])]
            for i in positions
        )
        return [plain(table[place]) for place in places]

    return Table(file.name, names, load, by_row(file.name), file.size, levels=levels)


def check_size(file: File, columns: list[str]) -> None:
    """Refuse a file whose `columns` unpack to too much."""
    with intact(file.name, "a Parquet file"):
        opened = parquet.ParquetFile(pa.BufferReader(file.buffer()))
        check_expansion(file.name, file.size, _unpacked_size(opened, file.size, columns))


def _read_parquet(
    buffer: Any, opened: Any, columns: list[str], spans: dict[int, range]
) -> pa.Table:
    """The rows `spans` of each listed row group.

    Texts come as dictionaries, so that a long one repeated often takes no memory.
    """
    groups, pieces = list(spans), {}

    def read(start: int, stop: int) -> None:
        reader = parquet.ParquetFile(
            pa.BufferReader(buffer),
            metadata=opened.metadata,
            read_dictionary=list(_leaves(opened, columns).values()),
            page_checksum_verification=True,
        )
        own, threads = groups[start:stop], thread_count() > 1
        if all(len(spans[group]) == opened.metadata.row_group(group).num_rows for group in own):
            pieces[start] = [reader.read_row_groups(own, columns, threads)]
        else:
            pieces[start] = [
                piece
                for group in own
                for piece in _rows_of(
                    reader.iter_batches(_BATCH_ROWS, [group], columns), spans[group]
                )
            ]

    parallel(read, len(groups), work=sum(map(len, spans.values())))
    return pa.concat_tables(piece for start in sorted(pieces) for piece in pieces[start])


def _rows_of(batches: Iterable[Any], rows: range) -> Iterator[pa.Table]:
    """Pass over the earlier rows a batch at a time, since a row group can be any size."""
    done = 0
    for batch in batches:
        if done + batch.num_rows >= rows.start:
            yield pa.Table.from_batches([batch[max(rows.start - done, 0) : rows.stop - done]])
        done += batch.num_rows
        if done >= rows.stop:
            return


def _leaves(opened: Any, columns: list[str]) -> dict[int, str]:
    """The positions and paths of the Parquet columns that store these top-level ones."""
    paths = enumerate(opened.reader.column_paths)
    return {leaf: ".".join(path) for leaf, path in paths if path[0] in columns}


def _unpacked_size(opened: Any, size: int, columns: list[str]) -> int:
    """The size of `columns` in a Parquet file of `size` bytes, at 4 bytes or more a value."""
    groups = list(map(opened.metadata.row_group, range(opened.metadata.num_row_groups)))
    n_values = sum(group.num_rows for group in groups) * len(columns)
    for leaf in _leaves(opened, columns):
        if opened.schema.column(leaf).max_repetition_level:
            _check_metadata(opened.metadata, size, leaf)
            n_values += sum(max(group.column(leaf).num_values, 0) for group in groups)
    return max(4 * n_values, sum(group.total_byte_size for group in groups))


def _check_metadata(metadata: Any, size: int, leaf: int) -> None:
    """Asking PyArrow about a damaged column aborts the process; starting to read it raises."""
    reader = parquet.ParquetFile(_Unreadable(size), metadata=metadata, pre_buffer=False).reader
    for group in range(metadata.num_row_groups):
        with contextlib.suppress(_ReachedDataError):
            reader.read_row_group(group, [leaf], use_threads=False)


class _ReachedDataError(Exception):
    pass


class _Unreadable(io.BytesIO):
    """A file that has a size, and stops whoever reads it."""

    def __init__(self, size: int) -> None:
        self.size = size

    def tell(self) -> int:
        return self.size

    def read(self, size: int | None = None) -> bytes:
        raise _ReachedDataError
