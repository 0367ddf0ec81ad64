"""One table in several files."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate

import pyarrow as pa

from hycut.base.arrow import Arrow, as_whole
from hycut.base.errors import InputError
from hycut.sources.files.options import Options
from hycut.sources.files.streams import File, Parts, intact
from hycut.sources.tables.cells import end_to_end, plain
from hycut.sources.tables.table import Table, by_row, first_cells, levels_of


def open_parts(parts: Parts, open_one: Callable[[File, Options], Table], options: Options) -> Table:
    """Columns are matched by name. If the first file is text, the others have its separator."""
    if all(file.container == "parquet" and not file.packing for file in parts.files):
        return _open_dataset(parts)
    first = open_one(parts.files[0], options)
    if first.layout is not None:
        options = replace(options, separator=first.layout.separator, header=any(first.names))
    tables = [first, *(open_one(file, options) for file in parts.files[1:])]
    starts: list[int] = []

    def load(positions: Sequence[int]) -> list[Arrow]:
        if odd := next((own for own in tables if sorted(own.names) != sorted(first.names)), None):
            raise InputError(f"{odd.name} has the columns {odd.listing()}, unlike {first.name}.")
        names = [first.names[i] for i in positions]
        loaded = [
            own.load(positions if own.names == first.names else list(map(own.names.index, names)))
            for own in tables
        ]
        starts[:] = accumulate((len(columns[0]) for columns in loaded[:-1]), initial=0)
        return list(map(_joined, zip(*loaded, strict=True)))

    def where(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return tables[part].where(row - starts[part])

    return Table(parts.name, first.names, load, where, layout=first.layout, levels=first.levels)


def _joined(pieces: Sequence[Arrow]) -> Arrow:
    """Where only some parts have gaps among whole numbers, pandas writes only those as floats."""
    tops = (first_cells(own) if own.type == pa.string() else [] for own in pieces)
    cells = [" ".join(filter(None, top)) for top in tops]
    is_float = [bool(re.fullmatch(r"(\d+\.0\b ?)+", own)) for own in cells]
    if any(is_float) and any(own.replace(" ", "").isdecimal() for own in cells):
        pieces = [
            as_whole(own) if found else own for own, found in zip(pieces, is_float, strict=True)
        ]
    return end_to_end(pieces)


def _open_dataset(parts: Parts) -> Table:
    """Folders named like ``year=2020`` give columns too."""
    from pyarrow import dataset

    from hycut.sources.tables.parquet import check_size

    paths, name = [str(file.path) for file in parts.files], parts.name
    base = parts.folder and str(parts.folder)
    with intact(name, "a table in Parquet parts"):
        whole = dataset.dataset(paths, partitioning=base and "hive", partition_base_dir=base)
        # Otherwise only the first file's columns and types would count, and "007" would be 7.
        schemas = [part.physical_schema for part in whole.get_fragments()]
        stored = pa.unify_schemas(schemas, promote_options="permissive")
        keys = pa.schema(
            (key, pa.string()) for key in whole.schema.names if key not in stored.names
        )
        folders, schema = dataset.partitioning(keys, flavor="hive"), pa.schema([*stored, *keys])
        whole = dataset.dataset(paths, schema, partitioning=folders, partition_base_dir=base)
        levels = levels_of(stored)

    def load(positions: Sequence[int]) -> list[Arrow]:
        names = [whole.schema.names[i] for i in positions]
        for file in parts.files:
            check_size(file, names)
        with intact(name, "a table in Parquet parts"):
            table = whole.to_table(list(dict.fromkeys(names)))
        return [plain(table[column]) for column in names]

    size = sum(file.size for file in parts.files)
    return Table(name, schema.names, load, by_row(name), size, levels=levels)
