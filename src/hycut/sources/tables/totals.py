"""The rows, or columns, that spreadsheets add to a table to sum it up."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from hycut.base.arrays import Array
from hycut.base.arrow import TEXT, matches, with_nulls
from hycut.base.errors import InputError, quoted
from hycut.base.progress import notice
from hycut.sources.tables.cells import Coded, Where
from hycut.sources.tables.numbers import is_number, to_floats

_SUMMARY = re.compile(r"(?i)((?:grand |sub-?)?totals?|sum|all|(average|mean)):?")
_LAST_ROWS = 3
# A total is shown rounded, and so are its terms.
_TOLERANCE = 0.005


def total_rows(
    names: Sequence[Coded], filled: Array, grid: Callable[[], Array], where: Where
) -> list[int]:
    """The `filled` rows that are called a total or a mean in one of `names`, and are one.

    `grid` gives the numbers by column and row, with NaN for an empty cell and infinity for a word.
    """
    rows, filled = np.flatnonzero(filled), filled.copy()
    called = {
        row: name
        for row in [*rows[:1].tolist(), *rows[-_LAST_ROWS:].tolist()]
        for column in names
        if (code := column.codes[row]) >= 0
        and (name := _SUMMARY.fullmatch(str(column.distinct[code].as_py())))
        and np.count_nonzero(column.codes == code) == 1
    }
    filled[list(called)] = False
    if not called or np.count_nonzero(filled) < 2:
        return []
    numbers, totals = grid(), []
    for row, name in called.items():
        is_stated = np.isfinite(numbers[:, row])
        stated, others = numbers[is_stated, row], numbers[is_stated][:, filled]
        others[np.isinf(others)] = np.nan
        counts, sums = np.isfinite(others).sum(axis=1), np.nansum(others, axis=1)
        # Under a column of words, a total counts the rows.
        expected = np.where(counts, sums / counts.clip(1) if name[2] else sums, filled.sum())
        agrees = np.abs(stated - expected) <= _TOLERANCE * np.abs(expected)
        # To equal the only other number that is not 0 is no proof.
        is_proven = (
            agrees & ((np.count_nonzero(np.nan_to_num(others), axis=1) > 1) | (counts == 0))
        ).any()
        is_plain = "total" in name[0].lower() and not np.isinf(numbers[:, row]).any()
        is_odd = np.isnan(numbers[:, row]).any() or not (others > stated[:, None]).any()
        if (is_proven and 2 * agrees.sum() >= len(agrees)) or (is_plain and not len(stated)):
            notice(f"{where(row)}: skipped {quoted(name[0])}, which sums up the others.")
            totals.append(row)
        elif is_plain and is_odd and not filled[row:].any():
            raise InputError(
                f"{where(row)}: {quoted(name[0])} looks like a summary, but does not add up the "
                "others. If it is one, delete it; if it is not, move it from the last place."
            )
    return totals


def as_grid(cells: Coded, where: Where, decimal: str | None) -> Array:
    """One row of the `grid` that `total_rows` takes. A dash, or the total's own name, is empty."""
    values = cells.distinct.cast(TEXT)
    words = ~is_number(values)
    numbers = to_floats(Coded(cells.codes, with_nulls(values, words)).dictionary(), where, decimal)
    words &= ~matches(values, f"^-$|^{_SUMMARY.pattern}$")
    return np.where(np.append(words, False)[cells.codes], np.inf, numbers)
