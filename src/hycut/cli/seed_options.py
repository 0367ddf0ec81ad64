"""The options that name seeds, and finding the vertices that a user has named."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from hycut.base.errors import InputError, quoted
from hycut.cli.terminal import say

if TYPE_CHECKING:
    from hycut.base.arrays import Array
    from hycut.base.hypergraph import Hypergraph

_HEADINGS = {"vertex", "vertices", "seed", "seeds", "id", "name"}


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class SeedOptions:
    """Where a diffusion starts.

    Parameters
    ----------
    seed
        The name of a vertex to start from; repeat for more.
    seed_file
        A file of such names: one on each line, or a table with the column vertex.
    """

    seed: Annotated[list[str] | None, Parameter(json_list=False)] = None
    seed_file: Path | None = None

    def files(self) -> list[Path]:
        """The files that `ids` reads."""
        return [self.seed_file] if self.seed_file else []

    def ids(self, hypergraph: "Hypergraph", encoding: str | None) -> list[Any]:
        """The vertices that were named."""
        positions = find_named(
            hypergraph, [*(self.seed or []), *self._listed(hypergraph, encoding)], "seed"
        )
        return hypergraph.vertex_ids.take(positions).array.tolist()

    def _listed(self, hypergraph: "Hypergraph", encoding: str | None) -> list[str]:
        from hycut.sources.tables.side_files import find_text, read_columns

        if self.seed_file is None:
            return []
        table = read_columns(self.seed_file, header=False, encoding=encoding).table
        columns = [column.to_pylist() for column in table.columns]
        if len(columns) > 1:
            headings = [str(cells[0]).lower() for cells in columns]
            wanted = {"vertex"} if "vertex" in headings else _HEADINGS
            columns = [cells for cells in columns if str(cells[0]).lower() in wanted]
            if len(columns) != 1:
                raise InputError(
                    f"{self.seed_file} has {table.num_columns} columns. Call one vertex, or give "
                    "one seed on each line, in double quotes if its name holds a separator."
                )
            say(f"{self.seed_file}: only the column {quoted(columns[0].pop(0))} is read.")
            return list(filter(None, columns[0]))
        names = columns[0]
        # Only a known heading is skipped: any other first line could be a misspelt seed.
        unknown = find_text(hypergraph.vertex_ids, names) < 0
        for line, name in enumerate(names):
            if not unknown[line]:
                break
            if name.lower() in _HEADINGS:
                return names[line + 1 :]
        if unknown[0]:
            raise InputError(
                f"{self.seed_file}: unknown seed {quoted(names[0])}. If that is a header, remove "
                "it or call the column vertex."
            )
        return names


NO_SEEDS = SeedOptions()


def find_named(hypergraph: "Hypergraph", names: list[str], option: str) -> "Array":
    """The positions of the vertices given to `option`, such as "seed" for ``--seed``."""
    from hycut.sources.tables.side_files import find_text

    positions = find_text(hypergraph.vertex_ids, names)
    if len(unknown := (positions < 0).nonzero()[0]):
        name = names[unknown[0]]
        more = f" (and {len(unknown) - 1:,} more)" if len(unknown) > 1 else ""
        hint = f" Repeat --{option} for each vertex." if "," in name else ""
        raise InputError(f"Unknown {option} {quoted(name)}{more}.{hint}")
    return positions
