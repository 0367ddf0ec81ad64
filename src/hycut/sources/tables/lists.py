"""Cells that list several ids, as a column of lists or as texts such as "a; b; c"."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrays import Array
from hycut.base.arrow import TEXT, Arrow, combined, matches, to_arrow, to_numpy
from hycut.sources.files.limits import check_expansion
from hycut.sources.tables.cells import Coded, encode
from hycut.sources.tables.table import Table

_SEPARATORS = ";,|"
_SAMPLE = 1000


def holds_lists(column: Arrow) -> bool:
    """Whether the column's own type is a list."""
    return isinstance(column.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def exploded(column: Arrow, split: str | None, table: Table) -> tuple[Arrow, Array]:
    """The items of one of the table's columns of lists or delimited texts, and the row of each."""
    if pa.types.is_dictionary(column.type):
        column = _split_distinct(encode(column), split or "", table)
    elif not holds_lists(column):
        column = _split(column.cast(TEXT), split or "")
    column = combined(column)
    sizes = to_numpy(pc.list_value_length(column))
    return column.flatten(), np.repeat(np.arange(len(column)), sizes)


def _split_distinct(cells: Coded, split: str, table: Table) -> Arrow:
    """A text that is stored once is cut once, and only the codes of its items are repeated."""
    lists = _split(cells.distinct.cast(TEXT), split)
    if table.file_size is not None:
        sizes = np.append(to_numpy(pc.list_value_length(lists)), 0)
        check_expansion(table.name, table.file_size, 4 * int(sizes.take(cells.codes).sum()))
    offsets = to_arrow(to_numpy(lists.offsets).astype(np.int64))
    coded = pa.LargeListArray.from_arrays(offsets, encode(lists.flatten()).dictionary())
    return Coded(cells.codes, coded).cells()


def _split(cells: Arrow, split: str) -> Arrow:
    """pandas saves a list as "['a', 'b']" and an array as "['a' 'b']". Both hold just a and b."""
    for quote in ("[\"']", ""):
        listed = rf"(?s)^\s*(\[({quote}.*{quote})?\])?\s*$"
        if all(_all_match(some, listed) for some in (cells[:100], cells)):
            inside = pc.replace_substring_regex(cells, rf"^\s*\[{quote}|{quote}\]\s*$|^\s*\[\]", "")
            between = rf"( *\Q{split}\E *|\s+)" if quote else rf" *\Q{split}\E *"
            return pc.split_pattern_regex(inside, quote + between + quote)
    return pc.split_pattern(cells, split)


def _all_match(cells: Arrow, pattern: str) -> bool:
    return np.count_nonzero(matches(cells, pattern)) == len(cells) - cells.null_count


def hidden_list(ids: Arrow, rows_are_unique: bool, any_will_do: bool) -> tuple[str, str] | None:
    """The separator and an example, if the distinct `ids` look like lists of ids.

    Lists vary in length, and an item comes first in one and later in another. The parts of a name
    such as "Paris, France" keep their places. If the other column's `rows_are_unique`, as in a
    table of lists, one sign is enough, or with `any_will_do` the separator alone.
    """
    sample = ids[:_SAMPLE].to_pylist() if ids.type == TEXT else []
    if array := next((cell for cell in sample if re.fullmatch(r"(?s)\['.*'\s+'.*'\]", cell)), None):
        return ",", array
    for separator in _SEPARATORS:
        holding = [cell for cell in sample if separator in cell]
        if len(sample) < 2 or 4 * len(holding) <= len(sample):
            continue
        lists = [[item.strip("[]'\" ") for item in cell.split(separator)] for cell in sample]
        firsts = {items[0] for items in lists}
        moved = [item in firsts for items in lists for item in items[1:]]
        varied = len(set(map(len, lists))) > 1
        if rows_are_unique:
            found = any_will_do or varied or any(moved)
        else:
            found = varied and 2 * sum(moved) > len(moved)
        if found:
            return separator, holding[0]
    return None
