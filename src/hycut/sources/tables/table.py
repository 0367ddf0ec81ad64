"""`Table`: an opened table of any kind, whose columns load on demand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

import pyarrow as pa

from hycut.base.arrow import Arrow
from hycut.base.errors import InputError, quoted
from hycut.base.wording import listing
from hycut.sources.files.options import Column, is_position
from hycut.sources.layout.sample import SAMPLE_ROWS, name_key
from hycut.sources.layout.settle import Layout
from hycut.sources.layout.shapes import index_columns
from hycut.sources.tables.cells import Where, encode, plain


@dataclass(frozen=True)
class Table:
    """Columns with names, some perhaps blank, from a file or a data frame called `name`.

    `load` gives the columns at the listed positions, as stored, and `where` names a row of them.
    `file_size` is given if a repeated cell is stored only once, and `layout` for text. `levels` are
    the names of the columns that hold a pandas index.
    """

    name: str
    names: list[str]
    load: Callable[[Sequence[int]], list[Arrow]]
    where: Where
    file_size: int | None = None
    layout: Layout | None = None
    levels: Sequence[str] = ()

    @classmethod
    def of_arrow(cls, name: str, table: pa.Table) -> "Table":
        """Wrap columns that are in memory already."""
        names, levels = table.column_names, levels_of(table.schema)
        return cls(
            name, names, lambda at: [plain(table[i]) for i in at], by_row(name), levels=levels
        )

    def head(self, position: int) -> list[str]:
        """The first cells of a column, as text."""
        if self.layout is not None:
            return [row[position] if position < len(row) else "" for row in self.layout.rows]
        return first_cells(self.load([position])[0])

    @cached_property
    def indexes(self) -> list[int]:
        """The columns that only label the rows, as pandas and R save them."""
        stored = [i for i, name in enumerate(self.names) if name in self.levels]
        return stored or index_columns(self.names, self.head)

    def filled_columns(self, positions: Sequence[int]) -> dict[int, Arrow]:
        """The columns by position, less those that have neither a name nor a value."""
        return {
            i: cells
            for i, cells in zip(positions, self.load(positions), strict=True)
            if self.names[i] or len(encode(cells[:1]).distinct) or len(encode(cells).distinct)
        }

    def label(self, position: int) -> str:
        """A column's name or, if it has none, its position from 1."""
        return self.names[position] or str(position + 1)

    def matching(self, column: Column) -> list[int]:
        """The positions of the columns with this name, exactly or else nearly."""
        exact = [i for i, name in enumerate(self.names) if name == column]
        key = name_key(column)
        return exact or [i for i, name in enumerate(self.names) if name_key(name) == key]

    def find(self, column: Column) -> int:
        """The position, from 0, of the column with this name or this position from 1."""
        found = self.matching(column)
        if len(found) > 1:
            raise InputError(
                f"{self.name} has {len(found)} columns named {quoted(column)}. Give the position "
                f"of the one you mean: {' or '.join(str(i + 1) for i in found[:5])}."
            )
        if found:
            return found[0]
        if is_position(column) and 1 <= int(column) <= len(self.names):
            return int(column) - 1
        close = get_close_matches(str(column), self.names, n=1)
        hint = f" Did you mean {quoted(close[0])}?" if close else ""
        raise InputError(
            f"{self.name} has no column {quoted(column)}; its columns are {self.listing()}.{hint}"
        )

    def listing(self) -> str:
        """The columns, for a message."""
        if not any(self.names):
            return f"numbered 1 to {len(self.names):,}"
        return listing(map(self.label, range(len(self.names))))


def first_cells(column: Arrow) -> list[str]:
    cells = column[:SAMPLE_ROWS].to_pylist()
    return ["" if cell is None or cell != cell else str(cell) for cell in cells]


def levels_of(schema: pa.Schema) -> list[str]:
    """The columns in which pandas has stored its index."""
    stored = (schema.pandas_metadata or {}).get("index_columns", ())
    return [name for name in stored if isinstance(name, str)]


def by_row(name: str, rows_before: int = 0) -> Where:
    """Names the rows of a table that has no lines."""
    return lambda row: f"{name}, row {rows_before + row + 1:,}"
