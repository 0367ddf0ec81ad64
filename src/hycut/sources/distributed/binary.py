"""The binary form on many ranks. Each maps the file, and touches only its own rows and ids."""

from typing import Any

import numpy as np
import pyarrow as pa

from hycut.base import validation
from hycut.base.arrow import TEXT, Arrow, combined, to_numpy
from hycut.base.backends.mpi.backend import DistributedHypergraph
from hycut.base.backends.mpi.collectives import even_bounds, even_share, together
from hycut.base.errors import InputError, quoted
from hycut.base.ids import Ids
from hycut.base.progress import notice
from hycut.base.rows import Rows
from hycut.sources.distributed.assembly import assembled
from hycut.sources.distributed.files import FilePart, UnsplittableError
from hycut.sources.distributed.numbering import by_appearance
from hycut.sources.files.options import Options
from hycut.sources.files.streams import intact
from hycut.sources.formats.binary import check_version, loaded_ids, take_apart, undamaged
from hycut.sources.tables.arrow_ipc import open_mapped


def read_binary_part(file: FilePart, options: Options, mpi: Any) -> DistributedHypergraph:
    """Each rank takes a run of edges with an equal share of the pins."""
    comm = mpi.comm
    with together(comm):
        check_version(file)
        table = _mapped(file)
        with undamaged(file.name):
            stored = take_apart(_own_rows(table, comm))
        if stored.as_json:
            raise UnsplittableError(f"{file.name} has ids of mixed types", ".parquet")
        with undamaged(file.name):
            n_vertices = len(stored.vertices)
            validation.check_count("vertices", n_vertices)
            share = even_share(comm, n_vertices)
            vertex_ids, edge_ids = map(
                _checked, (stored.vertices[share.start : share.stop], stored.edges)
            )
            pins = validation.checked_indices(stored.pins, n_vertices, "vertex")
            offsets = validation.checked_offsets(stored.offsets, len(pins))
            weights, values = stored.arrays.get("weights"), stored.arrays.get("pin_weights")
            if weights is not None:
                weights = validation.checked_weights(
                    weights, len(edge_ids), "edge", lambda e: f"edge {quoted(edge_ids[e])}"
                )
            if values is not None:
                values = validation.checked_weights(values, len(pins), "pin", lambda _: "a pin")
    if not all(_are_distinct(comm, ids) for ids in (vertex_ids, edge_ids)):
        raise InputError(f"{file.name} is damaged: an id is listed twice.")
    unused = sorted(stored.arrays.keys() - {"weights", "pin_weights"})
    if unused := unused + ["attributes"] * bool(stored.attributes):
        notice(f"{file.name}: the ranks leave out its {', '.join(unused).replace('_', ' ')}.")
    edges = Rows(offsets, pins, n_vertices, values)
    return assembled(mpi, file.name, edges, weights, vertex_ids, edge_ids)


def _mapped(file: FilePart) -> pa.Table:
    with intact(file.name, "an Arrow file"):
        buffer, reader = open_mapped(file)
        if reader.num_record_batches == 1:
            batch = reader.get_batch(0)
            batch.validate()
            # What had to be unpacked lies outside the file's own bytes.
            address = batch.column("vertices").offsets.buffers()[1].address
            if 0 <= address - buffer.address < buffer.size:
                return pa.Table.from_batches([batch])
    raise UnsplittableError(f"{file.name} has been compressed or cut up by another program")


def _own_rows(table: pa.Table, comm: Any) -> pa.Table:
    offsets = to_numpy(combined(table["vertices"]).offsets)
    # Even if the offsets are damaged, the ranks' rows must cover the file for it to be noticed.
    shares = offsets[0] + even_bounds(int(offsets[-1] - offsets[0]), comm.size)[1:-1]
    bounds = np.sort([0, *offsets[:-1].searchsorted(shares), len(table)])
    return table[bounds[comm.rank] : bounds[comm.rank + 1]]


def _checked(ids: Arrow) -> Ids:
    ids.validate(full=True)
    loaded = loaded_ids(ids)
    return Ids(loaded if len(ids) else ids)


def _are_distinct(comm: Any, ids: Ids) -> bool:
    """Whether no two ranks have the same id, given that none has one twice."""
    spans = comm.allgather(
        ids.source if isinstance(ids.source, range) else None if ids else range(0)
    )
    if None not in spans:
        ends = [end for span in spans if span for end in (span.start, span.stop)]
        if ends == sorted(ends):
            return True
    values = ids.to_arrow()
    values = (
        values.cast(pa.int64(), safe=False)
        if pa.types.is_integer(values.type)
        else values.cast(TEXT)
    )
    return by_appearance(comm, "ids", values).size == comm.allreduce(len(ids))
