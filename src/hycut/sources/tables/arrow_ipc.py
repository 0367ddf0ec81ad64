"""Tables in Arrow files and streams."""

import struct
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa

from hycut.base.arrow import Arrow
from hycut.sources.files.limits import check_expansion
from hycut.sources.files.parts import Share
from hycut.sources.files.streams import File, intact
from hycut.sources.tables.table import Table


def open_mapped(file: File) -> tuple[Any, Any]:
    """The bytes of an Arrow file or stream and a reader for them, unless they claim too much."""
    buffer = file.buffer()
    is_file = file.start.startswith(b"ARROW1")
    reader = (pa.ipc.open_file if is_file else pa.ipc.open_stream)(buffer)
    messages = _listed_messages(buffer) if is_file else pa.ipc.MessageReader.open_stream(buffer)
    check_expansion(file.name, buffer.size, sum(map(_unpacked_size, messages)))
    return buffer, reader


def open_file(file: File) -> Table:
    """The table in an Arrow file or stream."""
    table = Table.of_arrow(file.name, read_arrow(file))
    return replace(table, file_size=file.size)


def read_arrow(file: File) -> pa.Table:
    """The checked contents of an Arrow file or stream, sharing its memory unless compressed."""
    with intact(file.name, "an Arrow file"):
        buffer, reader = open_mapped(file)
        table = reader.read_all() if file.share.total == 1 else _own_batches(reader, file.share)
        check_expansion(file.name, buffer.size, table.num_rows)
        table.validate(full=True)
        table.column_names  # noqa: B018 (decoding the names can fail)
    return table


def _own_batches(reader: Any, own: Share) -> pa.Table:
    batches = []
    for piece, share in own.pieces(reader.num_record_batches):
        batch = reader.get_batch(piece)
        batch.validate()
        rows = share(batch.num_rows)
        batch = batch[rows.start : rows.stop]
        batch.validate(full=True)
        batches.append(
            pa.RecordBatch.from_arrays(list(map(_compact, batch.columns)), batch.schema.names)
        )
    return pa.Table.from_batches(batches, None if batches else reader.schema)


def _compact(column: Arrow) -> Arrow:
    """A file's dictionary has all of its ids, and a part needs only its own."""
    if not pa.types.is_dictionary(column.type):
        return column
    used = column.indices.dictionary_encode()
    return pa.DictionaryArray.from_arrays(used.indices, column.dictionary.take(used.dictionary))


def _listed_messages(buffer: Any) -> Iterator[Any]:
    """The dictionaries and batches that a file's footer points to."""
    data = memoryview(buffer)
    footer = _Record(bytes(data[-10 - int.from_bytes(data[-10:-6], "little") : -10]))
    for field in (2, 3):
        for offset, *_ in footer.structs(field, "<qqq"):
            yield pa.ipc.read_message(buffer.slice(offset))


def _unpacked_size(message: Any) -> int:
    """Each buffer of a compressed batch starts with its length, which PyArrow takes on trust."""
    if message.type not in ("record batch", "dictionary"):
        return 0
    metadata = message.metadata.to_pybytes()
    batch = _Record(metadata).record(2)
    batch = batch.record(1) if message.type == "dictionary" else batch
    if not batch.place(3) and b"ARROW:experimental_compression" not in metadata:
        return 0
    starts = (start for start, size in batch.structs(2, "<qq") if size)
    return sum(max(struct.unpack_from("<q", message.body, start)[0], 0) for start in starts)


class _Record:
    """A FlatBuffers table. Its fields are numbered as in Arrow's File.fbs and Message.fbs."""

    def __init__(self, data: bytes, pointer: int = 0) -> None:
        self.data = data
        self.start = pointer + self._number("<I", pointer)

    def _number(self, kind: str, at: int) -> int:
        return struct.unpack_from(kind, self.data, at)[0]

    def place(self, field: int) -> int:
        """Where a field lies, or 0 if it is absent."""
        index, entry = self.start - self._number("<i", self.start), 4 + 2 * field
        offset = self._number("<H", index + entry) if entry < self._number("<H", index) else 0
        return offset and self.start + offset

    def record(self, field: int) -> "_Record":
        return _Record(self.data, self.place(field))

    def structs(self, field: int, kind: str) -> Iterator[tuple[int, ...]]:
        if pointer := self.place(field):
            first = pointer + self._number("<I", pointer) + 4
            size = self._number("<I", first - 4) * struct.calcsize(kind)
            yield from struct.iter_unpack(kind, self.data[first : first + size])
