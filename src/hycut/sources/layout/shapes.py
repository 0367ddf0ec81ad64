"""What a table's first rows say of its shape, and of the columns that only label them."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, pairwise

from hycut.sources.layout.sample import NUMBER, SAMPLE_COLUMNS, Row, column
from hycut.sources.layout.titles import extent

# How a cell of a one-hot table says that there is a pin, and that there is none.
YES, NO = r"1(\.0)?|t|true|y|yes|x", r"0(\.0)?|f|false|n|no|#?n/?a|nan|null|none|-|\?"
_FLAG = re.compile(f"(?i){YES}|{NO}")

# The headings under which pandas and R save the labels of the rows.
INDEX_NAMES = "", "Unnamed: 0", "__index_level_0__"

# What programs pad short rows with. The second kind may be a name, unless it repeats in a row.
_GAPS, _POSSIBLE_GAPS = ("NaN", "nan", "None", "<NA>"), ("NA", "null", "NULL")


def index_columns(names: Sequence[str], cells: Callable[[int], list[str]]) -> list[int]:
    """The columns that lack a heading among others, and whose first `cells` are all distinct."""
    unnamed = {i: cells(i) for i, name in enumerate(names) if name in INDEX_NAMES and any(names)}
    values = {i: list(filter(None, own)) for i, own in unnamed.items()}
    return [i for i, own in values.items() if len(set(own)) == len(own) > len(unnamed[i]) / 2]


def has_index(names: Sequence[str], rows: list[Row], bare: list[Row]) -> bool:
    """Whether a list's lines start with their numbers. In `bare`, a quoted name is a bare quote."""
    firsts = [row[0] for row in rows]
    if index_columns(names, lambda i: firsts * (i == 0)):
        return True
    if len(rows) < 3 or max(map(len, rows)) < 3 or not counts_up(firsts):
        return False
    is_padded = len(set(map(len, rows))) == 1 < len(set(map(extent, rows)))
    return is_padded or are_words([row[1:] for row in bare])


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2 and so on, or the same from 1."""
    first = int(cells[0] == "1") if cells else 0
    return len(cells) > 1 and list(cells) == list(map(str, range(first, first + len(cells))))


def are_flags(cells: Sequence[str]) -> bool:
    return all(map(_FLAG.fullmatch, set(cells)))


def are_counts(cells: Sequence[str]) -> bool:
    """Whether the cells are flags, or numbers of which most are 0."""
    is_sparse = 2 * (cells.count("0") + cells.count("0.0")) > len(cells)
    return are_flags(cells) or (is_sparse and all(map(NUMBER.fullmatch, set(cells))))


def row_labels(first: list[str], others: Iterable[list[str]]) -> bool:
    """Whether the `first` column of a one-hot table names its rows, to judge by some `others`."""
    cells = list(filter(None, first))
    if are_flags(cells) or 2 * len(set(cells)) <= len(cells):
        return False
    is_apart = len(cells) > 10 or counts_up(cells) or set(cells).isdisjoint(chain(*others))
    is_key = len(set(cells)) == len(cells) and all(map(str.isdecimal, cells))
    return are_words([cells]) or (is_key and is_apart)


def are_words(rows: Sequence[Row]) -> bool:
    """Whether most cells are neither numbers nor bare quotes."""
    cells = [cell for row in rows for cell in row if cell]
    return 2 * sum(cell != '"' and not NUMBER.fullmatch(cell) for cell in cells) > len(cells)


def padding(rows: Sequence[Row]) -> tuple[str, ...]:
    """The words that may fill up the short rows of a grid: none has a name after it."""
    if len(set(map(len, rows))) != 1:
        return ()
    marks = {"", *_GAPS, *_POSSIBLE_GAPS}
    rows = [row for row in rows if not marks.isdisjoint(row)]
    names = {cell for row in rows for cell, later in pairwise(row) if later not in marks}
    repeated = (gap for gap in _POSSIBLE_GAPS if any(row.count(gap) > 1 for row in rows))
    return tuple(gap for gap in (*_GAPS, *repeated) if gap not in names)


def has_floats(rows: Sequence[Row], gaps: tuple[str, ...]) -> bool:
    """Whether a padded grid has only whole numbers, some of which are written like 12.0."""
    cells = set().union(*rows) if gaps else set()
    numbers = cells.difference([""], gaps)
    if numbers == cells or not any(cell.endswith(".0") for cell in numbers):
        return False
    return all(cell.removesuffix(".0").isdecimal() for cell in numbers)


def is_one_hot(rows: list[Row]) -> bool:
    """Two columns of flags, beside a first, show that they are not just two vertices' names."""
    if len(set(map(len, rows))) != 1:
        return False
    later = [column(rows, i) for i in range(1, min(len(rows[0]), SAMPLE_COLUMNS))]
    return any(later) and sum(map(are_counts, later)) >= max(0.8 * len(later), 2)


def shape_of(rows: list[Row]) -> str:
    """Of the rows of data: "one-hot", "lists", or "columns" for memberships and categories."""
    if is_one_hot(rows[len(rows) > 3 :]):  # the first may be a header of numbers
        return "one-hot"
    if gaps := padding(rows):
        rows = [[cell * (cell not in gaps) for cell in row] for row in rows]
    is_padded = len(set(map(extent, rows))) > 1 and all(all(row[1 : extent(row)]) for row in rows)
    if len(set(map(len, rows))) > 1 or (is_padded and shares_values(rows)):
        return "lists"
    return "columns"


def shares_values(rows: list[Row]) -> bool:
    """Whether the columns seem to hold ids of one kind: most have values that occur in another."""
    values = [set(column(rows, i)) for i in range(min(max(map(len, rows)), SAMPLE_COLUMNS))]
    shared = sum(any(own & other for other in values if other is not own) for own in values)
    return 2 * shared > len(values)
