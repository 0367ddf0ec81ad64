"""Columns that describe the vertices without joining them: names, and variables to profile by."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc

from hycut.base.arrays import Array
from hycut.base.arrow import TEXT, matches, texts, to_arrow, with_nulls
from hycut.base.attributes import ColumnRecords, Variable
from hycut.base.ids import Ids
from hycut.base.progress import notice
from hycut.base.wording import counted, listing
from hycut.sources.files.options import Column, Options
from hycut.sources.tables.cells import Coded, Where
from hycut.sources.tables.numbers import LEADING_ZERO, MAX_CODES, NO_NUMBER, is_number, numbers_in
from hycut.sources.tables.table import Table

_ID_HEADING = re.compile(r"(?:(?<![A-Za-z])(?i:id|no|code)|(?<=[a-z])(?:ID|Id|No|Code))$")
_DATE = r"^\d{4}-\d\d-\d\d([ T]|$)"


def aside_positions(table: Table, options: Options) -> list[int]:
    """The columns that `options` names for display names or for a profile."""
    names = [
        table.find(column) for column in (options.name, options.edge_name) if column is not None
    ]
    return [*names, *(i for column in options.profile for i in _factors(table, column))]


def _factors(table: Table, column: Column) -> list[int]:
    """One column, or several if it is a product such as "quantity*price"."""
    return list(map(table.find, [column] if table.matching(column) else str(column).split("*")))


def commonest_names(ids: Ids, subjects: Array, names: Coded) -> tuple[ColumnRecords, float]:
    """Each id's commonest name, the first among equals; and the share of rows that bear it out."""
    n_names = max(len(names.distinct), 1)
    keys = subjects.astype(np.int64) * n_names + names.codes
    keys, counts = np.unique(keys[names.codes >= 0], return_counts=True)
    order = np.lexsort((-counts, keys // n_names))
    best = order[np.diff(keys[order] // n_names, prepend=-1) > 0]
    owners, codes = np.divmod(keys[best], n_names)
    chosen = names.distinct.take(to_arrow(codes)).cast(TEXT)
    return ColumnRecords(ids.take(owners), "name", chosen), counts[best].sum() / max(
        counts.sum(), 1
    )


def variables(
    table: Table, options: Options, columns: Mapping[int, Coded], where: Where
) -> tuple[Variable, ...]:
    """Those of `options.profile`, from the table's `columns` by position."""

    def variable(first: int, *others: int) -> Variable:
        cells = [columns[i].without(options.missing_marks) for i in (first, *others)]
        name = "*".join(map(table.label, (first, *others)))
        if not others:
            return _variable(name, cells[0], where, options.decimal)
        product = np.prod([numbers_in(own, where, options.decimal) for own in cells], axis=0)
        return Variable(name, product, None, Ids(texts([])))

    wanted = dict.fromkeys(tuple(_factors(table, column)) for column in options.profile)
    return tuple(variable(*factors) for factors in wanted)


def _variable(name: str, cells: Coded, where: Where, decimal: str | None) -> Variable:
    """A column that is mostly numbers has a mean. Any other, or one of few values, has shares."""
    values = cells.distinct.cast(TEXT)
    if matches(values, _DATE).all():
        months = cells.mapped(pc.utf8_slice_codeunits(values, 0, len("2020-01")))
        return Variable(name, None, months.codes, Ids(months.distinct))
    counts = np.bincount(cells.codes + 1, minlength=len(values) + 1)[1:]
    numeric = is_number(values)
    words = ~numeric & ~matches(values, NO_NUMBER)
    are_codes = _ID_HEADING.search(name) or matches(values, LEADING_ZERO).any()
    if are_codes or counts[numeric].sum() <= counts[words].sum():
        return Variable(name, None, cells.codes, Ids(values))
    if words.any():
        notice(
            f"The mean of {name!r} leaves out {counted(counts[words].sum(), 'row')} with "
            f"{listing(values.filter(to_arrow(words))[:4].to_pylist(), 3)}."
        )
    numbers = numbers_in(Coded(cells.codes, with_nulls(values, words)), where, decimal)
    return Variable(name, numbers, cells.codes if len(values) <= MAX_CODES else None, Ids(values))
