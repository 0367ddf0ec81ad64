"""A column of cells as ids. All work is done on its distinct values."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrays import Array, offsets_of
from hycut.base.arrow import (
    TEXT,
    Arrow,
    bytes_of,
    combined,
    texts,
    to_arrow,
    to_numpy,
    with_nulls,
)
from hycut.base.memory import check_memory
from hycut.base.threads import parallel
from hycut.sources.tables.interning import MAX_WORDS, intern

# Names a row for a message, as in "orders.csv, line 7".
Where = Callable[[int], str]


# Up to this many texts, Arrow is quick enough that compiling a kernel would never pay.
_MANY = 500_000
_BATCH = 2**14
_LONG_TEXT = 256


@dataclass(frozen=True)
class Coded:
    """A column as its `distinct` values and, for each cell, a position there or -1 if empty."""

    codes: Array
    distinct: Arrow

    def take(self, rows: Array | slice) -> "Coded":
        """The chosen cells, with only the values that they use, by first appearance."""
        codes = self.codes[rows]
        highest = np.maximum.accumulate(np.append(np.int32(-1), codes))
        if np.count_nonzero(highest[1:] != highest[:-1]) == len(self.distinct):
            return Coded(codes, self.distinct)
        used = to_numpy(pc.unique(to_arrow(codes)))
        return Coded(codes, self.distinct).reordered(used[used >= 0])

    def blanked(self, rows: Array | list[int]) -> "Coded":
        """The same, with the chosen cells empty."""
        codes = self.codes.copy()
        codes[rows] = -1
        return Coded(codes, self.distinct).take(slice(None))

    def reordered(self, order: Array) -> "Coded":
        """The same cells, with the distinct values at positions `order`."""
        new = np.full(len(self.distinct) + 1, -1, np.int32)
        new[order] = np.arange(len(order), dtype=np.int32)
        return Coded(new.take(self.codes), self.distinct.take(to_arrow(order)))

    def mapped(self, values: Arrow) -> "Coded":
        """The same cells, with each distinct value replaced. Equal ones merge; null is empty."""
        merged = pc.dictionary_encode(values)
        new = np.append(to_numpy(merged.indices, null=-1), np.int32(-1))
        return Coded(new.take(self.codes), merged.dictionary)

    def without(self, missing: Sequence[str]) -> "Coded":
        """The same, with the cells empty that hold one of these marks."""
        absent = to_numpy(pc.is_in(self.distinct.cast(TEXT), value_set=texts(missing)))
        return self.mapped(with_nulls(self.distinct, absent)) if absent.any() else self

    def ascending_if_whole(self) -> "Coded":
        """Whole numbers in ascending order, as `Hypergraph` numbers them; other ids unchanged."""
        if self.distinct.type != TEXT:
            return self.reordered(to_numpy(pc.sort_indices(self.distinct)))
        if not pc.all(pc.ascii_is_decimal(self.distinct)).as_py():
            return self
        numbers = to_numpy(self.distinct.cast(pa.float64()))
        return self.reordered(np.argsort(numbers, kind="stable"))

    def as_text(self) -> "Coded":
        """The same cells, with any numbers spelt out."""
        return Coded(self.codes, self.distinct.cast(TEXT))

    def dictionary(self) -> Arrow:
        """The cells as an Arrow dictionary array, which `encode` takes apart cheaply."""
        codes = with_nulls(to_arrow(self.codes), self.codes < 0)
        return pa.DictionaryArray.from_arrays(codes, self.distinct, safe=False)

    def cells(self) -> Arrow:
        """The value of each cell, null if empty."""
        if self.distinct.type == TEXT:
            # A file may store a long text once, and repeat it on every row.
            sizes = np.append(to_numpy(pc.binary_length(self.distinct)), 0)
            if sizes.max() > _LONG_TEXT:
                job, way_out = "A column that repeats long texts", "Shorten them."
                check_memory(job, sizes.take(self.codes).sum(), way_out=way_out)
        return self.distinct.take(with_nulls(to_arrow(self.codes), self.codes < 0))


def plain(column: Arrow) -> Arrow:
    """The column in a type that Arrow's own functions all take."""
    if pa.types.is_run_end_encoded(column.type):
        return plain(pc.run_end_decode(column))
    if pa.types.is_list_view(column.type) or pa.types.is_large_list_view(column.type):
        offsets = offsets_of(to_numpy(pc.list_value_length(column)))
        return pa.LargeListArray.from_arrays(to_arrow(offsets), combined(pc.list_flatten(column)))
    if pa.types.is_decimal(column.type) and column.type.byte_width < 16:
        return column.cast(pa.decimal128(column.type.precision, column.type.scale))
    return column


def encode(column: Arrow) -> Coded:
    """Number the ids in a column by first appearance.

    Integers stay integers. Anything else becomes text, trimmed and with accents composed.
    """
    if column.null_count == len(column):
        return Coded(np.full(len(column), -1, np.int32), texts([]))
    if pa.types.is_dictionary(column.type):
        chunks = getattr(column, "chunks", [column])
        # A dictionary may have unused or repeated values, in any order.
        values = encode(pa.chunked_array([chunk.dictionary for chunk in chunks]))
        ends = np.cumsum([len(chunk.dictionary) for chunk in chunks])
        codes = [
            np.append(own, np.int32(-1)).take(to_numpy(chunk.indices.cast(pa.int32()), null=-1))
            for chunk, own in zip(chunks, np.split(values.codes, ends[:-1]), strict=True)
        ]
        return Coded(np.concatenate(codes), values.distinct).take(slice(None))
    if isinstance(column.type, pa.UuidType):
        raw = hashed(combined(column).storage)
        return Coded(raw.codes, texts([str(UUID(bytes=b)) for b in raw.distinct.to_pylist()]))
    raw = hashed(column)
    values = raw.distinct.cast(TEXT) if pa.types.is_string(raw.distinct.type) else raw.distinct
    ids = _as_ids(values)
    return Coded(raw.codes, ids) if ids.equals(values) else raw.mapped(ids)


