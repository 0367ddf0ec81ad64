"""Weka's ARFF, dense or sparse."""

import re

import numpy as np
import pyarrow.compute as pc

from hycut.base.arrow import matches, text, texts, to_arrow, to_numpy
from hycut.base.errors import InputError, LimitError
from hycut.sources.files.limits import MAX_CELLS
from hycut.sources.files.streams import File
from hycut.sources.files.text import unix_lines
from hycut.sources.tables.cells import Coded, hashed, tidy
from hycut.sources.tables.table import Table

_WORD = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|[^\s,{}%]+"""

# The name, and the first of any nominal values.
_ATTRIBUTE = re.compile(rf"(?im)^\s*@attribute\s+({_WORD})\s*(?:\{{\s*({_WORD}))?")

# A comment gives an empty token.
_TOKEN = re.compile(rf"%.*|({_WORD}|[{{\n])")


def open_file(file: File) -> Table:
    """A cell that a sparse row leaves out is 0, or the attribute's first nominal value."""
    head, *body = re.split(r"(?im)^[ \t]*@data\b", unix_lines(file.text()).decode(), maxsplit=1)
    if not body or not (attributes := _ATTRIBUTE.findall(head)):
        raise InputError(f"{file.name} needs @attribute lines and then @data, as ARFF has.")
    width, words = len(attributes), [name for name, _ in attributes]
    words += [first or "0" for _, first in attributes] + list(filter(None, _TOKEN.findall(body[0])))
    raw = hashed(texts(words))
    ends, opens = (
        matches(raw.distinct, f"^{mark}$")[raw.codes][2 * width :] for mark in (r"\n", "[{]")
    )
    inside = pc.replace_substring_regex(raw.distinct, r"""^['"](.*)['"]$""", r"\1")
    coded = raw.mapped(tidy(pc.replace_substring_regex(inside, r"""\\(['"\\%])""", r"\1")))
    names, defaults, codes = np.split(coded.codes, [width, 2 * width])

    line_of = ends.cumsum()
    lines = np.unique(line_of[~ends])
    is_sparse = np.isin(lines, line_of[opens])
    rows, codes = lines.searchsorted(line_of[~ends & ~opens]), codes[~ends & ~opens]

    def where(row: int) -> str:
        return f"{file.name}, line {head.count(chr(10)) + lines[row] + 1:,}"

    if len(lines) * width > MAX_CELLS:
        raise LimitError(f"{file.name} has over {MAX_CELLS:,} cells. Save it as a .npz matrix.")
    counts = np.bincount(rows, minlength=len(lines))
    if (wrong := np.where(is_sparse, counts % 2, counts != width)).any():
        raise InputError(
            f"{where(int(wrong.argmax()))}: expected {width} values, or {{position value}} pairs."
        )
    positions, paired = np.arange(len(rows)) - (counts.cumsum() - counts)[rows], is_sparse[rows]
    keys = np.flatnonzero(paired & (positions % 2 == 0))
    is_whole = to_arrow(matches(coded.distinct, r"^\d{1,9}$"))
    numbers = to_numpy(pc.if_else(is_whole, coded.distinct, text("-1")).cast("int64"))
    positions[keys + 1], positions[keys] = np.append(numbers, -1)[codes[keys]], width
    if (wrong := (positions[keys + 1] < 0) | (positions[keys + 1] >= width)).any():
        raise InputError(f"{where(rows[keys[wrong][0]])}: a position is not from 0 to {width - 1}.")
    grid = np.append(defaults, -1).astype(np.int32)[:, None].repeat(len(lines), axis=1)
    grid[positions, rows] = codes
    headings = Coded(names, coded.distinct).cells().to_pylist()
    return Table(
        file.name,
        [name or "" for name in headings],
        lambda at: [Coded(grid[i], coded.distinct).take(slice(None)).dictionary() for i in at],
        where,
    )
