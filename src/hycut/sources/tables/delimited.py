"""Tables in delimited text: CSV, TSV and their kin. Arrow parses them."""

import contextlib
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from hycut.base.arrow import Arrow
from hycut.base.errors import InputError, LimitError, quoted
from hycut.base.progress import notice
from hycut.base.threads import thread_count
from hycut.base.wording import listing
from hycut.sources.files.limits import MAX_COLUMNS
from hycut.sources.files.parts import WHOLE, Part
from hycut.sources.files.streams import gathered
from hycut.sources.files.text import first_mismatch, holds, line_at
from hycut.sources.tables.layout import (
    SAMPLE_BYTES,
    Layout,
    Row,
    find_layout,
    records,
    sample_of,
    stated_separator,
)
from hycut.sources.tables.table import Table

# Says from a table's first rows whether the very first is a header.
HeaderRule = Callable[[list[Row]], bool]

_QUOTED = rb'"(?:[^"]|"")*"'
_QUOTED_ON_ONE_LINE = rb'"(?:[^"\r\n]|"")*"'
_BLOCK_BYTES, _RUN_BYTES = 2**20, 2**23


def open_delimited(
    name: str,
    fetch: Callable[[], Iterable[bytes]],
    separator: str | None,
    wanted: Sequence[str],
    header: HeaderRule,
    part: Part = WHOLE,
    split: str | None = None,
) -> Table:
    """The table in the blocks of UTF-8 from `fetch`, which may be called again.

    A row that names all `wanted` columns is the header.
    """
    top = _extended(b"", blocks := iter(fetch()), SAMPLE_BYTES[0] + 1)
    if len(sample_of(top).encode()) > SAMPLE_BYTES[0]:
        top = _extended(top, blocks, SAMPLE_BYTES[-1] + 1)

    def find_top() -> tuple[Layout, bool]:
        stated, data = stated_separator(top)
        layout = find_layout(name, data, separator or stated, wanted, split)
        if layout.width > MAX_COLUMNS:
            raise LimitError(f"{name} has {layout.width:,} columns; the limit is {MAX_COLUMNS:,}.")
        if layout.n_titles:
            notice(f"{name}: skipped the title above line {layout.lines[0] + 1}.")
        return layout, layout.named or header(layout.rows)

    layout, has_header = part.of_first(find_top)
    names = [""] * layout.width
    if has_header:
        names = [unicodedata.normalize("NFC", cell) for cell in layout.rows[0] + names]
    first_line = _first_line(layout, has_header) if part.is_first else 0
    ends = islice(re.finditer(rb"\r\n?|\n|$", top), first_line)
    start = max((end.end() for end in ends), default=0)
    body = _Body(name, fetch, start, layout.separator, layout.width, part)
    return Table(name, names[: layout.width], body.load, body.where, part)


def _first_line(layout: Layout, has_header: bool) -> int:
    """How many lines stand above the first row of data."""
    if not has_header:
        return layout.lines[0]
    if len(layout.lines) > 1:
        return layout.lines[1]
    return layout.lines[0] + 1 + len(re.findall(r"\r\n?|\n", "|".join(layout.rows[0])))


def _extended(data: bytes, blocks: Iterator[bytes], size: int) -> bytes:
    """`data` and further blocks, until there are `size` bytes or no more."""
    pieces, missing = [data], size - len(data)
    while missing > 0 and (block := next(blocks, None)) is not None:
        pieces.append(block)
        missing -= len(block)
    return b"".join(pieces)


def _pairs_up(data: bytes) -> bool:
    """Whether the quotes do, as they would not if the last line ended inside a cell."""
    return b'"' not in data or not np.count_nonzero(np.frombuffer(data, np.uint8) == ord('"')) % 2


