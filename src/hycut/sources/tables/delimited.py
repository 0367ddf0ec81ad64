"""Tables in delimited text: CSV, TSV and their kin. Arrow parses them."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from hycut.base.arrow import Arrow
from hycut.base.errors import InputError, quoted
from hycut.base.threads import thread_count
from hycut.base.wording import listing
from hycut.sources.files.streams import File, arrow_owned
from hycut.sources.files.text import first_mismatch, line_at, unpadded, with_one_byte_between
from hycut.sources.layout.sample import Row, extended, records
from hycut.sources.layout.settle import Layout
from hycut.sources.tables.table import Table

_QUOTED = rb'"(?:[^"]|"")*"'
_QUOTED_ON_ONE_LINE = rb'"(?:[^"\r\n]|"")*"'
_BLOCK_BYTES, _RUN_BYTES = 2**20, 2**23


def open_delimited(file: File, layout: Layout) -> Table:
    body = _Body(file, layout)
    return Table(file.name, list(layout.names), body.load, body.where, layout=layout)


def open_quote(data: bytes, separator: str, one_line: bool = False) -> int | None:
    """The line of a quote that opens a cell which never closes or, with `one_line`, not there."""
    if b'"' not in data:
        return None
    ends = rb"\x%02x\r\n" % ord(separator)
    # Text may follow the closing quote only if the cell is on one line.
    followed = rb'%b[^"%b][^%b]*' % (_QUOTED_ON_ONE_LINE, ends, ends)
    enclosed = _QUOTED_ON_ONE_LINE if one_line else _QUOTED
    cell = rb'(?:%b *|%b|[^"%b][^%b]*|)' % (enclosed, followed, ends, ends)
    return first_mismatch(data, rb"%b(?:[%b]|$)" % (cell, ends))


def _pairs_up(data: bytes) -> bool:
    """Whether the quotes do, as they would not if the last line ended inside a cell."""
    return b'"' not in data or not np.count_nonzero(np.frombuffer(data, np.uint8) == ord('"')) % 2


@dataclass(frozen=True)
class _Body:
    file: File
    layout: Layout

    @cached_property
    def separator(self) -> str:
        return with_one_byte_between(b"", self.layout.separator)[1]

    @property
    def width(self) -> int:
        return len(self.layout.names)

    def load(self, positions: Sequence[int]) -> list[Arrow]:
        keep = list(dict.fromkeys(map(str, positions)))
        tables = [self._table(rows, keep) for rows in self._runs() if rows]
        return [
            pa.chunked_array([c for table in tables for c in table[str(i)].chunks], pa.string())
            for i in positions
        ]

    def _runs(self) -> Iterator[bytes]:
        """Runs of whole rows, so that the text is never in memory all at once."""
        blocks, done, size = self.file.text_blocks(), self.layout.start, _RUN_BYTES
        data = extended(b"", blocks, done)[done:]
        while len(data := extended(data, blocks, size)) >= size:
            end = (data.rfind(b"\n") + 1) or (data.rfind(b"\r") + 1)
            rows = self._unpadded(data[:end])
            if rows and _pairs_up(rows) and not open_quote(rows, self.separator):
                yield rows
                data, done, size = data[end:], done + end, _RUN_BYTES
            else:
                size = 2 * len(data)
        if line := open_quote(rows := self._unpadded(data), self.separator):
            line += line_at(self.file.text(), done) - 1
            raise InputError(
                f"{self.file.name}, line {line:,}: a double quote opens a cell and is never "
                'closed. Inside a quoted cell, write a quote twice: "a ""b""".'
            )
        yield rows

    def _unpadded(self, data: bytes) -> bytes:
        return unpadded(*with_one_byte_between(data, self.layout.separator))

    def _table(self, data: bytes, keep: list[str]) -> pa.Table:
        """On a second try, allow for blank rows of any width and for very long rows."""

        def on_odd_row(row: Any) -> str:
            return "error" if row.text.replace(self.separator, "").strip() else "skip"

        with contextlib.suppress(pa.ArrowInvalid):
            return self._parse(data, keep, _BLOCK_BYTES, None)
        try:
            return self._parse(data, keep, 64 * _BLOCK_BYTES, on_odd_row)
        except pa.ArrowInvalid as error:
            for line, row in self._records():
                if any(row) and len(row) != self.width:
                    raise InputError(
                        f"{self.file.name}, line {line:,}: expected {self.width} cells separated "
                        f"by {quoted(self.layout.separator)}, but found {len(row)}: "
                        f"{listing(row, 5)}. A cell that holds the separator needs double quotes."
                    ) from None
            raise InputError(f"{self.file.name} cannot be read as a table: {error}.") from None

    def _parse(self, data: bytes, keep: list[str], block: int, on_odd_row: Any) -> pa.Table:
        return csv.read_csv(
            pa.BufferReader(arrow_owned(data)),
            csv.ReadOptions(
                column_names=list(map(str, range(self.width))),
                block_size=block,
                use_threads=thread_count() > 1 and on_odd_row is None,
            ),
            csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=b'"' in data,
                invalid_row_handler=on_odd_row,
            ),
            csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(keep, pa.string()),
                include_columns=keep,
            ),
        )

    def _records(self) -> Iterator[tuple[int, Row]]:
        data, start = self.file.text(), self.layout.start
        first = self.file.lines_before + line_at(data, start)
        return ((first + line, row) for line, row in records(data[start:], self.layout.separator))

    def where(self, row: int) -> str:
        """Only errors ask, so lines are counted late, and slowly."""
        lines = (line for line, cells in self._records() if any(cells) or len(cells) == self.width)
        line = next(islice(lines, row, None), None)
        return (
            f"{self.file.name}, row {row + 1:,}"
            if line is None
            else f"{self.file.name}, line {line:,}"
        )
