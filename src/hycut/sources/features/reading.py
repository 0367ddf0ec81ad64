"""Features in any form, as a hypergraph whose edges are the words and values."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from hycut.base.arrays import Array
from hycut.base.arrow import TEXT, Arrow, texts, to_arrow
from hycut.base.attributes import Attributes, Origin
from hycut.base.editing import renamed
from hycut.base.errors import InputError, quoted
from hycut.base.hypergraph import Hypergraph
from hycut.base.id_sets import positions_as_text, union
from hycut.base.ids import Ids
from hycut.base.progress import notice, progress
from hycut.sources.features.columns import Part, of_matrix, of_table
from hycut.sources.files.names import format_of
from hycut.sources.files.options import Column, Options
from hycut.sources.layout.settle import Expected
from hycut.sources.reading import read
from hycut.sources.tables.cells import encode
from hycut.sources.tables.frames import FRAME, row_names
from hycut.sources.tables.opening import open_table
from hycut.sources.tables.repeats import made_distinct
from hycut.sources.tables.table import Table

# These files have no columns of their own kinds, and number their rows from 1.
_MATRICES = "matrix-market", "npz"

# The ids are sought in so many columns.
_MOST_SOUGHT = 30


class FeatureEdges(NamedTuple):
    """The `edges` of one kind of feature, and whether some are of numbers that are not clumped."""

    edges: Hypergraph
    is_continuum: bool = False


class Features(NamedTuple):
    """Edges for the words and values, and for the neighbourhoods if there are coordinates."""

    marks: FeatureEdges
    neighborhoods: FeatureEdges | None = None


def read_features(
    source: Any,
    vertices: Ids,
    heading: str = "",
    key: Column | None = None,
    columns: tuple[Column, ...] = (),
    options: Options = Options(),  # noqa: B008
    add_vertices: bool = True,
) -> Features:
    """The features of the `vertices`, which come first and in their order.

    A matrix has a row for each. A table may name them, and further ones, in its column `key`, which
    by default is sought under the `heading` that they had. Its other `columns` are the features.
    """
    progress("Turning the features into edges")
    if isinstance(source, str | os.PathLike) and format_of(source) in _MATRICES:
        source = read(source)
    if isinstance(source, Hypergraph):
        return Features(FeatureEdges(source))
    if hasattr(source, "to_frame") and getattr(source, "ndim", 1) == 1:
        source = source.to_frame()
    if isinstance(source, np.ndarray | list | tuple) or sparse.issparse(source):
        return _as_features(of_matrix(_checked(source, len(vertices)), vertices), vertices)

    if isinstance(source, Mapping) and not all(isinstance(name, str) for name in source):
        raise InputError("A dict of features maps the names of columns to their cells.")
    table, key_at = _opened(source, vertices, heading, key, columns, options)
    ids = row_names(source) if key_at is None else table.load([key_at])[0]
    index = getattr(getattr(source, "index", None), "names", ())
    skipped = {key_at, *table.indexes, *(i for i, name in enumerate(table.names) if name in index)}
    chosen = list(map(table.find, columns)) or sorted(set(range(len(table.names))) - skipped)
    if not (cells := dict(zip(chosen, table.load(chosen), strict=True))):
        raise InputError(f"{table.name} needs a column of ids, and another of features.")
    if nested := [position for position, own in cells.items() if pa.types.is_nested(own.type)]:
        raise InputError(
            f"{table.name} has lists or records in the column {quoted(table.label(nested[0]))}. "
            "Give each number a column of its own, or join the words of a list with spaces."
        )
    n_rows = len(next(iter(cells.values())))
    if ids is None or (key_at is None and _is_leftover(source.index, vertices)):
        _check_rows(table.name, n_rows, len(vertices))
        subjects = np.arange(n_rows)
    else:
        subjects, vertices = _subjects(table, ids, vertices, add_vertices)
    rows = np.flatnonzero(subjects >= 0)
    names = made_distinct(texts(list(map(table.label, cells))))[0].to_pylist()
    kept = (own if len(rows) == n_rows else own.take(to_arrow(rows)) for own in cells.values())
    named = dict(zip(names, kept, strict=True))
    parts = of_table(
        named, subjects[rows], vertices, options, lambda at: table.where(int(rows[at]))
    )
    return _as_features(parts, vertices)


def _checked(matrix: Any, n_vertices: int) -> Any:
    try:
        matrix = matrix if sparse.issparse(matrix) else np.asarray(matrix)
    except ValueError:
        raise InputError("The rows of the features differ in length.") from None
    if matrix.dtype.kind not in "biuf" or matrix.ndim not in (1, 2):
        raise InputError(
            f"A matrix of features has two axes and real numbers, not shape {matrix.shape} and "
            f"type {matrix.dtype}. Give words and categories in a data frame."
        )
    _check_rows("The matrix of features", matrix.shape[0], n_vertices)
    if matrix.dtype.char in "eg" or not matrix.dtype.isnative:
        matrix = matrix.astype(float)
    return matrix.reshape(-1, 1) if matrix.ndim == 1 else matrix


def _check_rows(name: str, n_rows: int, n_vertices: int) -> None:
    if n_rows != n_vertices:
        raise InputError(
            f"{name[0].upper()}{name[1:]} has {n_rows:,} rows for {n_vertices:,} vertices. Give a "
            "row for each, in their order, or a table with their ids in a column called vertex."
        )


def _opened(
    source: Any,
    vertices: Ids,
    heading: str,
    key: Column | None,
    columns: tuple[Column, ...],
    options: Options,
) -> tuple[Table, int | None]:
    """The table and its column of ids. If a vertex heads that column, there is no header."""
    table = open_table(source, replace(options, header=True), Expected([key, *columns]))
    if key is not None:
        return table, table.find(key)
    for name in filter(None, ("vertex", heading)):
        if found := table.matching(name):
            return table, found[0]
    key_at = _best_match(table, vertices)
    if key_at is not None and table.layout is not None:
        first = Ids(texts([table.names[key_at]]))
        if positions_as_text(vertices, first)[0] >= 0:
            table = open_table(source, replace(options, header=False), Expected(list(columns)))
    return table, key_at


def _best_match(table: Table, vertices: Ids) -> int | None:
    """The column that names the most vertices. A frame may have none, or name them in its index."""
    is_frame = table.name == FRAME
    if is_frame and table.levels:
        return None
    sought = range(min(len(table.names), _MOST_SOUGHT))
    counts = np.zeros(len(sought) + 1)
    for position, cells in zip(sought, table.load(sought), strict=True):
        if pa.types.is_nested(cells.type) or (pa.types.is_floating(cells.type) and position):
            continue
        ids = encode(cells)
        n_known = np.count_nonzero(positions_as_text(vertices, Ids(ids.distinct)) >= 0)
        # Where the rows could be in order, counts or ranks must not pass for numbered vertices.
        is_doubtful = is_frame and len(cells) == len(vertices) and ids.distinct.type != TEXT
        counts[position] = 0 if is_doubtful and n_known < len(vertices) else n_known
    # Saved row numbers match numbered vertices by accident, so any near rival wins.
    counts[[position for position in table.indexes if position in sought]] /= 2
    best = int(counts.argmax())
    needed = min(len(vertices), len(table.load([0])[0])) / 2 if is_frame and table.names else -1
    return best if counts[best] > needed else None


def _is_leftover(index: Any, vertices: Ids) -> bool:
    """Whether a frame's index has only the row numbers that sorting or filtering left behind."""
    if index.name is not None or index.dtype.kind not in "iu" or len(index) != len(vertices):
        return False
    positions = positions_as_text(vertices, Ids(np.asarray(index)))
    is_filtered = vertices.only_count and index.is_monotonic_increasing
    is_aligned = np.array_equal(positions, np.arange(len(positions)))
    if np.mean(positions >= 0) > 0.5 and not is_aligned and not is_filtered:
        raise InputError(
            "The features' index holds vertices, but in another order. To go by the index, pass "
            "frame.rename_axis('vertex'); to go by position, frame.reset_index(drop=True)."
        )
    return True


