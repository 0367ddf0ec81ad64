"""The first lines of a text, and their cells."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice

from hycut.sources.files.streams import File
from hycut.sources.files.text import line_at, unpadded, with_one_byte_between

Row = list[str]

# In order of preference: a comma is the likeliest of these to be part of a cell.
SEPARATORS = "\t;,|"

NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")

# The first line of a KONECT file, with its kind of network and of weights.
KONECT = re.compile(r"% *(bip|sym|asym)\s+(\w+)")

# A sample has the first of these sizes that holds enough lines, and at most so many rows.
_SAMPLE_BYTES, SAMPLE_ROWS = tuple(2**power for power in range(16, 24)), 500

# Of a wider table, so many columns show its shape and whether it has a header.
SAMPLE_COLUMNS = 30


def name_key(name: object) -> str:
    """What a column's name is compared by: no letter case, spacing or form of accents.

    NumPy and others start a header with "#".
    """
    key = " ".join(unicodedata.normalize("NFC", str(name)).casefold().split())
    return re.sub(r"^# ?(?=\w)", "", key)


def top_of(file: File, sizes: tuple[int, ...] = _SAMPLE_BYTES) -> bytes:
    """The first lines, whole unless they are enormous."""
    data, blocks = b"", file.text_blocks()
    for size in sizes:
        if len(data := extended(data, blocks, size + 1)) <= size:
            return data
        lines = data[: max(data.rfind(b"\n", 0, size), data.rfind(b"\r", 0, size)) + 1]
        if line_at(lines.strip(), size) > 10:
            return lines
    return data[:size].decode(errors="ignore").encode()


def extended(data: bytes, blocks: Iterator[bytes], size: int) -> bytes:
    """`data` and further blocks, until there are `size` bytes or no more."""
    pieces, missing = [data], size - len(data)
    while missing > 0 and (block := next(blocks, None)) is not None:
        pieces.append(block)
        missing -= len(block)
    return b"".join(pieces)


def records(data: bytes, separator: str) -> Iterator[tuple[int, Row]]:
    """The line on which each row starts, from 0, and its cells."""
    data, separator = with_one_byte_between(data, separator)
    text = io.TextIOWrapper(io.BytesIO(unpadded(data, separator)), "utf-8", newline="")
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    line = 0
    while True:
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:  # a cell past the module's process-wide limit, which Arrow can read
            row = ["..."]
        yield line, list(map(str.strip, row))
        line = reader.line_num


def first_rows(sample: str, separator: str) -> dict[int, Row]:
    """The rows that hold anything, by the line that they start on."""
    top = islice(records(sample.encode(), separator), 100 * SAMPLE_ROWS)
    return dict(islice(((line, row) for line, row in top if any(row)), SAMPLE_ROWS))


def column(rows: Iterable[Row], position: int) -> list[str]:
    """The cells at this position that hold a value."""
    return [row[position] for row in rows if position < len(row) and row[position] not in ("", "?")]


def pattern_of(cell: str) -> str:
    """What ids such as "A-17" and "A-203" have in common."""
    return "0" if cell.isdecimal() else re.sub(r"\d+", "0", cell)
