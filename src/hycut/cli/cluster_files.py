"""The further files of the commands that put vertices in clusters, and reading clusters back."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from hycut.base.errors import InputError, quoted
from hycut.cli.outputs import write_result

if TYPE_CHECKING:
    from hycut.base.ids import Ids
    from hycut.tasks.labelled import Labelled

FILES = Group("Further files")
File = Annotated[Path | None, Parameter(allow_leading_hyphen=True, group=FILES)]

_DIGITS = 6


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ShareFiles:
    """Files for the edges' clusters and for the overlap.

    Parameters
    ----------
    edge_output
        A file for each edge's cluster, which is the one with the largest share of it.
    memberships
        A file for each vertex's share in each cluster that it goes with.
    edge_memberships
        A file for each edge's mix of clusters.
    """

    edge_output: File = None
    memberships: File = None
    edge_memberships: File = None

    @property
    def paths(self) -> dict[str, Path | None]:
        return asdict(self)

    def write(self, result: "Labelled") -> None:
        for option, path in self.paths.items():
            if path is not None:
                columns = result.columns("edges" if option == "edge_output" else option)
                write_result(as_cells(columns), path)


NO_SHARE_FILES = ShareFiles()


def as_cells(columns: dict[str, Any]) -> dict[str, Any]:
    """Columns for a file: a list of ids becomes one cell of text, and a share has six digits."""

    def cells(name: str, column: Any) -> Any:
        if isinstance(column, list) and name != "name":
            return ["; ".join(map(str, ids)) for ids in column]
        return column.round(_DIGITS) if name in ("confidence", "share", "lift") else column

    return {name: cells(name, column) for name, column in columns.items()}


def read_clusters(path: Path, *known: "Ids") -> dict[Any, int]:
    """The clusters in a file, under the ids of the `known` vertices where those are spelt alike."""
    import numpy as np

    from hycut.sources.tables.labels import read_labels
    from hycut.sources.tables.side_files import find_text

    table = read_labels(path, known[0])
    ids = table.ids.array.astype(object)
    for vertices in known:
        positions = find_text(vertices, table.ids)
        ids[positions >= 0] = vertices.array[positions[positions >= 0]]
    try:
        return dict(zip(ids.tolist(), table.labels.astype(np.int64).tolist(), strict=True))
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{path}: clusters must be whole numbers ({quoted(str(error))})."
        ) from None
