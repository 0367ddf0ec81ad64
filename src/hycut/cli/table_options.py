"""The options for reading a table that is not a hypergraph, such as arcs or ballots."""

import contextlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from hycut.cli.inputs import INPUT, asking


@Parameter(name="*", group=INPUT)
@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """How to read the table.

    Parameters
    ----------
    header
        Whether the first row names the columns, if that is not plain.
    separator
        What is between cells, if that is not plain.
    sheet
        The sheet of a workbook.
    encoding
        The encoding of the text. Default: UTF-8.
    """

    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    separator: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    @contextlib.contextmanager
    def reading(self, file: Path) -> Iterator[dict[str, Any]]:
        """The options as keywords. Inside, a question about the file is asked as commands."""
        with asking(file):
            yield asdict(self)


DEFAULT_TABLE = TableOptions()
