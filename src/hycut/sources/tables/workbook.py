"""Excel workbooks."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa

from hycut.base.errors import InputError, LimitError, quoted, require
from hycut.base.wording import listing
from hycut.sources.files.limits import MAX_CELLS, check_expansion
from hycut.sources.files.options import AmbiguousError
from hycut.sources.files.streams import File, intact
from hycut.sources.layout.sample import name_key
from hycut.sources.layout.titles import TITLE_ROWS

_MAX_ROWS, _MAX_TEXT = 2**20, 32_767
_REFERENCE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)(\d+)""")
_ROW, _SHARED_TEXT = (re.compile(rb"<(?:\w+:)?%b\b" % tag) for tag in (b"row", b"si"))
_BARE_ROW, _BARE_CELL = (
    re.compile(rb"<(?:\w+:)?%b\b(?![^<>]*?\sr\s*=)" % tag) for tag in (b"row", b"c")
)
_SHARED_USE = re.compile(rb"""["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,18})""")


def sheet_as_csv(file: File, sheet: str | None, wanted: Sequence[str]) -> File:
    """A sheet as text. By default it is the one with the `wanted` columns."""
    calamine = require("python_calamine", "xlsx")
    data = file.data()
    with intact(file.name, "a workbook", calamine.CalamineError):
        _check_size(file.name, data)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [n for n in book.sheet_names if sheet is None or name_key(n) == name_key(sheet)]
        opened = {name: book.get_sheet_by_name(name, load_merged_cells=True) for name in names}
    hidden = {
        s.name for s in book.sheets_metadata if s.visible != calamine.SheetVisibleEnum.Visible
    }
    if not opened:
        raise InputError(
            f"{file.name} has no sheet {quoted(sheet)}; its sheets are {listing(book.sheet_names)}."
        )
    filled = [name for name in names if opened[name].height] or names[:1]
    likely = [name for name in filled if _has_columns(opened[name], wanted)] or filled
    likely = [name for name in likely if name not in hidden] or likely
    if len(likely) > 1:
        choices = {f"For {quoted(name)}": {"sheet": name} for name in likely[:10]}
        raise AmbiguousError(f"{file.name} has several sheets. Which is the table?", choices)
    text = io.StringIO()
    rows = opened[likely[0]].to_python(skip_empty_area=False)
    _fill_merged(rows, opened[likely[0]].merged_cell_ranges)
    csv.writer(text).writerows(map(_as_shown, row) for row in rows)
    sheet_file = File(f"{file.name}, sheet {quoted(likely[0])}", data=text.getvalue().encode())
    sheet_file.container, sheet_file.separator = "text", ","
    return sheet_file


def _fill_merged(rows: list[list[Any]], ranges: Any) -> None:
    """A cell merged downwards, such as an order's number beside its products, is on each row."""
    reached: dict[int, int] = {}
    for (top, left), (bottom, right) in sorted(ranges):
        # A wide range is a title. Overlaps are not valid, and skipping them keeps the work linear.
        if left == right and reached.get(left, 0) <= top < len(rows) and left < len(rows[top]):
            reached[left] = bottom + 1
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]


def _has_columns(sheet: Any, wanted: Sequence[str]) -> bool:
    keys = set(map(name_key, wanted))
    return any(keys <= set(map(name_key, row)) for row in sheet.to_python(nrows=TITLE_ROWS))


def _as_shown(cell: Any) -> Any:
    """A workbook stores every number as a float, and shows 7.0 as 7."""
    if isinstance(cell, bool):
        return str(cell).upper()
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _check_size(name: str, data: bytes) -> None:
    """Calamine holds a sheet as a full rectangle, so one far cell could exhaust the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_expansion(name, len(data), sum(part.file_size for part in archive.infolist()))
        lengths, uses = [0], []
        for part in archive.infolist():
            content = archive.read(part)
            if "sharedstrings" in part.filename.lower():
                lengths = [*map(len, _SHARED_TEXT.split(content)[1:]), 0]
            elif b"sheetData" in content:
                uses += _SHARED_USE.findall(content)
                if (cells := _span(content)) > MAX_CELLS:
                    raise LimitError(
                        f"{name} has a sheet that spans {cells:,} cells; the limit is "
                        f"{MAX_CELLS:,}. Delete its stray far cells, or save it as CSV."
                    )
    # A text is stored once however many cells show it, but is read once for each.
    shown = np.take(lengths, np.fromiter(map(int, uses), np.int64), mode="clip").sum()
    check_expansion(name, len(data), int(shown))


def _span(sheet: bytes) -> int:
    """At least the cells of the rectangle. A row or cell with no address follows the last."""
    found = _REFERENCE.findall(sheet) or [(b"", b"0")]
    columns, rows = map(set, zip(*found, strict=True))
    width, height = max(map(_column_number, columns)), max(map(int, rows))
    if _BARE_CELL.search(sheet):
        width += max(len(_BARE_CELL.findall(row)) for row in _ROW.split(sheet))
    return width * (height + len(_BARE_ROW.findall(sheet)))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[:-9:-1]))


def write_workbook(tables: Iterable[pa.Table], stream: Any) -> None:
    """Write one sheet. Text is stored as text, so no cell becomes a formula, date or number."""
    xlsxwriter = require("xlsxwriter", "xlsx")
    kept, n_rows = [], 1
    for table in tables:
        kept.append(table)
        if (n_rows := n_rows + table.num_rows) > _MAX_ROWS:
            raise LimitError(f"A sheet holds at most {_MAX_ROWS:,} rows. Write .csv or .parquet.")
    table, content = pa.concat_tables(kept), io.BytesIO()
    book = xlsxwriter.Workbook(content, {"in_memory": True})
    book.set_properties({"created": datetime(2000, 1, 1)})  # the same table, the same bytes
    sheet = book.add_worksheet()
    for place, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        for row, cell in enumerate([name, *column.to_pylist()]):
            # Excel keeps 15 digits, and has no infinity or NaN.
            if isinstance(cell, int | float) and not isinstance(cell, bool) and abs(cell) < 1e15:
                sheet.write_number(row, place, cell)
            elif cell is not None and _write_text(sheet, row, place, str(cell)):
                raise LimitError(
                    f"{quoted(cell)} does not fit a sheet, whose cells hold {_MAX_TEXT:,} "
                    "characters in 16,384 columns. Write .csv or .parquet."
                )
    book.close()
    stream.write(content.getbuffer())


def _write_text(sheet: Any, row: int, column: int, text: str) -> int:
    """XlsxWriter's status, 0 for success. It would take a text like <r>...</r> for raw XML."""
    if text.startswith("<r>") and text.endswith("</r>"):
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text)
