"""Keeping apart rows or columns that have the same name."""

import numpy as np
import pyarrow.compute as pc

from hycut.base.arrow import Arrow, joined, to_arrow, to_numpy
from hycut.base.ids import Ids
from hycut.base.progress import notice
from hycut.base.rows import Rows
from hycut.base.wording import counted
from hycut.sources.tables.cells import Coded
from hycut.sources.tables.table import Table


def distinct_ids(table: Table, names: Coded) -> Ids:
    """An id for each of the table's rows, from their `names`."""
    ids = names.cells()
    if pc.count_distinct(ids).as_py() < len(ids):
        ids, n_repeats = made_distinct(joined(ids))
        notice(
            f"{table.name}: {counted(n_repeats, 'row')} with a repeated name kept apart by a "
            "number, as in 'name (2)'."
        )
    return Ids(ids)


def made_distinct(names: Arrow) -> tuple[Arrow, int]:
    """`names` with each repeat numbered, as in "frog (2)", and how many were repeats."""
    n_repeats = 0
    while len((coded := pc.dictionary_encode(names)).dictionary) < len(names):
        codes = to_numpy(coded.indices)
        groups = Rows.grouping(codes, len(coded.dictionary))
        rank = np.empty(len(codes), np.int64)
        rank[groups.indices] = np.arange(len(codes)) - groups.offsets[groups.row_of_entry()] + 1
        names = pc.if_else(to_arrow(rank > 1), joined(names, " (", to_arrow(rank), ")"), names)
        n_repeats = n_repeats or len(codes) - len(coded.dictionary)
    return names, n_repeats
