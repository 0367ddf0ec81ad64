"""A label for some vertices, from a table whose columns may be many and in any order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from hycut.base.arrays import Array
from hycut.base.arrow import TEXT, Arrow, combined, counting, matches, texts, to_arrow, to_numpy
from hycut.base.errors import InputError, quoted
from hycut.base.ids import Ids
from hycut.base.progress import notice
from hycut.base.wording import counted, listing
from hycut.sources.files.options import Options
from hycut.sources.files.streams import opened
from hycut.sources.layout.header import Evidence
from hycut.sources.layout.sample import name_key
from hycut.sources.layout.settle import Expected
from hycut.sources.tables.cells import encode
from hycut.sources.tables.side_files import Columns, find_text, is_text, known_among, read_columns

# Headings under which hycut writes, or people keep, a partition.
CLUSTERS, CLASSES = (
    ("cluster", "block", "label", "class", "side"),
    ("class", "label", "cluster", "block", "side"),
)

_REMARKS = re.compile(r"(note|remark|comment)s?|name")

# What spreadsheets, data frames and people write for no label.
_BLANK = r"^(\?|#?[Nn]/[Aa]|NaN|nan|<NA>)$"


@dataclass(frozen=True)
class Labels:
    """The distinct `ids` in the file `name`, and the label of each in an array of strings.

    `n_lines` is given if the file has only labels, one on a line.
    """

    name: str
    ids: Ids
    labels: Array
    n_lines: int | None = None

    def aligned(self, vertices: Ids, *, allow_unknown: bool = False) -> Array:
        """The label of each of `vertices`, or None. Ids are compared as text.

        An id that is not a vertex is an error, unless `allow_unknown`.
        """
        positions = find_text(vertices, self.ids)
        if (unknown := np.flatnonzero(positions < 0)).size and not allow_unknown:
            more = f" (and {unknown.size - 1:,} more)" if unknown.size > 1 else ""
            raise InputError(f"{self.name}: unknown vertex {quoted(self.ids[unknown[0]])}{more}.")
        labels = np.full(len(vertices), None, object)
        labels[positions[positions >= 0]] = self.labels[positions >= 0]
        return labels


def read_labels(
    source: Any,
    vertices: Ids | None = None,
    headings: Sequence[str] = CLUSTERS,
    column: str | None = None,
    encoding: str | None = None,
) -> Labels:
    """A table of vertices and their labels, or a file in which line ``i`` labels vertex "i".

    The vertices are in the column "vertex", or the one that holds some of `vertices`, or the first.
    The labels are in `column`, the first of `headings` that the table has, or the only other one.
    Rows whose label is empty, or the likes of "?", are left out.
    """
    source, known = opened(source, encoding), vertices and known_among(vertices)
    header = Evidence.UNUSUAL if vertices is None else Evidence.NONE
    columns = read_columns(
        source, Options(), Expected(header=header, keyed=True, known=known or None)
    )
    cells, names = list(map(combined, columns.table.columns)), columns.table.column_names
    if not columns.table.num_rows:
        raise InputError(f"{columns.name} holds no labels.")
    if len(cells) > 1:
        ids, labels = (cells[i] for i in _roles(columns, vertices, headings, column))
        return _one_each(columns, ids, labels)
    are_ids = vertices and _holds(vertices, cells[0]) and not _holds(vertices, texts(["1"]))
    if are_ids or name_key(names[0]) == "vertex":
        raise InputError(f"{columns.name} has vertices but no {headings[0]} for them.")
    _check_no_gaps(source, columns)
    ids = counting(n_lines := len(cells[0]))
    # A partition file goes by position where the vertices are not numbered from 1.
    if headings is CLUSTERS and vertices and len(vertices) == n_lines:
        ids = vertices.to_arrow().cast(TEXT).take(to_arrow(in_line_order(vertices)))
    return replace(_one_each(columns, ids, cells[0]), n_lines=n_lines)


def in_line_order(vertices: Ids) -> Array:
    """The vertex of each line of a file of labels: the one of that number, or at that position."""
    numbered = find_text(vertices, Ids(counting(len(vertices))))
    return numbered if (numbered >= 0).all() else np.arange(len(vertices))


def _roles(
    columns: Columns, vertices: Ids | None, headings: Sequence[str], column: str | None
) -> tuple[int, int]:
    """The positions of the column of vertices and that of labels."""
    name, table, names = columns.name, columns.table, columns.table.column_names
    keys = list(map(name_key, names))
    wanted = headings if column is None else [name_key(column)]
    values = [i for word in wanted for i, key in enumerate(keys) if word in (key, str(i + 1))][:1]
    if column is not None and not values:
        raise InputError(f"{name} has no column {quoted(column)}, only {listing(names)}.")
    if column is None and values == [0] and len(keys) == 2 and keys[1] != "vertex":
        # Graph programs call a vertex's name its label.
        values = [] if vertices is None or _holds(vertices, table[0]) else values
    others = [i for i in range(len(keys)) if i not in values and table[i].null_count < len(table)]
    # A column without a name beside named ones is usually a data frame's row numbers.
    named = [i for i in others if keys[i] != str(i + 1)]
    found = [i for i in others if vertices is None or _holds(vertices, table[i])]
    # Classes that are numbers may well be among the vertices, so numbers count only if first.
    found = [i for i in found if i == (named or others)[0] or not _are_whole(table[i])]
    ids = [i for i in others if keys[i] == "vertex"] or [i for i in found if i in named] or found
    if vertices is None or len(keys) == 2:
        ids = (ids or others or [1 - values[0]])[:1]
    if len(ids) != 1:
        raise InputError(
            f"{name}: {len(ids) or 'none'} of the columns {listing(names)} hold vertices. "
            "Call the right one vertex."
        )
    rest = [i for i in range(len(keys)) if i not in ids and (i in others or len(keys) == 2)]
    plain = [i for i in rest if i in named and not _REMARKS.fullmatch(keys[i])]
    values = values or plain or rest
    if len(values) != 1:
        option = ", or name it with --column (column= in Python)" * (headings[0] == "label")
        raise InputError(
            f"{name} has the columns {listing(names)}. Which holds each vertex's {headings[0]}? "
            f"Call it {headings[0]}{option}."
        )
    if (ids[0], values[0]) != (0, 1) and keys[:3] != ["vertex", "name", headings[0]]:
        one, other = (quoted(names[i]) for i in (*ids, *values))
        notice(f"{name}: took column {one} for the vertex and {other} for its {headings[0]}.")
    return ids[0], values[0]


def _one_each(columns: Columns, ids: Arrow, labels: Arrow) -> Labels:
    if count := np.count_nonzero(to_numpy(ids.is_null())):
        notice(f"{columns.name}: skipped {counted(count, 'row')} with an empty id.")
    blank = matches(labels, _BLANK)
    # Beside "+", or beside only one other label, "-" is a class.
    if len(pc.unique(labels.drop_null())) > 2 and not matches(labels, r"^\+$").any():
        blank = blank | matches(labels, "^-$")
    if blank.any():
        shown = listing(pc.unique(labels.filter(to_arrow(blank))).to_pylist())
        notice(f"{columns.name}: took {shown} for no label.")
    rows = np.flatnonzero(to_numpy(ids.is_valid()) & to_numpy(labels.is_valid()) & ~blank)
    if not len(rows):
        raise InputError(f"{columns.name} holds no labels.")
    coded, classes = encode(ids).take(rows), encode(labels).take(rows)
    first = np.unique(coded.codes, return_index=True)[1]
    names = np.array(classes.distinct.cast(TEXT).to_pylist(), object)
    if (differs := classes.codes != classes.codes[first][coded.codes]).any():
        row = int(differs.argmax())
        earlier, later = names[classes.codes[[first[coded.codes[row]], row]]]
        raise InputError(
            f"{columns.where(int(rows[row]))}: vertex {quoted(ids[rows[row]].as_py())} has two "
            f"labels, {quoted(earlier)} and {quoted(later)}."
        )
    return Labels(columns.name, Ids(coded.distinct), names[classes.codes[first]])


def _are_whole(cells: Arrow) -> bool:
    return bool(matches(combined(cells).drop_null(), r"^-?\d+$").all())


def _check_no_gaps(source: Any, columns: Columns) -> None:
    """Where position is identity, an empty line may be a missing label or mere spacing."""
    if is_text(source):
        lines = source.text().strip().splitlines()
        if not all(map(bytes.strip, lines[-columns.table.num_rows :])):
            raise InputError(
                f"{columns.name} has one label a line, with empty lines among them. Remove those "
                "or, if some vertices have no label, give two columns: vertex and label."
            )


def _holds(vertices: Ids, cells: Arrow) -> bool:
    return bool((find_text(vertices, Ids(cells)) >= 0).any())
