"""Users' ids, and their numbering from 0."""

import sys
from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, count, repeat
from typing import Any

import numpy as np

from hycut.base.arrays import Array, frozen
from hycut.base.errors import InputError, quoted

# From this many strings on, a dict waits on the memory for each. A batch stays in the cache.
_MANY, _BATCH = 100_000, 1024


class Ids:
    """The ids of the vertices or the edges, in order.

    They stay in the form they came in (a range, a NumPy array or an Arrow array) until asked for,
    so that a file's ids can reach the output without ever becoming Python objects.
    """

    source: Any

    def __init__(self, source: Any) -> None:
        if isinstance(source, Ids):
            source = source.source
        elif isinstance(source, np.ndarray):
            source = source.copy() if source.dtype.kind in "iu" else id_array(source.tolist())
        elif not isinstance(source, range) and not hasattr(source, "to_pylist"):
            source = id_array(list(source))
        self.source = source

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, index: int) -> Hashable:
        if isinstance(self.source, np.ndarray):
            return self.source.item(index)
        found = self.source[index]
        return found if isinstance(self.source, range) else found.as_py()

    @cached_property
    def array(self) -> Array:
        """The ids as a read-only array: integers if all are, otherwise objects."""
        if isinstance(self.source, range):
            return frozen(np.arange(self.source.start, self.source.stop, self.source.step))
        if isinstance(self.source, np.ndarray):
            return frozen(self.source)
        import pyarrow as pa

        from hycut.base.arrow import to_numpy

        if pa.types.is_signed_integer(self.source.type):
            return frozen(to_numpy(self.source).astype(np.int64, copy=False))
        return frozen(id_array(self.source.to_pylist()))

    def to_arrow(self) -> Any:
        """The ids as an Arrow array: integers if all are, otherwise their texts."""
        from hycut.base import arrow

        if not isinstance(self.source, range | np.ndarray):
            return arrow.combined(self.source)
        if self.array.dtype != object:
            return arrow.to_arrow(self.array)
        return arrow.texts(list(map(str, self.array.tolist())))

    @property
    def only_count(self) -> bool:
        """Whether the ids say no more than their positions do."""
        from hycut.base.arrow import TEXT, counting

        if isinstance(self.source, range):
            return self.source in (range(len(self)), range(1, len(self) + 1))
        return self.to_arrow().cast(TEXT).equals(counting(len(self)))

    @cached_property
    def _index(self) -> dict[Hashable, int]:
        return dict(zip(self.array.tolist(), count()))

    def take(self, indices: Array) -> "Ids":
        """The ids at the given positions, or where a Boolean mask is true."""
        if isinstance(self.source, np.ndarray):
            return Ids(self.source[indices])
        indices = np.asarray(indices)
        if indices.dtype == bool and indices.shape == (len(self),):
            indices = np.flatnonzero(indices)
        elif indices.size and (
            indices.dtype.kind not in "iu"
            or not -len(self) <= indices.min() <= indices.max() < len(self)
        ):
            raise IndexError(f"Expected positions among {len(self):,} ids, or a mask as long.")
        indices = indices.astype(np.int64)
        indices[indices < 0] += len(self)
        if isinstance(self.source, range):
            return Ids(self.source.start + self.source.step * indices)
        from hycut.base.arrow import to_arrow

        return Ids(self.source.take(to_arrow(indices)))

    def find(self, ids: Iterable[Hashable]) -> Array:
        """The position of each id, or -1 where there is none."""
        if isinstance(self.source, range) and self.source == range(len(self)):
            ids = list(ids)
            with suppress(TypeError, OverflowError):  # `array` takes only integers
                numbers = np.array(array("q", ids), np.int64)  # type: ignore[type-var]
                return np.where((numbers >= 0) & (numbers < len(self)), numbers, -1)
        return np.fromiter(map(self._index.get, ids, repeat(-1)), np.int64)

    def locate(self, ids: Iterable[Hashable], what: str) -> Array:
        """The position of each id. An unknown one is an error that calls it a `what`."""
        ids = list(ids)
        positions = self.find(ids)
        if (unknown := np.flatnonzero(positions < 0)).size:
            missing = ids[unknown[0]]
            more = f" (and {unknown.size - 1:,} more)" if unknown.size > 1 else ""
            is_text = str(missing) in self._index
            hint = " Ids read from a file are text." if is_text else self.suggestion(missing)
            raise InputError(f"Unknown {what} {quoted(missing)}{more}.{hint}")
        return positions

    def suggestion(self, unknown: Hashable) -> str:
        """A sentence to append that offers an id spelt alike but for case, if there is one."""
        wanted = str(unknown).lower()
        alike = (id_ for id_ in self.array.tolist() if str(id_).lower() == wanted)
        return next((f" Did you mean {quoted(id_)}?" for id_ in alike), "")


