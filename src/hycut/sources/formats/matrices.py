"""What the formats that hold a matrix share: which axis holds the vertices, and its values."""

from typing import Any

from hycut.base.arrays import Array
from hycut.base.errors import InputError, quoted
from hycut.base.hypergraph import Hypergraph
from hycut.sources.files.options import AmbiguousError, Options
from hycut.sources.tables.cells import Coded, Where
from hycut.sources.tables.numbers import to_floats

VALUES = "values"


def from_matrix(matrix: Any, options: Options) -> Hypergraph:
    """A dense array might as well be pairs or a table, so its user must name the axis."""
    asks = options.vertex is not None or not hasattr(matrix, "tocsr")
    if asks and not vertices_are_rows(options, "An array is read as an incidence matrix"):
        matrix = matrix.T
    return Hypergraph.from_incidence(matrix != 0 if ignores_values(options) else matrix)


def vertices_are_rows(options: Options, described: str) -> bool:
    """The axis that `options.vertex` names. `described` starts the question if it names none."""
    if options.vertex is None:
        raise AmbiguousError(
            f"{described}. Which are the vertices?",
            {"For the rows": {"vertex": "rows"}, "For the columns": {"vertex": "columns"}},
        )
    axis = str(options.vertex).lower().removesuffix("s")
    if axis not in ("row", "column", "col"):
        raise InputError(
            f"A matrix has its vertices in 'rows' or 'columns', not {quoted(options.vertex)}."
        )
    return axis == "row"


def ignores_values(options: Options) -> bool:
    """Whether to read only the pattern of a matrix that has no columns to leave out."""
    if others := [column for column in options.ignore if column != VALUES]:
        raise InputError(f"Only {VALUES!r} can be ignored in this format, not {quoted(others[0])}.")
    return VALUES in options.ignore


def not_weights(problem: str) -> AmbiguousError:
    """The error for values that cannot be pin weights."""
    return AmbiguousError(problem, {"To read only where the entries are": {"ignore": [VALUES]}})


def entry_weights(values: Coded, where: Where, options: Options) -> Array:
    """The entries as pin weights, with NaN where there is none."""
    weights = to_floats(values.dictionary(), where, options.decimal)
    if (negative := weights < 0).any():
        i = int(negative.argmax())
        raise not_weights(f"{where(i)}: {weights[i]:g} cannot be a weight, being negative.")
    return weights
