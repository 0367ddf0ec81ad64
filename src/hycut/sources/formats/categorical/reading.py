"""Reading a table whose rows are the vertices."""

import contextlib
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrays import Array
from hycut.base.arrow import (
    TEXT,
    counting,
)
from hycut.base.attributes import Attributes, Observations, Origin
from hycut.base.errors import InputError, quoted
from hycut.base.hypergraph import Hypergraph, check_hypergraph
from hycut.base.id_sets import positions_in
from hycut.base.ids import Ids
from hycut.base.progress import notice
from hycut.base.wording import counted, listing
from hycut.sources.files.options import Options
from hycut.sources.formats.categorical.categories import (
    BINS,
    Categories,
    by_name,
)
from hycut.sources.layout.settle import Expected
from hycut.sources.tables.asides import aside_positions, commonest_names, variables
from hycut.sources.tables.cells import Coded, Where, encode, encode_all
from hycut.sources.tables.frames import FRAME, row_ids, row_names
from hycut.sources.tables.opening import open_table
from hycut.sources.tables.repeats import distinct_ids
from hycut.sources.tables.table import Table
from hycut.sources.tables.totals import as_grid, total_rows


def read(source: Any, options: Options) -> Hypergraph:
    """A column or a frame's index names the rows. Otherwise those of a file count from "1"."""
    wanted = [options.id, options.name, *options.ignore, *options.profile]
    table = open_table(source, options, Expected(wanted))
    asides = aside_positions(table, options)
    cells, ids, aside_cells = _features_and_ids(source, table, options, asides)
    keep = np.logical_or.reduce([column.codes >= 0 for column in cells.values()])
    if ids is not None:
        if count := np.count_nonzero(keep & (ids.codes < 0)):
            notice(f"{table.name}: skipped {counted(count, 'row')} with an empty id.")
        keep = ids.codes >= 0
    # A frame's rows are known by their position, so none is dropped for being empty.
    keep |= ids is None and table.name == FRAME
    rows = np.flatnonzero(keep)
    columns = [column if keep.all() else column.take(rows) for column in cells.values()]

    def where(row: int) -> str:
        return table.where(int(rows[row]))

    by_index = options.id is None and (ids is None or row_names(source) is not None)
    own_ids = row_ids(source, len(keep)) if by_index and table.name == FRAME else None
    if own_ids is not None:
        vertices = own_ids if keep.all() else own_ids.take(rows)
    else:
        vertices = Ids(counting(len(rows))) if ids is None else distinct_ids(table, ids.take(rows))

    named = by_name(list(map(table.label, cells)), columns)
    if options.like is None:
        categories = _learnt(table, named, options, where)
    else:
        categories = _like(options.like, table, named, options)
    heading = "" if options.id is None else table.names[table.find(options.id)]
    asides_cells = {i: cells.take(rows) for i, cells in zip(asides, aside_cells, strict=True)}
    subjects, names = (vertices, np.arange(len(rows))), {}
    if options.name is not None:
        names["vertices"] = commonest_names(*subjects, asides_cells[table.find(options.name)])[0]
    found = variables(table, options, asides_cells, where)
    origin = Origin(
        heading, categorical=True, profile=Observations(*subjects, found) if found else None
    )
    attributes = Attributes(names.get("vertices", {}), origin=origin)
    return categories.hypergraph(categories.apply(named, where), vertices, attributes)


def _learnt(table: Table, columns: dict[str, Coded], options: Options, where: Where) -> Categories:
    categories = Categories.learn(
        columns,
        bins=BINS if options.bins is None else options.bins,
        missing=options.missing_marks,
        decimal=options.decimal,
        where=where,
    )
    features = categories.features
    if sparse := [feature.name for feature in features if feature.is_sparse]:
        notice(
            f"{table.name}: {listing(sparse, 4)} are mostly zero, so a zero there joins nothing."
        )
    if binned := [one.name for one in features if one.cuts is not None and not one.is_sparse]:
        notice(f"{table.name}: cut the numbers in {listing(binned, 8)} into ranges.")
    for feature in features:
        if len(pc.unique(pc.utf8_lower(feature.values))) < len(feature.values):
            notice(f"{table.name}: {quoted(feature.name)} has values that differ only in case.")
    return categories


def _like(earlier: Any, table: Table, columns: dict[str, Coded], options: Options) -> Categories:
    check_hypergraph(earlier)
    categories = Categories.of_edges(earlier.edge_ids.to_arrow().cast(TEXT), columns, options)
    if (lacking := positions_in(Ids(categories.edge_ids), earlier.edge_ids) < 0).any():
        raise InputError(
            f"{table.name} has no column for {quoted(earlier.edge_ids[int(lacking.argmax())])}. "
            "It needs the columns of the earlier table, spelt alike; their cells may be empty."
        )
    for feature in categories.features:
        if len(unseen := feature.unseen(columns[feature.name].without(categories.missing))):
            values = listing(unseen[:4].to_pylist(), 3)
            notice(f"{table.name}: {quoted(feature.name)} has new values, such as {values}.")
    return categories


def _features_and_ids(
    source: Any, table: Table, options: Options, asides: list[int]
) -> tuple[dict[int, Coded], Coded | None, list[Coded]]:
    """The columns that make edges, by position; the one that names the rows; and the `asides`."""
    id_column = None if options.id is None else table.find(options.id)
    ignored = {*map(table.find, options.ignore), *asides} - {id_column}
    used = [i for i in range(len(table.names)) if i not in ignored]
    # A total may be named in the first column, even if that is left out.
    loaded = dict(zip([0, *used, *asides], table.load([0, *used, *asides]), strict=True))
    first = loaded[0] if 0 in ignored else None
    cells = dict(zip(used, encode_all(loaded[i] for i in used), strict=True))
    aside_cells = encode_all(loaded[i] for i in asides)
    ids = None if id_column is None else cells.pop(id_column)
    if ids is None and (index := row_names(source)) is not None:
        ids = encode(index)
    # Cut into ranges, a saved index would join rows for being near each other in the file.
    for i in filter(cells.__contains__, table.indexes):
        labels = cells.pop(i)
        ids = ids or labels
        if not table.levels:
            notice(f"{table.name}: took column {i + 1} for the labels of the rows.")
    if not cells:
        raise InputError(f"{table.name} has no column left to describe its rows.")
    names = [ids or next(iter(cells.values()))]
    if first is not None and ids is None:
        with contextlib.suppress(pa.ArrowException):
            names.append(encode(first))
    filled = np.logical_or.reduce([column.codes >= 0 for column in (*names, *cells.values())])

    def grid() -> Array:
        return np.array([as_grid(own, table.where, options.decimal) for own in cells.values()])

    if totals := total_rows(names, filled, grid, table.where):
        cells = {i: own.blanked(totals) for i, own in cells.items()}
        ids = ids and ids.blanked(totals)
    return cells, ids, aside_cells
