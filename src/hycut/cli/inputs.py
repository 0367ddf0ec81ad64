"""The options that say how to read a hypergraph, shared by every command that takes one."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from hycut.base.errors import InputError
from hycut.base.wording import extent
from hycut.cli.terminal import say
from hycut.sources.files.options import AmbiguousError
from hycut.sources.files.parts import paths_in

if TYPE_CHECKING:
    from hycut.base.hypergraph import Hypergraph

INPUT = Group("Input")


@Parameter(name="*", group=INPUT)
@dataclass(frozen=True, kw_only=True)
class Source:
    """How to read the input.

    Parameters
    ----------
    format
        membership, table, list, one-hot, hmetis, metis, konect, gmt, npz, matrix-market, simplices,
        hif, d4m-triples, d4m-table or binary. By default the file and the other options decide.
    vertex
        The column of vertices, by name or position from 1. For a matrix: rows or columns.
    edge
        The column of edges.
    weight
        The column of edge weights.
    pin_weight
        The column that weights each vertex within its edge. Repeated rows add up.
    skip_negative
        Leave out the rows whose weight is negative, such as returns.
    name
        The column of the vertices' display names.
    edge_name
        The same for the edges.
    split
        What separates the vertices when one cell lists several, such as ';'.
    edge_split
        The same for a cell that lists several edges.
    id
        With --format table, list or one-hot, the column that names the rows.
    ignore
        A column to leave out; repeat for more. For a matrix, 'values' leaves out its values.
    missing
        With --format table, what stands for a missing value; repeat for more. Default: '?'.
    bins
        With --format table, how many ranges a continuous column is cut into. Default: 5.
    header
        Whether the first row names the columns, if that is not plain.
    separator
        What is between cells, if that is not plain.
    decimal
        The decimal mark, if that is not plain.
    sheet
        The sheet of a workbook.
    encoding
        The encoding of the text. Default: UTF-8.
    """

    format: str | None = None
    vertex: str | None = None
    edge: str | None = None
    weight: str | None = None
    pin_weight: str | None = None
    skip_negative: bool = False
    name: str | None = None
    edge_name: str | None = None
    split: str | None = None
    edge_split: str | None = None
    id: str | None = None
    ignore: Annotated[list[str] | None, Parameter(json_list=False)] = None
    missing: Annotated[list[str] | None, Parameter(json_list=False)] = None
    bins: int | None = None
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    separator: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    def read(
        self, file: Path, *, quiet: bool = False, backend: str = "cpu", **more: Any
    ) -> "Hypergraph":
        """Read `file`, with `more` options of `hycut.read`. Unless `quiet`, say what it held."""
        import pyarrow as pa

        from hycut.sources.reading import read

        with asking(file):
            hypergraph = read(file, backend=backend, **asdict(self), **more)
        pa.default_memory_pool().release_unused()
        if not quiet:
            weighted = ", with weights," if _is_weighted(hypergraph, backend) else ""
            name = "standard input" if str(file) == "-" else file
            say(f"Read {extent(hypergraph)}{weighted} from {name}.")
        return hypergraph

    def files(self, file: Path) -> list[Path]:
        """Every file that reading `file` may open, so that no output replaces one."""
        from hycut.sources.files.names import companions, format_of

        if str(file) == "-":
            return [Path("/dev/stdin")]
        if (self.format or format_of(file)) == "simplices":
            return [file, *companions(file).values()]
        return paths_in(file)


DEFAULT_SOURCE = Source()


def _is_weighted(hypergraph: Any, backend: str) -> bool:
    if backend != "mpi":
        return hypergraph.pin_weights is not None or (hypergraph.weights != 1).any()
    own = hypergraph.own_edges.values is not None or (hypergraph.own_weights != 1).any()
    return any(hypergraph.backend.comm.allgather(own))


@contextlib.contextmanager
def asking(file: Path) -> Iterator[None]:
    """Put any question about `file` as commands to choose from."""
    try:
        yield
    except AmbiguousError as error:
        # If hycut runs inside another program, its arguments are not ours.
        typed = sys.argv[1:] if file in map(Path, sys.argv[1:]) else ["...", str(file)]
        raise InputError(error.as_commands(["hycut", *typed])) from None
