"""Checks that stand between users' arrays and the kernels, which trust what they are given."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from hycut.base.arrays import Array, frozen
from hycut.base.errors import InputError, LimitError
from hycut.base.jit import lean_kernel
from hycut.base.rows import MAX_INDEX, Rows
from hycut.base.threads import parallel


def check_count(what: str, count: int) -> None:
    """Refuse more vertices or edges than an index can number."""
    if count > MAX_INDEX:
        raise LimitError(f"{count:,} {what} are more than the limit of {MAX_INDEX:,}.")


def checked_weights(weights: Any, count: int, what: str, name: Callable[[int], str]) -> Array:
    """A read-only float64 copy of `count` weights. `name` describes the owner of a bad one."""
    try:
        if np.iscomplexobj(weights):
            raise TypeError("they are complex")
        array = np.array(weights, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The {what} weights must be real numbers: {error}.") from None
    if array.shape != (count,):
        raise InputError(f"Expected {count:,} {what} weights, one each, not shape {array.shape}.")
    if count and not (array.min() >= 0 and array.max() < np.inf):
        bad = int(np.argmin((array >= 0) & (array < np.inf)))
        raise InputError(
            f"{name(bad)} has weight {array[bad]:g}; weights must be finite and not negative."
        )
    return frozen(array)


def checked_indices(indices: Any, count: int, what: str) -> Array:
    """`indices` as uint32, if all lie in ``range(count)``."""
    indices = np.asarray(indices)
    if indices.ndim != 1 or (indices.size and indices.dtype.kind not in "iu"):
        raise InputError(f"The {what} indices must be a flat array of integers.")
    # Seen as unsigned, negative numbers are too large, so one pass finds both faults.
    unsigned = indices.view(np.uint32) if indices.dtype == np.int32 else indices
    if indices.size and (
        unsigned.max() >= count or (unsigned.dtype.kind == "i" and indices.min() < 0)
    ):
        bad = indices[np.argmax((indices < 0) | (indices >= count))]
        raise InputError(f"The {what} index {bad} is out of range; there are {count:,}.")
    return unsigned.astype(np.uint32, copy=False)


def checked_offsets(offsets: Any, n_entries: int) -> Array:
    """`offsets` as int64, if they rise from 0 to `n_entries`."""
    offsets = np.asarray(offsets)
    if offsets.ndim != 1 or not offsets.size or offsets.dtype.kind not in "iu":
        raise InputError("The offsets must be a flat array of integers that starts with 0.")
    if offsets[0] != 0 or offsets[-1] != n_entries or (offsets[1:] < offsets[:-1]).any():
        raise InputError(f"The offsets must rise from 0 to the number of pins, {n_entries:,}.")
    return offsets.astype(np.int64, copy=False)


def has_repeats(ascending: Rows) -> bool:
    """Whether a row lists a column twice, given that every row is in ascending order."""
    found = np.zeros(1, bool)
    arrays = ascending.offsets, ascending.indices
    parallel(_find_repeat, ascending.n_rows, *arrays, found, work=ascending.offsets)
    return bool(found[0])


def merged(
    rows: Rows, directions: Array | None, add: bool, name_pin: Callable[[int], str]
) -> tuple[Rows, Array | None]:
    """`rows` and their `directions` with repeated pins merged. Their weights `add` up, or agree."""
    first, values = np.empty(len(rows.indices), np.int64), rows.values
    _first_occurrences(rows.offsets, rows.indices, np.full(rows.n_columns, -1), first)
    if values is not None and add:
        totals = np.bincount(first, values, len(first))
        rows = replace(rows, values=checked_weights(totals, len(first), "pin", name_pin))
    elif values is not None and (differs := values != values[first]).any():
        pin = int(differs.argmax())
        raise InputError(
            f"{name_pin(pin)} has two weights, {values[first[pin]]:g} and {values[pin]:g}. "
            "Give each pin one weight."
        )
    keep = first == np.arange(len(first))
    if directions is not None:
        np.bitwise_or.at(directions, first[~keep], directions[~keep])
        directions = directions[keep]
    return rows.keep_entries(keep), directions


@lean_kernel
def _find_repeat(start: int, stop: int, offsets: Array, indices: Array, found: Array) -> None:
    # Equal neighbours are counted in one flat, vectorised pass; then those that straddle rows.
    equal = 0
    for p in range(np.uint64(offsets[start] + 1), np.uint64(offsets[stop])):
        equal += indices[p] == indices[p - np.uint64(1)]
    for row in range(start + 1, stop):
        p = offsets[row]
        if offsets[start] < p < offsets[row + 1]:
            equal -= indices[p] == indices[p - 1]
    if equal:
        found[0] = True


@lean_kernel
def _first_occurrences(offsets: Array, indices: Array, seen_at: Array, first: Array) -> None:
    for row in range(len(offsets) - 1):
        for p in range(offsets[row], offsets[row + 1]):
            if seen_at[indices[p]] < offsets[row]:
                seen_at[indices[p]] = p
            first[p] = seen_at[indices[p]]
