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
class ClusterFiles:
    """Files for the edges' clusters, the overlap and a profile.

    Parameters
    ----------
    edge_output
        A file for each edge's cluster, which is the one with the largest share of it.
    memberships
        A file for each vertex's share in each cluster that it goes with.
    edge_memberships
        A file for each edge's mix of clusters.
    profile
        A column of the input that takes no part, and on which the clusters are compared; repeat for
        more. It may be a product, such as 'quantity*price'.
    profile_output
        A file for the means and shares of the --profile columns in each cluster.
    """

    edge_output: File = None
    memberships: File = None
    edge_memberships: File = None
    profile: Annotated[list[str] | None, Parameter(json_list=False, group=FILES)] = None
    profile_output: File = None

    @property
    def paths(self) -> dict[str, Path | None]:
        if self.profile_output is not None and not self.profile:
            raise InputError("Name the columns for --profile-output with --profile.")
        return {name: path for name, path in asdict(self).items() if name != "profile"}

    def write(self, result: "Labelled") -> None:
        for option, path in self.paths.items():
            if path is not None and option == "profile_output":
                write_result(result.profile().columns(), path)
            elif path is not None:
                columns = result.columns("edges" if option == "edge_output" else option)
                write_result(as_cells(columns), path)


NO_FILES = ClusterFiles()


def as_cells(columns: dict[str, Any]) -> dict[str, Any]:
    """Columns for a file: a list of ids becomes one cell of text, and a share has six digits."""

    def cells(name: str, column: Any) -> Any:
        if isinstance(column, list) and name != "name":
            return ["; ".join(map(str, ids)) for ids in column]
        return column.round(_DIGITS) if name in ("confidence", "share", "lift") else column

    return {name: cells(name, column) for name, column in columns.items()}


def read_clusters(path: Path, *known: "Ids", in_full: bool = False) -> dict[Any, int]:
    """The clusters in a file, under the ids of the `known` vertices where those are spelt alike.

    With `in_full`, a file of one column must have a line for each vertex.
    """
    import numpy as np

    from hycut.base.arrow import as_whole, texts
    from hycut.sources.tables.labels import read_labels
    from hycut.sources.tables.side_files import find_text

    table = read_labels(path, known[0])
    if in_full and table.n_lines not in (None, len(known[0])):
        raise InputError(f"{path} has {table.n_lines:,} lines for {len(known[0]):,} vertices.")
    ids = table.ids.array.astype(object)
    for vertices in known:
        positions = find_text(vertices, table.ids)
        ids[positions >= 0] = vertices.array[positions[positions >= 0]]
    try:
        numbers = np.array(
            list(map(int, as_whole(texts(table.labels.tolist())).to_pylist())), np.int64
        )
        return dict(zip(ids.tolist(), numbers.tolist(), strict=True))
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{path}: clusters must be whole numbers ({quoted(str(error))})."
        ) from None
