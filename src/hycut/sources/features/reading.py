"""Features in any form, as a hypergraph whose edges are the words and values."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from hycut.base.arrays import Array
from hycut.base.arrow import Arrow, texts, to_arrow
from hycut.base.attributes import Attributes, Origin
from hycut.base.editing import renamed
from hycut.base.errors import InputError
from hycut.base.hypergraph import Hypergraph
from hycut.base.id_sets import positions_as_text, union
from hycut.base.ids import Ids
from hycut.base.progress import progress
from hycut.sources.features.columns import Part, of_matrix, of_table
from hycut.sources.files.options import Column, Options
from hycut.sources.files.parts import is_paths
from hycut.sources.layout.settle import Expected
from hycut.sources.tables.cells import encode
from hycut.sources.tables.frames import FRAME, row_names
from hycut.sources.tables.opening import open_table
from hycut.sources.tables.repeats import made_distinct
from hycut.sources.tables.table import Table


class Features(NamedTuple):
    """Edges for the words and values, and for the neighbourhoods if there are coordinates."""

    marks: Hypergraph
    neighborhoods: Hypergraph | None = None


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
    if hasattr(source, "to_frame") and getattr(source, "ndim", 1) == 1:
        source = source.to_frame()
    is_matrix = isinstance(source, np.ndarray | list | tuple) and not is_paths(source)
    if is_matrix or sparse.issparse(source):
        return _as_features(of_matrix(_checked(source, len(vertices)), vertices), vertices)

    table = open_table(source, replace(options, header=True), Expected([key, *columns]))
    key_at = _key_column(table, vertices, heading) if key is None else table.find(key)
    ids = row_names(source) if key_at is None else table.load([key_at])[0]
    index = getattr(getattr(source, "index", None), "names", ())
    skipped = {key_at, *table.indexes, *(i for i, name in enumerate(table.names) if name in index)}
    chosen = list(map(table.find, columns)) or sorted(set(range(len(table.names))) - skipped)
    if not (cells := table.filled_columns(chosen)):
        raise InputError(f"{table.name} has no column of features.")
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
    matrix = matrix.astype(np.float32) if matrix.dtype == np.float16 else matrix
    return matrix.reshape(-1, 1) if matrix.ndim == 1 else matrix


def _check_rows(name: str, n_rows: int, n_vertices: int) -> None:
    if n_rows != n_vertices:
        raise InputError(
            f"{name[0].upper()}{name[1:]} has {n_rows:,} rows for {n_vertices:,} vertices. Give a "
            "row for each, in their order, or a table with their ids in a column called vertex."
        )


def _key_column(table: Table, vertices: Ids, heading: str) -> int | None:
    """The column called as the vertices were, or else the first if it holds their ids."""
    for name in filter(None, ("vertex", heading)):
        if found := table.matching(name):
            return found[0]
    if table.name != FRAME:
        return 0
    if table.levels or not table.names:
        return table.indexes[0] if table.indexes else None
    first = encode(table.load([0])[0])
    if len(first.distinct) < len(first.codes):
        return None
    are_known = positions_as_text(vertices, Ids(first.distinct)) >= 0
    return 0 if 2 * are_known.sum() > len(vertices) else None


def _is_leftover(index: Any, vertices: Ids) -> bool:
    """Whether a frame's index has only the row numbers that sorting or filtering left behind."""
    if index.name is not None or index.dtype.kind not in "iu" or len(index) != len(vertices):
        return False
    positions = positions_as_text(vertices, Ids(np.asarray(index)))
    if (positions >= 0).all() and index.is_unique and (np.diff(positions) < 0).any():
        raise InputError(
            "The features' index holds the vertices in another order. To go by the index, pass "
            "frame.rename_axis('vertex'); to go by position, frame.reset_index(drop=True)."
        )
    return True


def _subjects(table: Table, ids: Arrow, vertices: Ids, add_vertices: bool) -> tuple[Array, Ids]:
    """The position of each row's vertex, or -1, and the vertices with any new ones."""
    keys = encode(ids)
    positions = positions_as_text(vertices, named := Ids(keys.distinct))
    if len(vertices) and (positions < 0).all():
        raise InputError(
            f"{table.name} has no id of a vertex, such as {vertices[0]!r}, where they were sought. "
            "Put the ids in its first column, or in one called vertex."
        )
    if add_vertices and (is_new := positions < 0).any():
        positions[is_new] = len(vertices) + np.arange(np.count_nonzero(is_new))
        vertices = union(vertices, named.take(is_new))
    return np.append(positions, -1)[keys.codes], vertices


def _as_features(parts: list[Part], vertices: Ids) -> Features:
    near = [part for part in parts if part.are_neighborhoods]
    marks = _as_hypergraph([part for part in parts if not part.are_neighborhoods], vertices)
    return Features(marks, _as_hypergraph(near, vertices) if near else None)


def _as_hypergraph(parts: list[Part], vertices: Ids) -> Hypergraph:
    parts = parts or [Part(sparse.csr_array((len(vertices), 0), dtype=bool), texts([]))]
    matrices = [part.matrix for part in parts]
    matrix = matrices[0] if len(matrices) == 1 else sparse.hstack(matrices, format="csr")
    edges = made_distinct(pa.concat_arrays([part.ids for part in parts]))[0]
    attributes = Attributes(origin=Origin(categorical=True))
    return renamed(Hypergraph.from_incidence(matrix), vertices, Ids(edges), attributes)
