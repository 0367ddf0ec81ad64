"""Matching and joining two lists of ids, for hypergraphs that change."""

import numpy as np

from hycut.base.arrays import Array
from hycut.base.ids import Ids, id_array


def positions_in(known: Ids, wanted: Ids) -> Array:
    """The position in `known` of each of `wanted`, or -1."""
    if known.source is wanted.source:
        return np.arange(len(known))
    if hasattr(known.source, "type") and known.source.type == getattr(wanted.source, "type", None):
        import pyarrow.compute as pc

        from hycut.base.arrow import to_numpy

        return to_numpy(pc.index_in(wanted.source, value_set=known.source), null=-1).astype(int)
    ours, theirs = known.array, wanted.array
    if ours.dtype == object or ours.dtype != theirs.dtype or not len(ours):
        return known.find(theirs.tolist())
    order = np.argsort(ours, kind="stable")
    found = order[np.minimum(ours[order].searchsorted(theirs), len(ours) - 1)]
    return np.where(ours[found] == theirs, found, -1)


def positions_as_text(known: Ids, wanted: Ids) -> Array:
    """`positions_in`, where 7, "7" and "7.0" are alike unless there is an exact match.

    A file's ids are text, a frame's may be integers, and pandas saves those as floats beside a gap.
    """
    positions = positions_in(known, wanted)
    if len(lost := np.flatnonzero(positions < 0)):
        from hycut.base.arrow import TEXT, as_whole

        plain = (Ids(as_whole(ids.to_arrow().cast(TEXT))) for ids in (known, wanted.take(lost)))
        positions[lost] = positions_in(*plain)
    return positions


def union(first: Ids, second: Ids) -> Ids:
    """`first`, then those of `second` that it lacks."""
    new = second.array[positions_in(first, second) < 0]
    if not len(new):
        return first
    if first.array.dtype == new.dtype:
        return Ids(np.append(first.array, new))
    return Ids(id_array(first.array.tolist() + new.tolist()))


def unused_numbers(ids: Ids, count: int) -> Ids:
    """The next `count` integers after every integer among `ids`."""
    numbers = ids.array
    if numbers.dtype == object:
        numbers = np.array([len(ids) - 1, *filter(lambda id_: isinstance(id_, int), numbers)])
    start = int(numbers.max()) + 1 if len(numbers) else 0
    return Ids(range(start, start + count))
