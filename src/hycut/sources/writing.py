"""`hycut.write`, and the writing of results."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from hycut.base.errors import InputError, quoted
from hycut.base.hypergraph import Hypergraph, is_distributed
from hycut.base.output import FilePath
from hycut.sources.distributed import spread_over
from hycut.sources.files.streams import writing
from hycut.sources.formats.catalog import FORMATS, losses, warn_of_losses
from hycut.sources.formats.targets import check_cell_ids, format_to_write
from hycut.sources.tables.formulas import announce_guarded, guarded
from hycut.sources.tables.writing import arrow_table, kind_of_table, write_batches


def write(
    hypergraph: Any, path: FilePath, *, format: str | None = None, backend: Any = None
) -> None:
    """Write a hypergraph to a file, all or nothing.

    A warning names whatever the format cannot hold. The binary form and HIF hold everything.

    Parameters
    ----------
    hypergraph : Hypergraph or DistributedHypergraph
        All ranks write a distributed one together: as a membership table, a list or binary.
    path : path, or "-" for standard output
        A final ``.gz``, ``.bz2`` or ``.zst`` compresses the file.
    format : str, optional
        By default the extension decides: "binary" for .arrow, "hif" for .json, "membership" for
        .csv, .tsv, .parquet and .xlsx, "list" for .txt, "hmetis" for .hgr, "matrix-market" for
        .mtx, and "simplices" for NAME-nverts.txt. There are also "d4m-triples" and "d4m-table".
    backend : "mpi" or Mpi, optional
        With it, `hypergraph` may instead map column names to this rank's rows of results.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "teams.txt")
    ...     write(Hypergraph([["amy", "bob"], ["bob", "carl"]]), path)
    ...     print(path.read_text(), end="")
    amy,bob
    bob,carl
    """
    if backend is not None and isinstance(hypergraph, Mapping):
        write_table(hypergraph, path, backend)
        return
    if is_distributed(hypergraph):
        from hycut.sources.distributed.writing import write_parts

        write_parts(hypergraph, path, format)
        return
    if not isinstance(hypergraph, Hypergraph):
        raise InputError(
            f"write takes a Hypergraph and then a path, not {quoted(hypergraph)} first."
        )
    format = format_to_write(path, format)
    chosen = FORMATS[format]
    for kind, ids in (("vertex", hypergraph.vertex_ids), ("edge", hypergraph.edge_ids)):
        if chosen.is_table or (format, kind) == ("list", "vertex"):
            check_cell_ids(kind, ids)
    lost = losses(hypergraph, chosen.lacks)
    warn_of_losses(lost, f"The format {format!r}", "; .arrow and .json hold everything")
    with writing(path) if chosen.streamed else contextlib.nullcontext(path) as target:
        chosen.load().write(hypergraph, target)


def write_table(
    columns: Mapping[str, Any], path: FilePath | None = None, backend: Any = None
) -> None:
    """Write columns of results, all or nothing, to `path` or as CSV to standard output.

    CSV and TSV hold no live formula. With the back end "mpi", each rank gives its own rows.
    """
    counts = []

    def batches() -> Iterator[dict[str, Any]]:
        # This runs only once it is safe for one rank alone to fail.
        table = arrow_table(columns)
        table, count = guarded(table) if kind_of_table(path)[0] == "text" else (table, 0)
        counts.append(count)
        yield dict(zip(table.column_names, table.columns, strict=True))

    if mpi := spread_over(backend):
        from hycut.sources.distributed.writing import write_table_parts

        write_table_parts(mpi.comm, batches(), path)
        counts = mpi.comm.allgather(sum(counts))
    else:
        write_batches(batches(), path)
    announce_guarded(sum(counts), path)
