"""What only a workbook can do to a table."""

import re
import zipfile

import pytest

import hycut
from hycut import InputError, LimitError

xlsxwriter = pytest.importorskip("xlsxwriter")


def test_merged_cells_and_hidden_sheets(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet, old = book.add_worksheet(), book.add_worksheet()
        sheet.merge_range("A1:B2", "Orders")
        sheet.write_row("A3", ["edge", "vertex"])
        sheet.merge_range("A4:A6", "x")
        sheet.write("A7", "y")
        sheet.write_column("B4", "abca")
        old.write_row("A1", ["edge", "vertex"])
        old.hide()
    hg = hycut.read(path)
    assert {e: "".join(hg.members(e)) for e in hg.edges} == {"x": "abc", "y": "a"}


def test_a_long_text_in_many_cells(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column("A1", ["x" * 30_000] * 2000)
    with pytest.raises(LimitError, match="200 times"):
        hycut.read(path)


def test_far_cells_without_addresses(tmp_path):
    with xlsxwriter.Workbook(first := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write_row("A1000000", [1] * 51)
    with zipfile.ZipFile(first) as old, zipfile.ZipFile(path := tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb'<c r="\w+"', b"<c", old.read(name)))
    with pytest.raises(LimitError, match="51,000,000 cells"):
        hycut.read(path)


def test_a_zip_archive_of_several_files(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "vertex,edge\n")
        archive.writestr("b.csv", "vertex,edge\n")
    with pytest.raises(InputError, match=r"one file, not 'a\.csv', 'b\.csv'"):
        hycut.read(path)
