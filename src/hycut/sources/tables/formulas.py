"""Keeping a spreadsheet from running users' text, in results that are written as CSV or TSV."""

import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrow import TEXT, Arrow, joined, matches, to_arrow
from hycut.base.progress import notice
from hycut.base.wording import counted

# Text such as "-5" or "@amy" can call nothing, so it is left as it is. A formula that already has
# apostrophes gets one more, or it could not be told from one that was guarded.
_FORMULA = r"'*(=|[-+@](?s:.*)[(|])"


def guarded(table: pa.Table) -> tuple[pa.Table, int]:
    """The table with an apostrophe before each cell that looks like a formula, and their number."""
    columns, count = table.columns, 0
    for i, cells in enumerate(columns):
        if cells.type in (TEXT, pa.string()) and (live := matches(cells, f"^{_FORMULA}")).any():
            columns[i] = pc.if_else(to_arrow(live), joined("'", cells), cells)
            count += int(live.sum())
    return pa.Table.from_arrays(columns, table.column_names), count


def announce_guarded(count: int, path: object) -> None:
    if count:
        notice(
            f"{path or 'Standard output'}: put an apostrophe before {counted(count, 'cell')} that "
            "a spreadsheet would run as a formula. Parquet, Arrow and xlsx need none."
        )


def unguarded(cells: Arrow) -> Arrow:
    """Text cells as they were before `guarded`."""
    if not (marked := matches(cells, f"^'{_FORMULA}")).any():
        return cells
    return pc.if_else(to_arrow(marked), pc.utf8_slice_codeunits(cells, 1), cells)
