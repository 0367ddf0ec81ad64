"""Writing one ordinary file from many ranks.

The ranks prepare their own pieces at the same time, and pass them in turn to the first rank, which
alone touches the file. That also serves gzip, pipes and standard output.
"""

import io
import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrays import Array
from hycut.base.arrow import TEXT, Arrow, bytes_of, slices, to_arrow, to_numpy
from hycut.base.backends.mpi.backend import DistributedHypergraph
from hycut.base.backends.mpi.collectives import owned_range, together
from hycut.base.ids import Ids
from hycut.base.output import FilePath, check_output
from hycut.sources.distributed.assembly import own_hypergraph
from hycut.sources.distributed.exchange import Route
from hycut.sources.files.streams import writing
from hycut.sources.formats import edge_list
from hycut.sources.formats.binary import Stored, write_stored
from hycut.sources.formats.catalog import FORMATS, losses, warn_of_losses
from hycut.sources.formats.membership.writing import membership_batches
from hycut.sources.formats.targets import check_cell_ids, format_to_write
from hycut.sources.tables.writing import (
    BATCH_ROWS,
    arrow_table,
    header_line,
    kind_of_table,
    table_lines,
    write_batches,
)

_PIECE_BYTES = 2**24
_PAUSE_SECONDS = 2e-4
_TAG = 7


def write_parts(part: DistributedHypergraph, path: FilePath, format: str | None) -> None:
    """`hycut.write` for a distributed hypergraph."""
    comm, format = part.backend.comm, format_to_write(path, format, in_parts=True)
    with together(comm):
        if comm.rank == 0 and os.fspath(path) != "-":
            check_output(path)
    weighted = any(comm.allgather(bool((part.own_weights != 1).any())))
    if format == "binary":
        _write_binary(part, path, weighted)
        return
    own, numbers = own_hypergraph(part)
    lost = _lost(part, losses(own, FORMATS[format].lacks), numbers)
    with together(comm):
        check_cell_ids("vertex", own.vertex_ids)
        if format == "membership":
            check_cell_ids("edge", own.edge_ids)
    warn_of_losses(lost, f"The format {format!r}", "; .arrow holds everything")
    if format == "membership":
        write_table_parts(comm, membership_batches(own, weighted), path)
        return
    among_numbers = any(comm.allgather(edge_list.has_numbers(own)))
    with together(comm):
        edge_list.write(own, lines := io.BytesIO(), among_numbers, comm.rank == 0)
    lines.seek(0)
    _write_text(comm, iter(lambda: b"".join(lines.readlines(_PIECE_BYTES)), b""), path)


def _lost(part: DistributedHypergraph, own_losses: list[str], numbers: Array) -> list[str]:
    """Put right the two losses that a rank cannot judge from its own edges."""
    comm, edges, ids = part.backend.comm, part.edge_range, part.own_edge_ids.to_arrow().cast(TEXT)
    lost = list(dict.fromkeys(loss for some in comm.allgather(own_losses) for loss in some))
    if "edge ids" in lost:
        counts = (to_arrow(np.arange(edges.start, edges.stop) + first) for first in (0, 1))
        if np.all(comm.allgather([ids.equals(c.cast(TEXT)) for c in counts]), axis=0).any():
            lost.remove("edge ids")
    bounds = np.array([0, *comm.allgather(part.vertex_range.stop)])
    used = np.zeros(len(part.vertex_range), bool)
    used[Route.by_bounds(comm, numbers, bounds).there(numbers) - part.vertex_range.start] = True
    return lost + ["isolated vertices"] * (not all(comm.allgather(used.all())))


def write_table_parts(
    comm: Any, batches: Iterable[Mapping[str, Any]], path: FilePath | None
) -> None:
    """Like `write_batches`, with the ranks' rows end to end. Each has at least one batch."""
    container, separator = kind_of_table(path)
    tables = map(arrow_table, batches)
    if container == "text":
        lines: list[bytes] = []
        with together(comm):
            for table in tables:
                if comm.rank == 0 and not lines:
                    lines.append(bytes(header_line(table.column_names, separator)))
                lines += map(bytes, table_lines([table], separator))
        _write_text(comm, lines, path)
        return

    def packed(table: pa.Table) -> Iterator[Any]:
        # A slice would be pickled with all of the buffers that it points into.
        for start in range(0, max(len(table), 1), BATCH_ROWS):
            rows = np.arange(start, min(start + BATCH_ROWS, len(table)))
            yield dict(zip(table.column_names, table.take(to_arrow(rows)).columns, strict=True))

    pieces = (piece for table in tables for piece in packed(table))
    _in_turn(comm, pieces, lambda arriving: write_batches(arriving, path))