def _subjects(table: Table, ids: Arrow, vertices: Ids, add_vertices: bool) -> tuple[Array, Ids]:
    """The position of each row's vertex, or -1, and the vertices with any new ones."""
    keys = encode(ids)
    positions = positions_as_text(vertices, named := Ids(keys.distinct))
    n_known = np.count_nonzero(positions >= 0)
    if len(vertices) and not n_known:
        raise InputError(
            f"{table.name} has no id of a vertex, such as {quoted(vertices[0])}. It needs a column "
            "of them, best called vertex."
        )
    if add_vertices and not n_known == len(vertices) == len(named):
        notice(
            f"{table.name} describes {n_known:,} of the {len(vertices):,} vertices, and adds "
            f"{len(named) - n_known:,}."
        )
    if add_vertices and (is_new := positions < 0).any():
        positions[is_new] = len(vertices) + np.arange(np.count_nonzero(is_new))
        vertices = union(vertices, named.take(is_new))
    return np.append(positions, -1)[keys.codes], vertices


def _as_features(parts: list[Part], vertices: Ids) -> Features:
    def kind(own: list[Part]) -> FeatureEdges:
        return FeatureEdges(_as_hypergraph(own, vertices), any(part.is_continuum for part in own))

    near = [part for part in parts if part.are_neighborhoods]
    marks = [part for part in parts if not part.are_neighborhoods]
    return Features(kind(marks), kind(near) if near else None)


def _as_hypergraph(parts: list[Part], vertices: Ids) -> Hypergraph:
    parts = parts or [Part(sparse.csr_array((len(vertices), 0), dtype=bool), texts([]))]
    matrices = [part.matrix for part in parts]
    matrix = matrices[0] if len(matrices) == 1 else sparse.hstack(matrices, format="csr")
    edges = made_distinct(pa.concat_arrays([part.ids for part in parts]))[0]
    attributes = Attributes(origin=Origin(categorical=True))
    return renamed(Hypergraph.from_incidence(matrix), vertices, Ids(edges), attributes)
