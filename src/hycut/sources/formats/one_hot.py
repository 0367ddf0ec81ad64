"""One-hot tables: a column for each vertex or edge, whose cells say which rows it goes with."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrays import Array
from hycut.base.arrow import TEXT, counting, texts, to_arrow
from hycut.base.errors import InputError, LimitError, quoted
from hycut.base.hypergraph import Hypergraph
from hycut.base.progress import notice
from hycut.base.wording import counted, listing
from hycut.sources.files.limits import MAX_CELLS, MAX_COLUMNS
from hycut.sources.files.options import AmbiguousError, Options
from hycut.sources.files.text import lines_of
from hycut.sources.formats.batches import BATCH_PINS
from hycut.sources.formats.matrices import VALUES, entry_weights, vertices_are_rows
from hycut.sources.layout.settle import Expected
from hycut.sources.layout.shapes import NO, YES, row_labels
from hycut.sources.tables.cells import Coded, encode, end_to_end
from hycut.sources.tables.frames import FRAME, row_ids, row_names
from hycut.sources.tables.numbers import is_number
from hycut.sources.tables.opening import open_table
from hycut.sources.tables.totals import as_grid, total_rows
from hycut.sources.tables.writing import quote_where


def read_baskets(source: Any, options: Options) -> Hypergraph:
    """By default the columns are the vertices, and the rows need no names."""
    return read(source, replace(options, vertex=options.vertex or "columns"), named_rows=False)


def read(source: Any, options: Options, named_rows: bool = True) -> Hypergraph:
    """A cell that is neither empty nor 0 is a pin. In D4M's tables the first column names rows."""
    if options.header is False:
        raise InputError("This format needs a header, which names its columns.")
    ignored = [column for column in options.ignore if column != VALUES]
    table = open_table(source, replace(options, header=True), Expected([options.id, *ignored]))
    described = f"{table.name} has named rows, and the columns {listing(table.names[1:], 5)}"
    by_row = vertices_are_rows(options, described)
    index = row_names(source)
    left_out = {*map(table.find, ignored), *table.indexes}
    loaded = table.filled_columns([i for i in range(len(table.names)) if i not in left_out])
    if not loaded:
        raise InputError(f"{table.name} has no column left.")
    first, n_rows, rows, ids = min(loaded), len(loaded[min(loaded)]), None, None
    key = None if options.id is None else table.find(options.id)
    if key is None and index is None:
        others = (table.head(i) for i in list(loaded)[1:4])
        if table.indexes or named_rows or row_labels(table.head(first), others):
            key = [*table.indexes, first][0]
    if key is not None:
        rows = encode(loaded.pop(key) if key in loaded else table.load([key])[0])
    elif table.name == FRAME:
        rows, ids = encode(counting(n_rows) if index is None else index), row_ids(source, n_rows)
    used, cells = list(loaded), encode(end_to_end(loaded.values()))
    if rows is None:  # a blank row is no row
        has_cell = (cells.codes.reshape(len(used), -1) >= 0).any(axis=0)
        rows = Coded(np.where(has_cell, has_cell.cumsum() - 1, -1), counting(int(has_cell.sum())))
    columns = encode(texts([table.names[i] for i in used]))
    _check_distinct(table.name, rows, "row", "first column")
    _check_distinct(table.name, columns, "column", "first row")
    words = cells.distinct.cast(TEXT)
    for pattern, number in (YES, "1"), (f"{NO}|0+[.,]0*", "0"):
        words = pc.replace_substring_regex(words, f"(?i)^({pattern})$", number)
    cells = cells.mapped(words).without(["0"])
    column, row = np.divmod(filled := np.flatnonzero(cells.codes >= 0), max(n_rows, 1))
    values = Coded(cells.codes[filled], cells.distinct)

    def where(cell: int) -> str:
        return f"{table.where(int(row[cell]))}, column {quoted(table.label(used[column[cell]]))}"

    def grid() -> Array:
        return np.nan_to_num(as_grid(cells, table.where, options.decimal), posinf=np.inf).reshape(
            len(used), -1
        )

    if count := len(np.unique(row[rows.codes[row] < 0])):
        notice(f"{table.name}: skipped {counted(count, 'row')} with an empty id.")
    rows = rows.blanked(total_rows([rows], rows.codes >= 0, grid, table.where))
    summed = total_rows([columns], columns.codes >= 0, lambda: grid().T, lambda _: table.name)
    weights = np.ones(len(row))
    if VALUES not in options.ignore:
        if not (numeric := is_number(values.distinct)).all():
            cell = int((~numeric[values.codes]).argmax())
            word = values.distinct[values.codes[cell]].as_py()
            raise AmbiguousError(
                f"{where(cell)}: {quoted(word)} is not a number.",
                {
                    "To leave the column out": {"ignore": [table.label(used[column[cell]])]},
                    "To take any entry for a pin": {"ignore": [VALUES]},
                },
            )
        weights = entry_weights(values, where, options)
    if (unnamed := columns.codes[column] < 0).any():
        raise InputError(f"{where(int(unnamed.argmax()))}: this column has no name in the header.")
    columns = columns.blanked(summed)
    keep = (weights != 0) & (rows.codes[row] >= 0) & (columns.codes[column] >= 0)
    row_names_kept = rows.distinct if ids is None else ids.take(rows.codes >= 0)
    sides = (rows.codes[row[keep]], row_names_kept), (columns.codes[column[keep]], columns.distinct)
    (pins, vertices), (owners, edges) = sides if by_row else sides[::-1]
    pin_weights = None if (weights[keep] == 1).all() else weights[keep]
    return Hypergraph.from_pairs(pins, owners, vertices, edges, pin_weights=pin_weights)


