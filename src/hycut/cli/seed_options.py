"""The options that name seeds, and finding the vertices that a user has named."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from hycut.base.errors import InputError, quoted

if TYPE_CHECKING:
    from hycut.base.arrays import Array
    from hycut.base.hypergraph import Hypergraph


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
        from hycut.sources.tables.side_files import read_seeds

        return read_seeds(self.seed_file, hypergraph.vertex_ids, encoding) if self.seed_file else []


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