def id_array(ids: Sequence[Hashable]) -> Array:
    """Ids as an array that changes none of them: `1` stays apart from `"1"`, tuples stay whole."""
    kinds = set(map(type, ids))
    whole = bool not in kinds and all(issubclass(kind, int | np.integer) for kind in kinds)
    if whole and (not ids or (min(ids) >= -(2**63) and max(ids) < 2**63)):  # type: ignore[operator,type-var]
        return np.array(ids, np.int64)
    return np.fromiter(ids, object, len(ids))


def are_gaps(ids: Array) -> Array:
    """Which are None, NaN or one of pandas' marks for a missing value."""
    if ids.dtype != object or set(map(type, ids)) <= {str, int, tuple}:
        return np.zeros(len(ids), bool)
    if "pandas" in sys.modules:  # its NA refuses to be compared
        return sys.modules["pandas"].isna(ids)
    return np.equal(ids, np.array(None)) | (ids != ids)


def number(ids: Sequence[Hashable], *, ascending: bool = True) -> tuple[Array, Array]:
    """The distinct ids, and the position of each id among them.

    With `ascending`, integers are numbered in order, so that 0..n-1 keep their numbers. Anything
    else is numbered by first appearance.
    """
    if ascending and (dense := _number_dense_integers(ids)):
        return dense
    if len(ids) > _MANY and type(ids[0]) is str and (numbered := _number_by_hash(ids)):
        return numbered
    positions: defaultdict[Hashable, int] = defaultdict(count().__next__)
    try:
        codes = np.fromiter(map(positions.__getitem__, ids), np.uint32, len(ids))
    except TypeError as error:
        raise InputError(f"An id must be hashable, like a string or a number: {error}.") from None
    distinct = id_array(list(positions))
    if not ascending or distinct.dtype == object:
        return distinct, codes
    order = np.argsort(distinct)
    rank = np.empty(len(order), np.uint32)
    rank[order] = np.arange(len(order))
    return distinct[order], rank[codes]


def _number_dense_integers(ids: Sequence[Any]) -> tuple[Array, Array] | None:
    """`number` without hashing, if all ids are integers that lie close together."""
    if not ids or isinstance(ids[0], bool | np.ndarray):
        return None
    try:
        # Unlike NumPy, `array` refuses a float or a string of digits.
        values = np.frombuffer(array("q", ids), np.int64)
    except (TypeError, OverflowError):
        return None
    low, high = int(values.min()), int(values.max())
    if high - low > 4 * len(values):
        return None
    values -= low
    seen = np.zeros(high - low + 1, bool)
    seen[values] = True
    return np.flatnonzero(seen) + low, (np.cumsum(seen, dtype=np.uint32) - np.uint32(1))[values]


def _number_by_hash(ids: Sequence[Any]) -> tuple[Array, Array] | None:
    """`number` through Arrow's table of the ids' hashes, unless two ids share one."""
    from hycut.base.arrow import to_arrow, to_numpy

    batches = [slice(start, start + _BATCH) for start in range(0, len(ids), _BATCH)]
    try:
        hashes = map(hash, chain.from_iterable(map(ids.__getitem__, batches)))
        encoded = to_arrow(np.fromiter(hashes, np.int64, len(ids))).dictionary_encode()
    except TypeError:
        return None
    codes = to_numpy(encoded.indices).view(np.uint32)
    # Codes first appear in ascending order. The caller's own objects are kept.
    firsts = np.maximum.accumulate(codes).searchsorted(
        np.arange(len(encoded.dictionary), dtype=np.uint32)
    )
    distinct = np.fromiter(map(ids.__getitem__, firsts.tolist()), object, len(firsts))
    is_exact = all(distinct[codes[batch]].tolist() == list(ids[batch]) for batch in batches)
    return (distinct, codes) if is_exact else None