def _write_text(comm: Any, pieces: Iterable[bytes], path: FilePath | None) -> None:
    def write(arriving: Iterator[bytes]) -> None:
        with writing(path) as stream:
            for piece in arriving:
                stream.write(piece)

    _in_turn(comm, pieces, write)


def _write_binary(part: DistributedHypergraph, path: FilePath, weighted: bool) -> None:
    """The file is one record batch, so its arrays are first joined on disk beside it."""
    comm, edges = part.backend.comm, part.own_edges
    is_file = os.fspath(path) != "-" and (Path(path).is_file() or not Path(path).exists())
    folder = Path(path).resolve().parent if is_file else None

    def spooled(array: Array) -> Any:
        data, whole = np.ascontiguousarray(array).view(np.uint8), [np.empty(0, np.uint8)]

        def write(arriving: Iterator[Any]) -> None:
            with tempfile.TemporaryFile(dir=folder) as spool:
                spool.writelines(arriving)
                spool.flush()
                whole[0] = np.memmap(spool, np.uint8, "r") if spool.tell() else whole[0]

        _in_turn(comm, np.array_split(data, len(data) // _PIECE_BYTES + 1), write)
        return whole[0].view(array.dtype)

    def offsets(sizes: Array) -> Array:
        ends = owned_range(comm, int(sizes.sum())).start + sizes.cumsum()
        return spooled(np.append(0, ends) if comm.rank == 0 else ends)

    def ids(own: Ids) -> Arrow:
        values = own.to_arrow()
        if pa.types.is_integer(values.type):
            return to_arrow(spooled(to_numpy(values)))
        data = spooled(np.frombuffer(bytes_of(values), np.uint8))
        ends = offsets(to_numpy(pc.binary_length(values.cast(TEXT))))
        return slices(data, ends) if comm.rank == 0 else None

    arrays = {"weights": part.own_weights if weighted else None, "pin_weights": edges.values}
    stored = Stored(
        offsets(edges.sizes),
        spooled(edges.indices),
        ids(part.vertex_ids),
        ids(part.own_edge_ids),
        {name: spooled(array) for name, array in arrays.items() if array is not None},
    )
    with together(comm):
        if comm.rank == 0:
            with writing(path) as stream:
                write_stored(stored, stream)


def _in_turn(comm: Any, pieces: Iterable[Any], write: Callable[[Iterator[Any]], None]) -> None:
    """On the first rank, call `write` on every rank's `pieces`. It asks for them one at a time."""

    def arriving() -> Iterator[Any]:
        yield from pieces
        for rank in range(1, comm.size):
            while True:
                comm.send(True, rank, _TAG)
                if (piece := _received(comm, rank)) is None:
                    break
                if isinstance(piece, Exception):
                    raise piece
                yield piece

    with together(comm):
        if comm.rank > 0:
            _offer(comm, iter(pieces))
        else:
            try:
                write(arriving())
            finally:
                for rank in range(1, comm.size):
                    comm.send(False, rank, _TAG)


def _offer(comm: Any, pieces: Iterator[Any]) -> None:
    """Send a piece whenever asked. An error goes too: the first rank has a file to remove."""
    while True:
        try:
            ready = next(pieces, None)
        except Exception as error:
            ready = error
        if not _received(comm, 0):
            return
        comm.send(ready, 0, _TAG)


def _received(comm: Any, rank: int) -> Any:
    """A call of MPI's that blocks would hold up Ctrl-C, and the removal of a temporary file."""
    while not comm.iprobe(rank, _TAG):
        time.sleep(_PAUSE_SECONDS)
    return comm.recv(None, rank, _TAG)
