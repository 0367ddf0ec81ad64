"""Opening a table wherever it is: in text, a file of columns, several files or a data frame."""

import importlib
from typing import Any

from hycut.sources.files.options import Options
from hycut.sources.files.streams import File, Parts, opened
from hycut.sources.layout.settle import Expected, settle
from hycut.sources.tables.delimited import open_delimited
from hycut.sources.tables.frames import open_frame
from hycut.sources.tables.ragged import open_ragged
from hycut.sources.tables.table import Table

# Each has a function `open_file`, and some are slow to import.
_MODULES = {"parquet": "parquet", "arrow": "arrow_ipc", "arff": "arff", "jsonl": "json_lines"}


def open_table(source: Any, options: Options, expected: Expected = Expected()) -> Table:  # noqa: B008
    """The table at one or more paths, in a `File` or in a data frame."""
    source = opened(source, options.encoding)
    if isinstance(source, Parts):
        from hycut.sources.tables.datasets import open_parts

        return open_parts(source, lambda file, own: open_table(file, own, expected), options)
    if not isinstance(source, File):
        return open_frame(source)
    if module := _MODULES.get(source.container):
        return importlib.import_module(f"{__package__}.{module}").open_file(source)
    source = as_delimited(source, options, expected)
    return (open_ragged if expected.ragged else open_delimited)(
        source, settle(source, options, expected)
    )


def as_delimited(file: File, options: Options, expected: Expected) -> File:
    """A workbook's sheet is read as the CSV text of its cells, so that both are tidied alike."""
    if file.container != "xlsx":
        return file
    from hycut.sources.tables.workbook import sheet_as_csv

    return sheet_as_csv(file, options.sheet, expected.headings(options))