@dataclass(frozen=True)
class _Body:
    """The rows from the byte `start` on."""

    name: str
    fetch: Callable[[], Iterable[bytes]]
    start: int
    separator: str
    width: int
    part: Part

    def load(self, positions: Sequence[int]) -> list[Arrow]:
        keep = list(dict.fromkeys(map(str, positions)))
        tables = [self._table(rows, keep) for rows in self._runs() if rows]
        return [
            pa.chunked_array([c for table in tables for c in table[str(i)].chunks], pa.string())
            for i in positions
        ]

    def _runs(self) -> Iterator[bytes]:
        """Runs of whole rows, so that the text is never in memory all at once."""
        blocks, done, size = iter(self.fetch()), self.start, _RUN_BYTES
        data = _extended(b"", blocks, self.start)[self.start :]
        while len(data := _extended(data, blocks, size)) >= size:
            end = (data.rfind(b"\n") + 1) or (data.rfind(b"\r") + 1)
            rows = self._unpadded(data[:end])
            if rows and _pairs_up(rows) and not self._open_quote(rows):
                yield rows
                data, done, size = data[end:], done + end, _RUN_BYTES
            else:
                size = 2 * len(data)
        if line := self._open_quote(rows := self._unpadded(data)):
            line += line_at(gathered(self.fetch()), done) - 1
            self.part.check_quotes(self.name, line)
            raise InputError(
                f"{self.name}, line {line:,}: a double quote opens a cell and is never closed. "
                'Inside a quoted cell, write a quote twice: "a ""b""".'
            )
        yield rows

    def _unpadded(self, data: bytes) -> bytes:
        """Arrow takes a quote after a space literally, and a run of spaces for empty cells."""
        if self.separator == " ":
            if not holds(data, rb"(\A|[ \r\n]) | (\z|[\r\n])"):
                return data
            return re.sub(rb'("[^"]*")|(?<![^\r\n ]) +| +(?![^\r\n])', rb"\1", data)
        if b'"' not in data or b" " not in data or b' "' not in data:  # the quick tests first
            return data
        if not holds(data, rb'(\A|[%b]) +"' % self._cell_ends):
            return data
        return re.sub(rb'(?<![^%b]) *((?:"[^"]*")+)' % self._cell_ends, rb"\1", data)

    @property
    def _cell_ends(self) -> bytes:
        return rb"\x%02x\r\n" % ord(self.separator)

    def _open_quote(self, data: bytes) -> int | None:
        """The line of a stray quote at the start of a cell, which would swallow the next lines."""
        if b'"' not in data:
            return None
        ends = self._cell_ends
        # Text may follow the closing quote only if the cell is on one line.
        one_line = rb'%b[^"%b][^%b]*' % (_QUOTED_ON_ONE_LINE, ends, ends)
        enclosed = _QUOTED if self.part.is_whole else _QUOTED_ON_ONE_LINE
        cell = rb'(?:%b *|%b|[^"%b][^%b]*|)' % (enclosed, one_line, ends, ends)
        return first_mismatch(data, rb"%b(?:[%b]|$)" % (cell, ends))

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
                        f"{self.name}, line {line:,}: expected {self.width} cells separated by "
                        f"{quoted(self.separator)}, but found {len(row)}: {listing(row, 5)}. A "
                        "cell that holds the separator needs double quotes around it."
                    ) from None
            raise InputError(f"{self.name} cannot be read as a table: {error}.") from None

    def _parse(self, data: bytes, keep: list[str], block: int, on_odd_row: Any) -> pa.Table:
        return csv.read_csv(
            pa.BufferReader(data),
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
        data = gathered(self.fetch())
        first = self.part.lines_before + line_at(data, self.start)
        stream = io.TextIOWrapper(
            io.BytesIO(self._unpadded(data[self.start :])), "utf-8", newline=""
        )
        return ((first + line, row) for line, row in records(stream, self.separator))

    def where(self, row: int) -> str:
        """Only errors ask, so lines are counted late, and slowly."""
        lines = (line for line, cells in self._records() if any(cells) or len(cells) == self.width)
        line = next(islice(lines, row, None), None)
        return f"{self.name}, row {row + 1:,}" if line is None else f"{self.name}, line {line:,}"
