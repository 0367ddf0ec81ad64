"""Raw UTF-8: searching it, cutting it into lines of cells, and joining those."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrays import Array, offsets_of
from hycut.base.arrow import (
    TEXT,
    Arrow,
    bytes_of,
    joined,
    matches,
    slices,
    text,
    to_arrow,
    to_numpy,
)
from hycut.base.errors import InputError, quoted

_NEWLINE, _SPACE, _QUOTE = b'\n "'

# A mask over so much text stays in the cache.
_MASK_BYTES = 2**18


@dataclass(frozen=True)
class Tokens:
    """Line ``i`` of the file `name` holds ``cells[offsets[i]:offsets[i + 1]]``.

    Each cell ends in a space that stands where its separator was.
    """

    name: str
    cells: Arrow
    offsets: Array

    def where(self, cell: int) -> str:
        """The file and line of a cell."""
        return f"{self.name}, line {self.offsets.searchsorted(cell, 'right'):,}"

    def numbers(self) -> Array:
        """All cells as floats, which hold any index exactly."""
        cells = pc.ascii_trim_whitespace(self.cells)
        try:
            numbers = to_numpy(cells.cast(pa.float64()))
            wrong = ~np.isfinite(numbers)
        except pa.ArrowInvalid:
            wrong = ~matches(cells, r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$")
            wrong[0] |= not wrong.any()
        self.refuse(wrong, "is not a number")
        return numbers

    def refuse(self, wrong: Array, reason: str, first: int = 0) -> None:
        """Raise an error about the first cell, counting from `first`, that is `wrong`."""
        if wrong.any():
            cell = first + int(wrong.argmax())
            value = quoted(self.cells[cell].as_py().strip())
            raise InputError(f"{self.where(cell)}: {value} {reason}.")


def unix_lines(data: bytes) -> bytes:
    """`data` with every line ending in a line feed."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data if data.endswith(b"\n") else data + b"\n"


def without_comments(data: bytes, mark: bytes, tail: bytes = rb"[^\n]*") -> tuple[bytes, int]:
    """`data` with the lines that start with a byte in `mark` blanked, and their number."""
    if not (any(map(data.__contains__, mark)) and holds(data, rb"(?m)^[ \t]*[%b]" % mark)):
        return data, 0
    end = data.find(b"\n", max(map(data.rfind, mark)))
    head, count = re.subn(rb"(?m)^[ \t]*[%b]%b$" % (mark, tail), b"", data[:end])
    return (head + data[end:] if count else data), count


def with_one_byte_between(data: bytes, separator: str) -> tuple[bytes, str]:
    """Whole lines with one byte between cells, and that byte. Spaces stand for any longer run."""
    if len(separator.encode()) == 1:
        return data, separator
    mark = separator.encode()
    if b'"' not in data and mark.strip(b" "):
        return data.replace(mark, b"\x01"), "\x01"
    pattern = rb'("[^"]*")|' + (re.escape(mark) if mark.strip(b" ") else mark + b"+")
    return re.sub(pattern, lambda found: found[1] or b"\x01", data), "\x01"


def unpadded(data: bytes, separator: str) -> bytes:
    """Parsers take a quote after a space literally, and a run of spaces for empty cells."""
    if separator != " ":
        ends = rb"\x%02x\r\n" % ord(separator)
        if b'"' not in data or not holds(data, rb'(\A|[%b]) +"' % ends):
            return data
        return re.sub(rb'(?<![^%b]) *((?:"[^"]*")+)' % ends, rb"\1", data)
    if not holds(data, rb"\t|(\A|[ \r\n]) | (\z|[\r\n])"):
        return data
    if b'"' in data:
        return re.sub(rb'("[^"]*")|(?<![^\r\n ]) +| +(?![^\r\n])', rb"\1", data)
    data = data.replace(b"\t", b" ")
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    for end in b"\n", b"\r":
        data = data.replace(b" " + end, end).replace(end + b" ", end)
    return data.strip(b" ")


def tokenize(name: str, data: bytes, separator: str = " ", quotes: bool = False) -> Tokens:
    """Cut the output of `unix_lines`. The separator " " stands for any run of white space.

    With `quotes`, nothing between double quotes is cut; the quotes stay in the cells.
    """
    spaced, found, is_quoted = np.frombuffer(data, np.uint8).copy(), [], np.False_
    for start in range(0, len(data), _MASK_BYTES):
        own = spaced[start : start + _MASK_BYTES]
        cut = own <= _SPACE if separator == " " else (own == ord(separator)) | (own == _NEWLINE)
        if quotes:
            inside = np.logical_xor.accumulate(own == _QUOTE) ^ is_quoted
            cut, is_quoted = cut & ~inside, inside[-1]
        found.append(start + np.flatnonzero(cut))
    ends = np.concatenate(found)
    breaks = np.flatnonzero(spaced[ends] == _NEWLINE)
    spaced[ends] = _SPACE
    bounds, offsets = np.append(0, ends + 1), np.append(0, breaks + 1)
    if separator == " " and not (filled := np.diff(bounds) > 1).all():
        # An empty cell becomes padding at the end of the one before it.
        bounds, offsets = bounds[np.append(filled, True)], offsets_of(filled)[offsets]
    return Tokens(name, slices(spaced, bounds), offsets)


def lines_of(cells: Arrow, offsets: Array, separator: str, prefix: Arrow | str = "") -> memoryview:
    """The text with the cells ``offsets[i]`` to ``offsets[i + 1]`` on line ``i``."""
    lists = pa.LargeListArray.from_arrays(to_arrow(offsets - offsets[0]), cells.cast(TEXT))
    return bytes_of(joined(prefix, pc.binary_join(lists, text(separator)), "\n"))


def line_at(data: bytes, position: int) -> int:
    """The number of the line that holds the byte at `position`, whatever the line ends."""
    feeds, returns, both = (data.count(end, 0, position) for end in (b"\n", b"\r", b"\r\n"))
    return 1 + feeds + returns - both


def holds(data: bytes, pattern: bytes, start: int = 0) -> bool:
    """Whether `data` matches, by Arrow's regular expressions, which are fast and linear."""
    whole = slices(data, np.array([start, len(data)])).view(pa.large_binary())
    return bool(pc.match_substring_regex(whole, pattern.decode())[0].as_py())


def first_mismatch(data: bytes, piece: bytes, start: int = 0) -> int | None:
    """The line on which `data` stops being a run of matches of `piece`, if it does."""
    if holds(data, rb"\A(?:%b)*\z" % piece, start):
        return None
    good = re.compile(rb"(?:%b)*+" % piece).match(data, start)
    return line_at(data, good.end() if good else start)