def _check_distinct(name: str, keys: Coded, what: str, place: str) -> None:
    """Names that repeat are most likely entries of a matrix that lacks its names."""
    counts = np.bincount(keys.codes[keys.codes >= 0])
    if counts.max(initial=0) > 1:
        raise InputError(
            f"{name} has {counts.max():,} {what}s named "
            f"{quoted(keys.distinct[int(counts.argmax())].as_py())}. The {place} must give each "
            f"{what} a name of its own, and the header needs a cell above every column."
        )


def write(hypergraph: Hypergraph, stream: Any) -> None:
    """Write a row for each vertex and a column for each edge, separated by commas."""
    width = hypergraph.n_edges + 1
    if width > MAX_COLUMNS or width * hypergraph.n_vertices > MAX_CELLS:
        raise LimitError(
            f"A D4M table of {hypergraph.n_vertices:,} x {hypergraph.n_edges:,} is past the "
            f"limit of {MAX_CELLS:,} cells in {MAX_COLUMNS:,} columns. "
            "Write the format 'd4m-triples'."
        )
    vertices, edges = (
        quote_where(ids.to_arrow().cast(TEXT), '[,;|\t"\r\n]')
        for ids in (hypergraph.vertex_ids, hypergraph.edge_ids)
    )
    stream.write(lines_of(pa.concat_arrays([texts(["vertex"]), edges]), np.array([0, width]), ","))
    step = BATCH_PINS // width + 1
    for first in range(0, hypergraph.n_vertices, step):
        part = hypergraph.by_vertex.take(np.arange(first, min(first + step, hypergraph.n_vertices)))
        values = to_arrow(np.ones(len(part.indices)) if part.values is None else part.values)
        pool = pa.concat_arrays([texts([""]), vertices[first : first + step], values.cast(TEXT)])
        grid = np.zeros((part.n_rows, width), np.int64)
        grid[:, 0] = 1 + np.arange(part.n_rows)
        grid[part.row_of_entry(), part.indices + 1] = 1 + part.n_rows + np.arange(len(values))
        cells = pool.take(to_arrow(grid.ravel()))
        stream.write(lines_of(cells, np.arange(part.n_rows + 1) * width, ","))
