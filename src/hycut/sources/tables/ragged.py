"""Text whose lines have any number of cells."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from hycut.base.arrays import Array
from hycut.base.arrow import Arrow, as_whole
from hycut.base.errors import InputError
from hycut.sources.files.streams import File
from hycut.sources.files.text import (
    first_mismatch,
    holds,
    line_at,
    tokenize,
    unix_lines,
    with_one_byte_between,
    without_comments,
)
from hycut.sources.layout.settle import Layout
from hycut.sources.layout.titles import COMMENT_TAIL
from hycut.sources.tables.cells import Coded, encode, tidy
from hycut.sources.tables.table import Table


class Lines(NamedTuple):
    """Line ``i`` has the `cells` from ``offsets[i]`` on, empty ones too. Comments have none."""

    offsets: Array
    cells: Coded
    n_comments: int = 0

    def column(self, position: int) -> Coded:
        """The cell at this position on each line."""
        places = self.offsets[:-1] + position
        codes = np.append(self.cells.codes, np.int32(-1))
        return Coded(codes[np.where(places < self.offsets[1:], places, -1)], self.cells.distinct)


def read_lines(file: File, layout: Layout) -> Lines:
    """The lines above the rows are there too, but empty, so that all keep their numbers."""
    data, above = file.text(), b""
    if layout.start:
        above, data = b"\n" * (line_at(data, layout.start) - 1), data[layout.start :]
    data, n_comments = without_comments(unix_lines(above + data), b"#%", COMMENT_TAIL.encode())
    data, separator = with_one_byte_between(data, layout.separator)
    quotes = _has_quoted_cells(file, data, separator)
    tokens = tokenize(file.name, data, separator, quotes)
    cells = encode(tokens.cells)
    # A name in quotes is no padding, and no float.
    cells = cells.without(layout.padding) if layout.padding else cells
    cells = cells.mapped(as_whole(cells.distinct)) if layout.has_floats else cells
    cells = cells.mapped(_unquoted(cells.distinct)) if quotes else cells
    return Lines(tokens.offsets, cells, n_comments)


def open_ragged(file: File, layout: Layout) -> Table:
    """The lines as a table in which the short ones end in empty cells."""
    lines = read_lines(file, layout)
    width = int(np.diff(lines.offsets).max())
    return Table(
        file.name,
        [*layout.names, *[""] * width][: max(width, len(layout.names))],
        lambda positions: [lines.column(i).dictionary() for i in positions],
        lambda line: f"{file.name}, line {line + 1:,}",
        layout=layout,
    )


def _has_quoted_cells(file: File, data: bytes, separator: str) -> bool:
    """Whether quotes enclose cells. If none starts a cell, they are part of names: 5" nail."""
    ends = r"\x00- " if separator == " " else rf"\x{ord(separator):02x}\n"
    if b'"' not in data or not holds(data, rf'(\A|[{ends}]) *"'.encode()):
        return False
    if line := first_mismatch(data, rf'(?: *(?:"[^"]*")+ *|[^"{ends}]*)[{ends}]'.encode()):
        raise InputError(
            f"{file.name}, line {file.lines_before + line:,}: a double quote is out of place. "
            'Quotes go round a whole name, and are written twice inside it: "5"" nail".'
        )
    return True


def _unquoted(cells: Arrow) -> Arrow:
    inside = pc.replace_substring_regex(cells, '(?s)^"(.*)"$', r"\1")
    return tidy(pc.replace_substring(inside, '""', '"'))
