"""Between a distributed hypergraph and the ordinary one that a rank's own edges make."""

from itertools import pairwise
from typing import Any

import numpy as np

from hycut.base.arrays import Array, frozen
from hycut.base.arrow import Arrow
from hycut.base.backends.mpi.backend import DistributedHypergraph
from hycut.base.backends.mpi.collectives import check_share, together
from hycut.base.errors import InputError
from hycut.base.hypergraph import Hypergraph
from hycut.base.ids import Ids
from hycut.base.rows import Rows
from hycut.sources.distributed.exchange import looked_up

_BATCH_PINS = 2**14


def assembled(
    mpi: Any, name: str, edges: Rows, weights: Array | None, vertex_ids: Any, edge_ids: Any
) -> DistributedHypergraph:
    """The hypergraph of each rank's whole `edges`, with repeated pins merged."""
    weights = np.ones(edges.n_rows) if weights is None else weights
    part = DistributedHypergraph(mpi, edges, frozen(weights), Ids(vertex_ids), Ids(edge_ids))
    if not any(mpi.comm.allgather(_has_repeats(edges))):
        return part
    try:
        own, numbers = own_hypergraph(part)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    merged = Rows(own.offsets, numbers[own.pins], edges.n_columns, own.pin_weights)
    return DistributedHypergraph(mpi, merged, own.weights, part.vertex_ids, part.own_edge_ids)


def own_hypergraph(part: DistributedHypergraph) -> tuple[Hypergraph, Array]:
    """This rank's edges on the vertices in them, and those vertices' numbers in the whole."""
    comm, edges = part.backend.comm, part.own_edges
    check_share(comm, len(edges.indices))
    keys = _sorted_pairs(edges.indices, np.arange(len(edges.indices), dtype=np.uint32))
    ascending = (keys >> np.uint64(32)).astype(np.uint32)
    is_new = np.ones(len(keys), bool)
    np.not_equal(ascending[1:], ascending[:-1], out=is_new[1:])
    numbers, pins = ascending[is_new], np.empty(len(keys), np.uint32)
    pins[keys.astype(np.uint32)] = is_new.cumsum(dtype=np.uint32) - np.uint32(1)
    del keys, ascending
    ids: Arrow = looked_up(comm, part.vertex_ids.to_arrow(), numbers)
    with together(comm):
        extras: dict[str, Any] = {"weights": part.own_weights, "pin_weights": edges.values}
        own = Hypergraph.from_arrays(
            edges.offsets, pins, ids, part.own_edge_ids, copy=False, add_repeats=True, **extras
        )
    return own, numbers


def _has_repeats(edges: Rows) -> bool:
    """By sorting, since a transpose would take memory for every vertex of the whole."""
    starts = np.unique(edges.offsets.searchsorted(np.arange(0, len(edges.indices), _BATCH_PINS)))
    for first, last in pairwise([*starts, edges.n_rows]):
        offsets = edges.offsets[first : last + 1]
        owners = np.repeat(np.arange(last - first), np.diff(offsets))
        keys = _sorted_pairs(owners, edges.indices[offsets[0] : offsets[-1]])
        if (keys[1:] == keys[:-1]).any():
            return True
    return False


def _sorted_pairs(high: Array, low: Array) -> Array:
    keys = high.astype(np.uint64)
    keys <<= np.uint64(32)
    keys |= low
    keys.sort()
    return keys
