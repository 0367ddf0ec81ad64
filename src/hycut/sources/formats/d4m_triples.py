"""D4M's associative arrays as triples of row, column and value."""

from typing import Any

import numpy as np

from hycut.base.arrow import TEXT, to_arrow
from hycut.base.errors import InputError
from hycut.base.hypergraph import Hypergraph
from hycut.base.progress import notice
from hycut.base.wording import listing
from hycut.sources.files.options import Options
from hycut.sources.formats.batches import pin_batches
from hycut.sources.formats.matrices import (
    entry_weights,
    ignores_values,
    vertices_are_rows,
)
from hycut.sources.formats.membership.pins import from_cells
from hycut.sources.layout.header import Evidence
from hycut.sources.layout.settle import Expected
from hycut.sources.tables.cells import encode, encode_all
from hycut.sources.tables.numbers import is_number
from hycut.sources.tables.opening import open_table
from hycut.sources.tables.writing import delimited_lines


def read(source: Any, options: Options) -> Hypergraph:
    """Numbers are pin weights, and 0 is no pin. Values that are text only mark a pin."""
    table = open_table(source, options, Expected(header=Evidence.TYPED))
    loaded = table.filled_columns(range(len(table.names)))
    if len(loaded) != 3:
        raise InputError(
            f"{table.name} should have three columns (row, column and value), not {len(loaded)}. "
            "To choose columns, read it as a membership table."
        )
    first, second, third = loaded.values()
    rows, columns = encode_all([first, second])
    samples = (listing(keys.distinct[:2].to_pylist()) for keys in (rows, columns))
    described = "{} has rows like {} and columns like {}".format(table.name, *samples)
    vertices, edges = (rows, columns) if vertices_are_rows(options, described) else (columns, rows)
    values = encode(third)
    if ignores_values(options) or not len(values.codes):
        return from_cells(table, vertices, edges)
    if is_number(values.distinct.cast(TEXT)).sum() * 2 < len(values.distinct):
        notice(f"{table.name}: its values are text, so they are not used as weights.")
        return from_cells(table, vertices, edges)
    weights = entry_weights(values, table.where, options)
    if (weights[(vertices.codes >= 0) & (edges.codes >= 0)] == 1).all():
        return from_cells(table, vertices, edges)
    if (weights != 0).all():
        return from_cells(table, vertices, edges, pin_weight=weights)
    kept = np.flatnonzero(weights != 0)
    plain = (weights[kept] == 1).all()
    return from_cells(table, vertices.take(kept), edges, kept, None, None if plain else weights)


def write(hypergraph: Hypergraph, stream: Any) -> None:
    """Write vertex, edge and pin weight, separated by tabs."""
    vertices, edges = hypergraph.vertex_ids.to_arrow(), hypergraph.edge_ids.to_arrow()
    for span, owners in pin_batches(hypergraph):
        values = (
            np.ones(len(owners), np.int8)
            if hypergraph.pin_weights is None
            else hypergraph.pin_weights[span]
        )
        keys = vertices.take(to_arrow(hypergraph.pins[span])), edges.take(to_arrow(owners))
        stream.write(delimited_lines([*keys, to_arrow(values)], "\t"))
