"""A table about vertices or edges that comes apart from the hypergraph, to profile clusters by."""

from dataclasses import replace
from typing import Any

import numpy as np

from hycut.base.arrays import Array
from hycut.base.attributes import Observations
from hycut.base.errors import InputError
from hycut.base.hypergraph import Hypergraph
from hycut.base.id_sets import positions_as_text, positions_in
from hycut.base.ids import Ids
from hycut.base.progress import notice
from hycut.base.wording import counted
from hycut.sources.files.options import Column, Options
from hycut.sources.layout.settle import Expected
from hycut.sources.tables.asides import aside_positions, variables
from hycut.sources.tables.cells import encode_all
from hycut.sources.tables.frames import FRAME, distinct_row_ids, row_names
from hycut.sources.tables.opening import open_table
from hycut.sources.tables.table import Table


def read_observations(
    source: Any, hypergraph: Hypergraph, key: Column | None, of_edges: bool, options: Options
) -> Observations:
    """The columns `options.profile`, or else all but the `key`, in the rows with a known id.

    Without a `key`, the ids are in the column "vertex" or else are those of the rows themselves.
    """
    table = open_table(source, replace(options, header=True), Expected([key]))
    keyed_by = table.matching("vertex")[:1] if key is None else [table.find(key)]
    index = getattr(getattr(source, "index", None), "names", ())
    others = [name for i, name in enumerate(table.names) if i not in keyed_by and name not in index]
    options = replace(options, profile=options.profile or tuple(filter(None, others)))
    if not (chosen := aside_positions(table, options)):
        raise InputError(f"{table.name} has no column to profile the clusters by.")
    loaded = encode_all(table.load([*chosen, *keyed_by]))
    ids = hypergraph.edge_ids if of_edges else hypergraph.vertex_ids
    if keyed_by:
        keys = loaded.pop()
        subjects = np.append(positions_as_text(ids, Ids(keys.distinct)), -1)[keys.codes]
    else:
        subjects = _own_rows(source, table, len(loaded[0].codes), hypergraph)
    if not len(rows := np.flatnonzero(subjects >= 0)):
        raise InputError(
            f"{table.name} has no id from the hypergraph, such as {ids[0]!r}. Name the column of "
            "ids with vertex= or edge=."
        )
    if n_unknown := len(subjects) - len(rows):
        notice(f"{table.name}: skipped {counted(n_unknown, 'row')} without a known id.")
    columns = {i: cells.take(rows) for i, cells in zip(chosen, loaded, strict=True)}
    found = variables(table, options, columns, lambda row: table.where(int(rows[row])))
    return Observations(ids, subjects[rows], found, of_edges)


def _own_rows(source: Any, table: Table, count: int, hypergraph: Hypergraph) -> Array:
    """The vertex that each row is, by a frame's index or, in the clustered table, by position."""
    ids, index = hypergraph.vertex_ids, row_names(source)
    are_rows = hypergraph.attributes.origin.categorical and ids.only_count
    if index is None and are_rows and count == len(ids):
        return np.arange(count)
    if table.name != FRAME:
        return np.full(count, -1)
    own = distinct_row_ids(table, source, count)
    # Row numbers that count from 0 must not pass for those that count from "1".
    return (positions_in if index is None or are_rows else positions_as_text)(ids, own)
