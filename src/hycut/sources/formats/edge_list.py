"""Edge lists: each line holds the vertices of one edge."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from hycut.base.arrays import Array, offsets_of
from hycut.base.arrow import TEXT, counting, matches, to_arrow
from hycut.base.attributes import Attributes, Origin
from hycut.base.errors import InputError
from hycut.base.hypergraph import Hypergraph
from hycut.base.ids import Ids
from hycut.base.progress import notice
from hycut.base.wording import counted
from hycut.sources.files.options import Options
from hycut.sources.files.streams import File, Parts
from hycut.sources.files.text import lines_of
from hycut.sources.formats.batches import edge_spans
from hycut.sources.layout.settle import Expected, Layout, settle_list
from hycut.sources.tables.cells import Coded, encode_all, stacked
from hycut.sources.tables.frames import FRAME, distinct_row_ids
from hycut.sources.tables.lists import holds_lists
from hycut.sources.tables.opening import as_delimited, open_table
from hycut.sources.tables.ragged import Lines, read_lines
from hycut.sources.tables.repeats import distinct_ids
from hycut.sources.tables.table import Table, by_row
from hycut.sources.tables.writing import quote_where


def read(source: Any, options: Options) -> Hypergraph:
    """Edges are numbered from "1", unless a column or a frame names them."""
    files = source.files if isinstance(source, Parts) else [source]
    if all(isinstance(file, File) and file.container in ("text", "xlsx") for file in files):
        files = [as_delimited(file, options, Expected()) for file in files]
        layouts = [settle_list(files[0], options)]
        for file in files[1:]:
            file.separator = layouts[0].separator
            layouts.append(settle_list(file, options))
        parts = list(map(read_lines, files, layouts))
        announce_comments(source.name, sum(part.n_comments for part in parts))
        return from_lines(source.name, list(zip(parts, layouts, strict=True)), options)
    table = open_table(source, options)
    if not (loaded := table.load(range(len(table.names)))):
        raise InputError(f"{table.name} has no columns.")
    if any(map(holds_lists, loaded)):
        raise InputError(f"{table.name} has a column of lists. Name it as the column of vertices.")
    width, n_rows = len(loaded), len(loaded[0])
    cells = stacked(encode_all(loaded))
    by_rows = cells.take(np.arange(width * n_rows).reshape(width, -1).T.ravel())
    ids = None
    if table.name == FRAME:
        ids = distinct_row_ids(table, source, n_rows)
    elif table.indexes and options.id is None:
        options = replace(options, id=table.label(table.indexes[0]))
    options = replace(options, ignore=(*options.ignore, *map(table.label, table.indexes)))
    part = Lines(np.arange(n_rows + 1) * width, by_rows), Layout("", 0, tuple(table.names), ())
    return from_lines(table.name, [part], options, ids)


def announce_comments(name: str, count: int) -> None:
    if count:
        notice(f"{name}: skipped {counted(count, 'comment line')}.")


def from_lines(
    name: str, parts: list[tuple[Lines, Layout]], options: Options, ids: Ids | None = None
) -> Hypergraph:
    """`ids` has one for every line of a single part. A line without vertices is no edge."""
    starts, cells, used = zip(*(members(name, *part, options) for part in parts), strict=True)
    offsets = offsets_of(np.concatenate(list(map(np.diff, starts))))
    vertices = stacked(cells) if cells[1:] else cells[0]
    if options.id is not None:
        keys = [
            lines.column(_headings(name, layout).find(options.id)).take(own)
            for (lines, layout), own in zip(parts, used, strict=True)
        ]
        ids = distinct_ids(_headings(name, parts[0][1]), stacked(keys))
    else:
        ids = Ids(counting(len(offsets) - 1)) if ids is None else ids.take(used[0])
    vertices = vertices.ascending_if_whole()
    attributes = Attributes(origin=Origin(edges_are_rows=options.id is None))
    return Hypergraph.from_arrays(
        offsets, vertices.codes, vertices.distinct, ids, attributes=attributes, copy=False
    )


def members(
    name: str, lines: Lines, layout: Layout, options: Options
) -> tuple[Array, Coded, Array]:
    """Where each edge starts among the vertices, those vertices, and each edge's line."""
    offsets, cells = lines.offsets, lines.cells
    if layout.has_index and not any(layout.names):
        firsts = lines.column(0)
        if (odd := np.append(~matches(firsts.distinct, r"^\d+$"), False)[firsts.codes]).any():
            raise InputError(
                f"{name}, line {odd.argmax() + 1:,} lacks the number that the others start with."
            )
    named = [column for column in (options.id, *options.ignore) if column is not None]
    if left_out := [*map(_headings(name, layout).find, named), *[0] * layout.has_index]:
        positions = np.arange(offsets[-1]) - offsets[:-1].repeat(np.diff(offsets))
        cells = cells.blanked(np.isin(positions, left_out))
    if not (filled := cells.codes >= 0).all():
        cells, offsets = Coded(cells.codes[filled], cells.distinct), offsets_of(filled)[offsets]
    used = np.flatnonzero(np.diff(offsets))
    return np.append(offsets[used], offsets[-1]), cells, used


def _headings(name: str, layout: Layout) -> Table:
    blanks = [""] * (max(map(len, layout.rows), default=0) - len(layout.names))
    return Table(name, [*layout.names, *blanks], lambda _: [], by_row(name))


def has_numbers(hypergraph: Hypergraph) -> bool:
    """Whether any vertex's id is a whole number."""
    names = hypergraph.vertex_ids.to_arrow()
    return pa.types.is_integer(names.type) or bool(matches(names, r"^\d+$").any())


def write(
    hypergraph: Hypergraph, stream: Any, among_numbers: bool = False, is_top: bool = True
) -> None:
    """Write names separated by commas, quoted if they could be read in any other way.

    For a piece of a list, say whether the whole `has_numbers`, and whether this is its top.
    """
    names = hypergraph.vertex_ids.to_arrow()
    if not pa.types.is_integer(names.type):
        names = names.cast(TEXT)
        # Among numbers, a bare word on the first line would pass for a title.
        words = r"|\D" if among_numbers or has_numbers(hypergraph) else r"|^-?\d*\.\d"
        names = quote_where(
            names,
            '[\x00- ,;|"\ufeff]|^[#%]|^[[({]|[])}]$|^(?i:sep=|nan$|none$|<?na>?$|null$)' + words,
        )
    for first, last in edge_spans(hypergraph):
        offsets = hypergraph.offsets[first : last + 1]
        cells = names.take(to_arrow(hypergraph.pins[offsets[0] : offsets[-1]]))
        lines: Any = lines_of(cells, offsets[np.append(True, np.diff(offsets) > 0)], ",")
        if first == 0 and is_top and not _reads_plainly(bytes(lines)):
            lines = re.sub(rb'\A[^,\n"]+', rb'"\g<0>"', bytes(lines))
        stream.write(lines)


def _reads_plainly(data: bytes) -> bool:
    """Whether the first line would be taken for an edge. With a quoted name, it is."""
    try:
        return not settle_list(File("", data=data), Options()).start
    except InputError:
        return False