def encode_all(columns: Iterable[Arrow]) -> list[Coded]:
    """Encode several columns, on several threads."""
    coded = list(columns)

    def work(start: int, stop: int) -> None:
        coded[start:stop] = map(encode, coded[start:stop])

    parallel(work, len(coded), work=sum(map(len, coded)))
    return coded


def end_to_end(columns: Iterable[Arrow]) -> Arrow:
    """One column, of text if the types differ. A dictionary stays one: it may repeat long texts."""
    chunks = [chunk for column in columns for chunk in getattr(column, "chunks", [column])]
    kinds = {chunk.type for chunk in chunks}
    kind = kinds.pop() if len(kinds) == 1 else TEXT
    if kinds and any(map(pa.types.is_dictionary, kinds)):
        chunks, kind = list(map(pc.dictionary_encode, chunks)), pa.dictionary(pa.int32(), TEXT)
    return pa.chunked_array([chunk.cast(kind) for chunk in chunks], kind)


def stacked(columns: Sequence[Coded]) -> Coded:
    """The columns end to end, as ids of one kind. Beside text, 7 is "7"."""
    ids = [column.distinct for column in columns if len(column.distinct)] or [texts([])]
    ids = ids if len({own.type for own in ids}) == 1 else [own.cast(TEXT) for own in ids]
    whole, starts = (
        encode(pa.concat_arrays(ids)),
        offsets_of(np.array([len(c.distinct) for c in columns])),
    )
    codes = (
        np.append(whole.codes[start : start + len(column.distinct)], np.int32(-1))[column.codes]
        for column, start in zip(columns, starts, strict=False)
    )
    return Coded(np.concatenate(list(codes)), whole.distinct)


def hashed(column: Arrow) -> Coded:
    """Number the values in a column by first appearance, just as they are."""
    plain = column.type in (pa.string(), TEXT) and not column.null_count
    if plain and len(column) > _MANY and 2 * len(column) + column.nbytes // 8 < MAX_WORDS:
        return Coded(*intern(column))
    whole = pa.types.is_signed_integer(column.type) and not column.null_count
    if whole and _MANY < len(column) < 2**31 and (coded := _tabulated(column)):
        return coded
    encoded = pc.dictionary_encode(column)
    # The chunks share one dictionary, which `combine_chunks` would compare again and again.
    chunks = getattr(encoded, "chunks", [encoded])
    codes = np.concatenate([to_numpy(chunk.indices, null=-1) for chunk in chunks])
    return Coded(codes, chunks[-1].dictionary)


def _tabulated(column: Arrow) -> Coded | None:
    """Integers that lie close together index a table, which is quicker than hashing them."""
    low, high = (extreme.as_py() for extreme in pc.min_max(column).values())
    if high - low > 4 * len(column):
        return None
    table, codes = np.full(high - low + 1, -1, np.int32), np.empty(len(column), np.int32)
    distinct, count = [], 0
    for start in range(0, len(column), _BATCH):
        values = to_numpy(column[start : start + _BATCH])
        places = values.astype(np.int64) - low
        new = to_numpy(pc.unique(to_arrow(places[table.take(places) < 0])))
        table[new], count = np.arange(count, count + len(new)), count + len(new)
        codes[start : start + _BATCH] = table.take(places)
        distinct.append((new + low).astype(values.dtype))
    return Coded(codes, to_arrow(np.concatenate(distinct)))


def _as_ids(values: Arrow) -> Arrow:
    if pa.types.is_floating(values.type):
        # pandas stores integers as floats once one of them is missing.
        numbers = to_numpy(values)
        values = with_nulls(values, np.isnan(numbers))
        numbers = numbers[~np.isnan(numbers)]
        if (np.abs(numbers) <= 2**53).all() and (numbers == np.floor(numbers)).all():
            values = values.cast(pa.int64())
    return values if pa.types.is_integer(values.type) else tidy(values)


def tidy(values: Arrow) -> Arrow:
    """`values` as text without surrounding spaces and with accents composed. Empty is null."""
    values = pc.utf8_trim_whitespace(combined(values.cast(TEXT)))
    if np.frombuffer(bytes_of(values), np.uint8).max(initial=0) > 127:
        # Files joined end to end keep their byte-order marks.
        values = pc.utf8_ltrim(values, "\ufeff")
        mask = to_arrow(~to_numpy(pc.string_is_ascii(values), null=1))
        composed = [unicodedata.normalize("NFC", cell) for cell in values.filter(mask).to_pylist()]
        values = pc.replace_with_mask(values, mask, texts(composed))
    return with_nulls(values, to_numpy(pc.binary_length(values)) == 0)


def as_text(column: Arrow) -> Arrow:
    """A column of any simple type as tidy text, null where empty."""
    return encode(column).as_text().cells()
