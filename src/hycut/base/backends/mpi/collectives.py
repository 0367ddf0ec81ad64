"""MPI's collectives on NumPy arrays of any length."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from hycut.base.arrays import Array, offsets_of
from hycut.base.errors import HycutError, LimitError, MissingExtraError, require
from hycut.base.memory import available_memory, check_memory
from hycut.base.rows import MAX_INDEX, Rows

try:
    MPI = require("mpi4py.MPI", "mpi")
except RuntimeError as error:
    raise MissingExtraError(
        "mpi4py finds no MPI library. Load your cluster's, or run: pip install mpich"
    ) from error


def reduced(comm: Any, partial: Any, operation: Any = MPI.SUM) -> Array:
    """The sum, or the like, of an array over all ranks."""
    array = np.array(partial, order="C")
    array = array.astype(np.int64) if array.dtype == bool else array
    comm.Allreduce(MPI.IN_PLACE, array.reshape(-1), operation)
    return array


def joined(comm: Any, piece: Array) -> Array:
    """Every rank's rows, end to end."""
    counts = np.array(comm.allgather(len(piece)))
    whole = np.empty((counts.sum(), *piece.shape[1:]), piece.dtype)
    if whole.size:
        with row_type(whole) as row:
            comm.Allgatherv([np.ascontiguousarray(piece), row], [whole, counts, row])
    return whole


def exchanged(comm: Any, rows: Array, counts: Sequence[int] | Array) -> Array:
    """Send the next ``counts[r]`` rows to rank r. Returns what arrives, in order of rank."""
    sent = np.asarray(counts, np.int64)
    received = np.empty_like(sent)
    comm.Alltoall(sent, received)
    out = np.empty((received.sum(), *rows.shape[1:]), rows.dtype)
    with row_type(out) as row:
        comm.Alltoallv([np.ascontiguousarray(rows), sent, row], [out, received, row])
    return out


def sent(comm: Any, rows: Rows, counts: Array, n_columns: int) -> Rows:
    """Send the next ``counts[r]`` rows to rank r."""
    entries = np.diff(rows.offsets[offsets_of(counts)])
    values = None if rows.values is None else exchanged(comm, rows.values, entries)
    sizes = exchanged(comm, rows.sizes, counts)
    return Rows(offsets_of(sizes), exchanged(comm, rows.indices, entries), n_columns, values)


def owned_range(comm: Any, count: int) -> range:
    """This rank's numbers, when each rank in turn takes the next `count`."""
    bounds = offsets_of(np.array(comm.allgather(count)))
    return range(int(bounds[comm.rank]), int(bounds[comm.rank + 1]))


def even_bounds(count: int, n_parts: int) -> Array:
    """Where each of `n_parts` equal runs of `count` things starts, then `count`."""
    return np.arange(n_parts + 1) * count // n_parts


def even_share(comm: Any, count: int) -> range:
    """This rank's run, when `count` things are shared equally."""
    return range(*even_bounds(count, comm.size)[comm.rank : comm.rank + 2].tolist())


def reserve(comm: Any, job: str, needed: float) -> None:
    """Refuse `job` on all ranks if any of them cannot have the bytes that it needs."""

    def available() -> float:
        names = comm.allgather(MPI.Get_processor_name())
        return comm.allreduce(available_memory() / names.count(names[comm.rank]), MPI.MIN)

    way_out = "Ask for less, or use more machines."
    check_memory(f"{job}, on each rank,", comm.allreduce(needed, MPI.MAX), available, way_out)


def check_share(comm: Any, n_pins: int) -> None:
    """Refuse on all ranks if one has more pins to sort than 32-bit positions can number."""
    if (most := comm.allreduce(n_pins, MPI.MAX)) > MAX_INDEX:
        raise LimitError(
            f"One rank would have to sort {most:,} pins, and the limit is {MAX_INDEX:,}. "
            "Use more ranks."
        )


class _SharedError(Exception):
    """Carries an error that all ranks have already heard of."""


@contextlib.contextmanager
def together(comm: Any) -> Iterator[None]:
    """Work that may fail on some ranks only. The error of the lowest is then raised on all.

    The only collective allowed inside is `pooled`: a rank that fails meets the others at their next
    call of it, or at the end.
    """
    try:
        try:
            yield
        except (HycutError, OSError) as error:
            pooled(comm, None, error)
        pooled(comm, None)
    except _SharedError as shared:
        raise shared.args[0] from None


def pooled(comm: Any, value: Any, error: Exception | None = None) -> list[Any]:
    """Every rank's small `value`, inside `together`."""
    values, errors = zip(*comm.allgather((value, error)), strict=True)
    if failed := [found for found in errors if found is not None]:
        raise _SharedError(failed[0])
    return list(values)


@contextlib.contextmanager
def row_type(array: Array) -> Iterator[Any]:
    """One row of `array` as MPI's unit, so that counts stay small however wide it is."""
    row = MPI.BYTE.Create_contiguous(array.itemsize * int(np.prod(array.shape[1:]))).Commit()
    try:
        yield row
    finally:
        row.Free()
