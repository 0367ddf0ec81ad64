"""Columns that describe the vertices without joining them: names, and variables to profile by."""

from collections.abc import Sequence

import numpy as np

from hycut.base.arrays import Array
from hycut.base.arrow import TEXT, matches, to_arrow, with_nulls
from hycut.base.attributes import Attributes, ColumnRecords, Observations, Origin, Variable
from hycut.base.ids import Ids
from hycut.base.progress import notice
from hycut.base.wording import counted, listing
from hycut.sources.files.options import Options
from hycut.sources.tables.cells import Coded, Where
from hycut.sources.tables.numbers import LEADING_ZERO, MAX_CODES, NO_NUMBER, is_number, numbers_in
from hycut.sources.tables.table import Table


def aside_positions(table: Table, options: Options) -> list[int]:
    """Where the column of names is, if `options` asks for one, and then those to profile by."""
    named = [] if options.name is None else [table.find(options.name)]
    return named + list(dict.fromkeys(map(table.find, options.profile)))


def with_asides(
    table: Table,
    options: Options,
    columns: Sequence[Coded],
    vertices: Ids,
    subjects: Array,
    where: Where,
    origin: Origin,
) -> Attributes:
    """The `columns` at the `aside_positions`. Row i is about ``vertices[subjects[i]]``."""
    labelled = list(zip(map(table.label, aside_positions(table, options)), columns, strict=True))
    names = {} if options.name is None else _commonest(vertices, subjects, labelled.pop(0)[1])
    if labelled:
        variables = tuple(variable(*column, where, options) for column in labelled)
        origin = origin._replace(profile=Observations(vertices, subjects, variables))
    return Attributes(names, origin=origin)


def _commonest(ids: Ids, subjects: Array, names: Coded) -> ColumnRecords:
    """Of equally common names, the one that the table has first."""
    n_names = max(len(names.distinct), 1)
    keys = subjects.astype(np.int64) * n_names + names.codes
    keys, counts = np.unique(keys[names.codes >= 0], return_counts=True)
    owners, codes = np.divmod(keys[np.lexsort((-counts, keys // n_names))], n_names)
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    chosen = names.distinct.take(to_arrow(codes[firsts])).cast(TEXT)
    return ColumnRecords(ids.take(owners[firsts]), "name", chosen)


def variable(name: str, column: Coded, where: Where, options: Options) -> Variable:
    """A column that is mostly numbers has a mean. Any other, or one of few values, has shares."""
    cells = column.without(options.missing_marks)
    values = cells.distinct.cast(TEXT)
    counts = np.bincount(cells.codes + 1, minlength=len(values) + 1)[1:]
    numeric = is_number(values)
    words = ~numeric & ~matches(values, NO_NUMBER)
    if counts[numeric].sum() <= counts[words].sum() or matches(values, LEADING_ZERO).any():
        return Variable(name, None, cells.codes, Ids(values))
    if words.any():
        notice(
            f"The mean of {name!r} leaves out {counted(counts[words].sum(), 'row')} with "
            f"{listing(values.filter(to_arrow(words))[:4].to_pylist(), 3)}."
        )
    numbers = numbers_in(Coded(cells.codes, with_nulls(values, words)), where, options.decimal)
    return Variable(name, numbers, cells.codes if len(values) <= MAX_CODES else None, Ids(values))
