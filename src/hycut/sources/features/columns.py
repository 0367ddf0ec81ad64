"""The edges that columns of features make, by the kind of each column."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from hycut.base.arrays import Array
from hycut.base.arrow import TEXT, Arrow, joined, matches, to_arrow
from hycut.base.errors import InputError
from hycut.base.ids import Ids
from hycut.sources.features.landmarks import landmark_edges
from hycut.sources.features.words import is_text, word_edges
from hycut.sources.files.options import Options
from hycut.sources.formats.categorical.categories import BINS, Categories
from hycut.sources.tables.cells import Where, encode, encode_all
from hycut.sources.tables.numbers import (
    LEADING_ZERO,
    MAX_CODES,
    is_number,
    numbers_in,
    to_floats,
)

# Up to so many continuous columns are each cut into ranges. More are taken for coordinates.
_MOST_RANGED = 10

# A column's kind is judged by so many of its cells.
_SAMPLE = 1000


class Part(NamedTuple):
    """Some edges, as a sparse Boolean matrix with a row for each vertex, and their ids."""

    matrix: Any
    ids: Arrow
    is_continuum: bool = False
    are_neighborhoods: bool = False


def of_matrix(matrix: Any, vertices: Ids) -> list[Part]:
    """A column that is mostly zero joins the rows that are not, by their sign."""
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix)
        if not matrix.has_canonical_format:
            # SciPy would otherwise sort the caller's arrays in place.
            matrix = matrix.copy()
            matrix.sum_duplicates()
        counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
    else:
        counts = np.count_nonzero(matrix, axis=0)
    is_dense, numbers = 2 * counts > matrix.shape[0], np.arange(matrix.shape[1])
    rest = sparse.csr_array(matrix[:, ~is_dense] if is_dense.any() else matrix)
    names = to_arrow(numbers[~is_dense]).cast(TEXT)
    parts = [Part(rest > 0, joined("feature ", names))]
    if rest.data.min(initial=0, where=rest.data == rest.data) < 0:
        parts += [Part(rest < 0, joined("feature ", names, " < 0"))]
    if is_dense.any():
        dense = matrix[:, is_dense]
        dense = dense.toarray(order="F") if sparse.issparse(dense) else np.asfortranarray(dense)
        columns = {
            f"feature {j}": to_arrow(x) for j, x in zip(numbers[is_dense], dense.T, strict=True)
        }
        parts += of_table(columns, np.arange(len(vertices)), vertices, Options(), "Row {}".format)
    return parts


def of_table(
    columns: Mapping[str, Arrow], subjects: Array, vertices: Ids, options: Options, where: Where
) -> list[Part]:
    """Row ``i`` is about the vertex at ``subjects[i]``, which has the values of all its rows."""
    n_rows, parts = len(subjects), []
    rows_of_vertices = sparse.csr_array(
        (np.ones(n_rows, bool), (subjects, np.arange(n_rows))), shape=(len(vertices), n_rows)
    )
    continuous = {name: cells for name, cells in columns.items() if _is_continuous(cells)}
    if len(continuous) > _MOST_RANGED:
        points = _points(continuous, subjects, len(vertices), options, where)
        matrix, landmarks, is_clumped = landmark_edges(points)
        parts += [
            Part(matrix, joined("near ", vertices.take(landmarks).to_arrow()), not is_clumped, True)
        ]
        columns = {name: cells for name, cells in columns.items() if name not in continuous}

    coded = dict(zip(columns, encode_all(columns.values()), strict=True))
    for name in [name for name, cells in coded.items() if is_text(cells, len(vertices))]:
        matrix, words = word_edges(coded.pop(name).without(options.missing_marks))
        parts += [Part(rows_of_vertices @ matrix, joined(name, ": ", words))]
    if coded:
        bins = BINS if options.bins is None else options.bins
        categories = Categories.learn(
            coded, bins=bins, missing=options.missing_marks, decimal=options.decimal, where=where
        )
        matrix = categories.apply(coded, where).to_scipy().astype(bool)
        parts += [
            Part(rows_of_vertices @ matrix, categories.edge_ids, bool(continuous.keys() & coded))
        ]
    return parts


def _is_continuous(cells: Arrow) -> bool:
    """Whether a column holds many different numbers, which are not codes such as 02139."""
    sample = cells.take(to_arrow(np.arange(0, len(cells), 1 + len(cells) // _SAMPLE)))
    if _is_numeric(cells):
        return len(pc.unique(sample)) > MAX_CODES
    values = encode(sample).distinct.cast(TEXT)
    n_numbers = int(np.count_nonzero(is_number(values)))
    return n_numbers > max(MAX_CODES, len(values) / 2) and not matches(values, LEADING_ZERO).any()


def _is_numeric(cells: Arrow) -> bool:
    return bool(pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type))


def _points(
    columns: Mapping[str, Arrow], subjects: Array, count: int, options: Options, where: Where
) -> Array:
    """The mean of each vertex's rows, or NaN where it has no number."""
    points = np.empty((count, len(columns)), order="F")
    for (name, cells), means in zip(columns.items(), points.T, strict=True):
        if _is_numeric(cells):
            numbers = to_floats(cells, where)
        else:
            numbers = numbers_in(
                encode(cells).without(options.missing_marks), where, options.decimal
            )
        if np.isinf(numbers).any():
            raise InputError(f"{where(int(np.isinf(numbers).argmax()))}: {name} is infinite.")
        is_known = ~np.isnan(numbers)
        with np.errstate(invalid="ignore"):
            totals = np.bincount(subjects, np.where(is_known, numbers, 0), count)
            means[:] = totals / np.bincount(subjects, is_known, count)
    return points
