"""Moving values between Python, NumPy and Arrow.

PyArrow's own routes (`pa.array`, `pa.scalar`, `to_numpy`, and any compute call given a Python
value) import pandas if it is installed, which takes longer than reading most files. These go
through buffers instead, and copy nothing where they can.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrays import Array, offsets_of
from hycut.base.errors import InputError, quoted

# An Arrow array, chunked or not.
Arrow: TypeAlias = Any

TEXT = pa.large_string()


def to_arrow(array: Array) -> Arrow:
    """A flat array of numbers or Booleans as an Arrow array."""
    if array.dtype == bool:
        data = np.packbits(array, bitorder="little")
    else:
        data = np.ascontiguousarray(array, array.dtype.newbyteorder("="))
    kind = pa.from_numpy_dtype(array.dtype.newbyteorder("="))
    return pa.Array.from_buffers(kind, len(array), [None, pa.py_buffer(data)])


def to_numpy(values: Arrow, null: float = 0) -> Array:
    """Arrow numbers or Booleans as a NumPy array, possibly read-only, with `null` for nulls."""
    values = combined(values)
    if pa.types.is_boolean(values.type):
        return to_numpy(values.cast(pa.uint8()), null).view(bool)
    kind = "f" if pa.types.is_floating(values.type) else "i"
    kind = "u" if pa.types.is_unsigned_integer(values.type) else kind
    dtype = np.dtype(f"{kind}{values.type.byte_width}")
    if not len(values):
        return np.empty(0, dtype)
    array = np.frombuffer(values.buffers()[1], dtype, len(values), values.offset * dtype.itemsize)
    return np.where(to_numpy(values.is_valid()), array, null) if values.null_count else array


def combined(values: Arrow) -> Arrow:
    """`values` as one array."""
    if not isinstance(values, pa.ChunkedArray):
        return values
    if values.num_chunks <= 1:
        return values.chunk(0) if values.num_chunks else pa.nulls(0, values.type)
    return values.combine_chunks()


def slices(data: Any, offsets: Array) -> Arrow:
    """The texts ``data[offsets[i]:offsets[i + 1]]``, sharing the bytes of `data`."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int64, copy=False)), pa.py_buffer(data)]
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, buffers)


def texts(strings: Sequence[str]) -> Arrow:
    """Python strings as an Arrow array."""
    try:
        encoded = list(map(str.encode, strings))
    except UnicodeEncodeError as error:
        raise InputError(f"{quoted(error.object)} is not valid Unicode text.") from None
    sizes = np.fromiter(map(len, encoded), np.int64, len(encoded))
    return slices(b"".join(encoded), offsets_of(sizes))


def text(string: str) -> Any:
    """One Python string as an Arrow scalar."""
    return texts([string])[0]


def ends_of(strings: Arrow) -> Array:
    """Where each text of an unchunked array starts in its buffer, then where the last ends."""
    ends = np.frombuffer(strings.buffers()[1], np.uint8)
    width = 8 if strings.type == TEXT else 4
    return ends[strings.offset * width :][: (len(strings) + 1) * width].view(f"i{width}")


def bytes_of(strings: Arrow) -> memoryview:
    """The bytes of an unchunked array of texts, end to end."""
    if not len(strings) or (data := strings.buffers()[2]) is None:
        return memoryview(b"")
    ends = ends_of(strings)
    return memoryview(data)[ends[0] : ends[-1]]


def with_nulls(values: Arrow, missing: Array) -> Arrow:
    """`values` with null wherever `missing` is true."""
    if not missing.any():
        return values
    return pc.if_else(to_arrow(missing), pa.nulls(1, values.type)[0], values)


def counting(count: int, before: int = 0) -> Arrow:
    """The texts "1" to `count`, or on from `before`: the ids in formats that only number things."""
    return to_arrow(np.arange(before + 1, before + count + 1)).cast(TEXT)


def matches(values: Arrow, pattern: str) -> Array:
    """Whether each text holds a match of the regular expression. Null does not."""
    return to_numpy(pc.match_substring_regex(values, pattern))


def as_whole(cells: Arrow) -> Arrow:
    """Texts with 12 for 12.0, which is how pandas writes a column of integers that has gaps."""
    return pc.replace_substring_regex(cells, r"^(-?\d+)\.0$", r"\1")


def joined(*parts: Arrow | str) -> Arrow:
    """Texts joined row by row. A string stands for a constant column, and null for nothing."""
    columns = [text(part) if isinstance(part, str) else part.cast(TEXT) for part in parts]
    return pc.binary_join_element_wise(*columns, text(""), null_handling="replace")
