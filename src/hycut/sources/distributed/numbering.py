"""Numbering the ids that the ranks have met, just as one process would.

Each id has a keeper, the one rank that hears of it from all the others. Ranks' parts are in the
order of the file, and so is what reaches a keeper.
"""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrays import Array, frozen
from hycut.base.arrow import TEXT, Arrow, bytes_of, to_arrow, to_numpy
from hycut.base.backends.mpi.collectives import joined, owned_range
from hycut.base.jit import lean_kernel
from hycut.base.validation import check_count
from hycut.sources.distributed.exchange import Route
from hycut.sources.distributed.files import UnsplittableError
from hycut.sources.tables.cells import hashed

_SAMPLES = 256


class Numbering(NamedTuple):
    """The `numbers` of this rank's ids, and its run of all `size` ids, which may be any length."""

    numbers: Array
    ids: Arrow
    size: int


def of_one_type(comm: Any, name: str, ids: Arrow) -> Arrow:
    """`ids` in the type that the other ranks have, which an empty part cannot know."""
    types = {kind for kind in comm.allgather(ids.type if len(ids) else None) if kind is not None}
    if len(types) > 1:
        raise UnsplittableError(f"{name} has ids that are floating-point numbers, not all whole")
    return ids if len(ids) else pa.nulls(0, types.pop() if types else TEXT)


def by_appearance(comm: Any, what: str, distinct: Arrow) -> Numbering:
    """Number ids as they first appear."""
    route = Route(
        comm, (_digests(distinct) >> np.uint64(32)) * np.uint64(comm.size) >> np.uint64(32)
    )
    codes = hashed(route.ids_there(distinct)).codes
    is_first = codes > np.maximum.accumulate(np.append(np.int32(-1), codes))[:-1]
    is_new = route.back(is_first)
    own, size = _counted(comm, what, int(is_new.sum()))
    numbers = np.zeros(len(distinct), np.uint32)
    numbers[is_new] = np.arange(own.start, own.stop)
    numbers = route.back(route.there(numbers)[is_first][codes])
    return Numbering(numbers, distinct.filter(to_arrow(is_new)), size)


def as_vertices(comm: Any, distinct: Arrow) -> Numbering:
    """Number whole numbers in ascending order, and other ids as they first appear."""
    is_whole = distinct.type != TEXT or to_numpy(pc.ascii_is_decimal(distinct)).all()
    if not all(comm.allgather(is_whole)):
        return by_appearance(comm, "vertices", distinct)
    # A sample sort: the keepers' ranges are cut at quantiles.
    keys = to_numpy(distinct.cast(pa.float64(), safe=False))
    sample = np.sort(joined(comm, keys[:: len(keys) // _SAMPLES + 1]))
    cuts = sample[np.arange(1, comm.size) * len(sample) // comm.size] if len(sample) else sample
    route = Route(comm, cuts.searchsorted(keys, "right"))
    kept = hashed(route.ids_there(distinct)).ascending_if_whole()
    own, size = _counted(comm, "vertices", len(kept.distinct))
    return Numbering(route.back((kept.codes + own.start).astype(np.uint32)), kept.distinct, size)


def _counted(comm: Any, what: str, count: int) -> tuple[range, int]:
    size = comm.allreduce(count)
    check_count(what, size)
    return owned_range(comm, count), size


def _digests(ids: Arrow) -> Array:
    if pa.types.is_integer(ids.type):
        digests = to_numpy(ids).astype(np.uint64)
    else:
        digests, data = np.empty(len(ids), np.uint64), np.frombuffer(bytes_of(ids), np.uint8)
        _fnv(frozen(data), frozen(to_numpy(pc.binary_length(ids.cast(TEXT)))), digests)
    return digests * np.uint64(0x9E3779B97F4A7C15)


@lean_kernel
def _fnv(data: Array, sizes: Array, digests: Array) -> None:
    """The FNV-1a hash of each text."""
    start = 0
    for row in range(len(sizes)):
        digest = np.uint64(0xCBF29CE484222325)
        for at in range(start, start + sizes[row]):
            digest = (digest ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
        digests[row], start = digest, start + sizes[row]
