"""Numbers in cells, with either decimal mark and any grouping of thousands."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrays import Array
from hycut.base.arrow import (
    TEXT,
    Arrow,
    matches,
    to_numpy,
    with_nulls,
)
from hycut.base.errors import InputError, quoted
from hycut.sources.files.options import AmbiguousError
from hycut.sources.tables.cells import Coded, Where, encode

_NUMBER = r"^[-+]?(([1-9]\d?\d?([{group} ]\d\d\d)+|\d+)([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?$"

# These are names anywhere else, but among numbers they can only mean that one is missing.
NO_NUMBER = r"(?i)^(#?n/?a|nan|null|none|-|\.)$"

# A column holds codes if it has numbers like 02139, or so few whole ones that they may be months.
LEADING_ZERO, MAX_CODES = r"^0\d", 12

_OTHER_MARK = {".": ",", ",": "."}


def is_number(values: Arrow) -> Array:
    """Whether each tidy text is a number, with either decimal mark."""
    if plain_floats(values) is not None:
        return to_numpy(values.is_valid())
    values = _plain_signs(values)
    return _fits(values, ".") | _fits(values, ",")


def plain_floats(column: Arrow) -> Array | None:
    """The usual case, quickly: every cell is null or a finite number as a program writes it."""
    try:
        numbers = to_numpy(column.cast(pa.float64()), null=np.nan)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    return numbers if np.isfinite(numbers).sum() == len(column) - column.null_count else None


def to_floats(column: Arrow, where: Where, decimal: str | None = None) -> Array:
    """The finite numbers in a column, with NaN for an empty cell.

    The decimal mark is whichever of point and comma fits every cell, unless `decimal` gives it.
    The other mark, or a space, may group thousands.
    """
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        return to_numpy(column.cast(pa.float64(), safe=False), null=np.nan)
    if pa.types.is_boolean(column.type):
        return to_floats(column.cast(pa.int8()), where)

    def plain(cells: Arrow) -> Array | None:
        return None if decimal == "," else plain_floats(cells)

    if not pa.types.is_dictionary(column.type) and (numbers := plain(column)) is not None:
        return numbers
    coded = encode(column)
    if (numbers := plain(coded.distinct)) is not None:
        return np.append(numbers, np.nan)[coded.codes]
    values = _plain_signs(coded.distinct.cast(TEXT))

    def first(wrong: Array) -> str:
        code = int(wrong.argmax())
        return f"{where(int((coded.codes == code).argmax()))}: {quoted(values[code].as_py())}"

    fits = {mark: _fits(values, mark) for mark in decimal or ".,"}
    misfits = {mark: np.count_nonzero(~fits[mark]) for mark in fits}
    mark = min(misfits, key=misfits.__getitem__)
    if not fits[mark].all():
        raise InputError(f"{first(~fits[mark])} is not a number like 12 or 0{mark}5.")
    if not decimal and not any(misfits.values()) and (commas := matches(values, ",")).any():
        raise AmbiguousError(
            f"{first(commas)} could have a decimal comma or a thousands separator.",
            {"For a decimal comma": {"decimal": ","}, "For thousands": {"decimal": "."}},
        )
    digits = pc.replace_substring_regex(values, f"[{_OTHER_MARK[mark]} ]", "")
    numbers = to_numpy(pc.replace_substring(digits, ",", ".").cast(pa.float64()))
    if not np.isfinite(numbers).all():
        raise InputError(f"{first(~np.isfinite(numbers))} is too large.")
    return np.append(numbers, np.nan)[coded.codes]


def numbers_in(cells: Coded, where: Where, decimal: str | None) -> Array:
    """`to_floats` for coded cells, where the likes of "n/a" are empty too."""
    values = cells.distinct.cast(TEXT)
    values = with_nulls(values, are_blank(values, ~is_number(values)))
    numbers = to_floats(values, lambda code: where(int((cells.codes == code).argmax())), decimal)
    return np.append(numbers, np.nan)[cells.codes]


def are_blank(values: Arrow, words: Array) -> Array:
    """Which of the `words` in a column of numbers stand for no number."""
    return matches(values, NO_NUMBER) if words.any() else words


def marks_that_fit(column: Arrow) -> set[str]:
    """The decimal marks with which every cell is a number."""
    values = _plain_signs(encode(column).distinct.cast(TEXT))
    return {mark for mark in ".," if _fits(values, mark).all()}


def _plain_signs(values: Arrow) -> Arrow:
    spaced = pc.replace_substring_regex(values, "[\u00a0\u202f\u2009']", " ")
    return pc.replace_substring(spaced, "\u2212", "-")


def _fits(values: Arrow, mark: str) -> Array:
    return matches(values, _NUMBER.format(mark=mark, group=_OTHER_MARK[mark]))
