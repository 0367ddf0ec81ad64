"""A table of ballots: each row lists candidates in order, or gives each candidate a rank."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrays import Array
from hycut.base.arrow import TEXT, Arrow
from hycut.base.errors import InputError, quoted
from hycut.base.ids import Ids
from hycut.base.progress import notice
from hycut.base.wording import listing
from hycut.sources.builders.rankings.ballots import Ballots, gathered
from hycut.sources.files.options import AmbiguousError, Column, Options
from hycut.sources.layout.header import Evidence
from hycut.sources.layout.sample import name_key
from hycut.sources.layout.settle import Expected
from hycut.sources.tables.cells import Coded, encode_all, stacked
from hycut.sources.tables.numbers import is_number, to_floats
from hycut.sources.tables.opening import open_table
from hycut.sources.tables.table import Table

_COUNTS = "count", "counts", "votes", "voters", "frequency"
_PLACES = re.compile(r"rank|choice|pref|place|position|\b(first|1st)\b")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_WORDS = {word: number for number, word in enumerate(_ORDINALS.split(), 1)}
_NUMBERED_PLACE = re.compile(r"(?i)(?:rank|choice|pref|preference|place|position)[ _.#-]*(\d{1,4})")
_ORDINAL_PLACE = re.compile(
    rf"(?i)(?<![a-z\d])(?:(\d{{1,4}})(?:st|nd|rd|th)|({'|'.join(_WORDS)}))(?![a-z])"
)
_PADDING = "-1"
_ORDINAL = r"(?i)^(\d+)(?:st|nd|rd|th)(?: (?:choice|place|preference))?$"

# From this many ballots on, a column that never changes is hardly a place in the ranking.
_MANY_BALLOTS = 20


def read_table(source: Any, cells: str | None, count: Column | None, options: Options) -> Ballots:
    """The ballots in a `File` or a data frame."""
    expected = Expected([count, *options.ignore], Evidence.NONE, 3, ragged=True, alike=True)
    table = open_table(source, options, expected)
    columns = dict(enumerate(encode_all(table.load(range(len(table.names))))))
    filled = np.logical_or.reduce([column.codes >= 0 for column in columns.values()])
    if not filled.any():
        raise InputError(f"{table.name} holds no ballots.")
    for ignored in options.ignore:
        columns.pop(table.find(ignored), None)

    counts = filled.astype(float)
    counting = [place for place in columns if name_key(table.names[place]) in _COUNTS]
    for place in counting[:1] if count is None else [table.find(count)]:
        if place not in columns:
            raise InputError(f"Column {quoted(count)} cannot both hold the counts and be ignored.")
        counts = np.where(filled, to_floats(columns.pop(place).cells(), table.where), 0)
    columns = {
        place: column
        for place, column in columns.items()
        if len(column.distinct) or table.names[place]
    }
    if not columns:
        raise InputError(f"{table.name} has no column left for the rankings.")
    read = _by_rank if (cells or _guess_cells(table, columns)) == "ranks" else _in_order
    return read(table, columns, counts)


def _guess_cells(table: Table, columns: dict[int, Coded]) -> str:
    names = [table.names[place] for place in columns]
    values = pa.concat_arrays([column.distinct.cast(TEXT) for column in columns.values()])
    keys = list(map(name_key, names))
    if not any(names) or is_number(_plain_ranks(values)).mean() < 0.5:
        return "candidates"
    # "Rank 1" is a place, but "Rank of pear" is a candidate.
    alike = len({re.sub(r"\d+(st|nd|rd|th)?", "", key) for key in keys}) == 1
    if (alike and _PLACES.search(keys[0])) or re.match(r"first\b|1st\b", keys[0]):
        return "candidates"
    if not alike:
        return "ranks"
    raise AmbiguousError(
        f"{table.name} has numbers under {listing(names, 4)}. What do they stand for?",
        {
            "If a row lists candidates from first choice to last": {"cells": "candidates"},
            "If each column is a candidate, and holds its rank": {"cells": "ranks"},
        },
    )


def _plain_ranks(values: Arrow) -> Arrow:
    """Forms write the rank 1 as "1st" or "1st choice"."""
    return pc.replace_substring_regex(values.cast(TEXT), _ORDINAL, r"\1")


def _by_heading(table: Table, places: Iterable[int]) -> list[int]:
    """The columns in the order of the places that their headings name, or else as they stand.

    Sorted as text, "choice 10" comes before "choice 2".
    """
    places, numbers = list(places), {}
    for place in places:
        name = table.names[place]
        if found := _NUMBERED_PLACE.search(name) or _ORDINAL_PLACE.search(name):
            word = (found[1] or found[2]).lower()
            numbers[_WORDS.get(word) or int(word)] = place
    ordered = [numbers[own] for own in sorted(numbers)] if len(numbers) == len(places) else places
    if ordered != places:
        notice(f"{table.name}: put the choices in the order that their headings give.")
    return ordered


def _in_order(table: Table, columns: dict[int, Coded], counts: Array) -> Ballots:
    used = [columns[place] for place in _by_heading(table, columns) if len(columns[place].distinct)]
    marked = stacked([column.without([_PADDING]) for column in used]).ascending_if_whole()
    names, grid = Ids(marked.distinct), marked.codes.reshape(len(used), -1).T
    ballots, ranks = np.nonzero(grid >= 0)
    last = table.label(max(place for place, column in columns.items() if len(column.distinct)))
    hint = f" If a column holds counts, name it, as in count={last!r} (--count)."
    marks = ballots, grid[ballots, ranks], ranks
    found = gathered(names, marks, counts, table.where, hint)
    enough = max(int(np.count_nonzero(counts)), _MANY_BALLOTS)
    for place, column in columns.items():
        always = np.count_nonzero(column.codes == 0) >= enough
        if always and len(column.distinct) == 1 and str(column.distinct[0].as_py()) != _PADDING:
            raise InputError(
                f"{table.name}: column {quoted(table.label(place))} is the same on every ballot, "
                "so it tells nothing. Leave it out with ignore= (--ignore)."
            )
    return found


def _by_rank(table: Table, columns: dict[int, Coded], counts: Array) -> Ballots:
    names = list(map(table.label, columns))
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"{table.name} has two columns for the candidate {quoted(twice)}.")
    ranks = (column.mapped(_plain_ranks(column.distinct)) for column in columns.values())
    grid = np.column_stack([to_floats(column.cells(), table.where) for column in ranks])
    grid[grid == -1] = np.nan
    if (bad := (grid < 0) | (grid > len(names))).any():
        row, place = np.argwhere(bad)[0]
        raise InputError(
            f"{table.where(int(row))}: {quoted(names[place])} has the rank {grid[row, place]:g}, "
            f"but there are {len(names)} candidates. If that column is no candidate, ignore it."
        )
    if (grid == 0).any() and ((grid == len(names)).any() or ((grid == 0).sum(axis=1) > 1).any()):
        raise InputError(
            f"{table.name} has the rank 0, which may mean first or unranked. Count ranks from 1, "
            "and leave the cell of an unranked candidate empty."
        )
    order = np.argsort(grid, axis=1, kind="stable")
    grid = np.take_along_axis(grid, order, axis=1)
    ballots, places = np.nonzero(~np.isnan(grid))
    marks = ballots, order[ballots, places], grid[ballots, places]
    return gathered(Ids(names), marks, counts, table.where)
