"""One table in several files."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate

import pyarrow as pa

from hycut.base.arrow import Arrow
from hycut.base.errors import InputError
from hycut.sources.files.options import Options
from hycut.sources.files.streams import File, Parts, intact
from hycut.sources.tables.cells import end_to_end, plain
from hycut.sources.tables.table import Table, by_row


def open_parts(parts: Parts, open_one: Callable[[File, Options], Table], options: Options) -> Table:
    """Columns are matched by name. If the first file is text, the others have its separator."""
    if all(file.container == "parquet" and not file.packing for file in parts.files):
        return _open_dataset(parts)
    first = open_one(parts.files[0], options)
    if first.layout is not None:
        options = replace(options, separator=first.layout.separator, header=any(first.names))
    tables = [first, *(open_one(file, options) for file in parts.files[1:])]
    if odd := next((own for own in tables if sorted(own.names) != sorted(first.names)), None):
        raise InputError(f"{odd.name} has the columns {odd.listing()}, unlike {first.name}.")
    starts: list[int] = []

    def load(positions: Sequence[int]) -> list[Arrow]:
        names = [first.names[i] for i in positions]
        loaded = [
            own.load(positions if own.names == first.names else list(map(own.names.index, names)))
            for own in tables
        ]
        starts[:] = accumulate((len(columns[0]) for columns in loaded[:-1]), initial=0)
        return list(map(end_to_end, zip(*loaded, strict=True)))

    def where(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return tables[part].where(row - starts[part])

    return Table(parts.name, first.names, load, where, layout=first.layout)


def _open_dataset(parts: Parts) -> Table:
    """Folders named like ``year=2020`` give columns too."""
    from pyarrow import dataset

    from hycut.sources.tables.parquet import check_size

    paths, name = [str(file.path) for file in parts.files], parts.name
    base = parts.folder and str(parts.folder)
    with intact(name, "a table in Parquet parts"):
        whole = dataset.dataset(paths, partitioning=base and "hive", partition_base_dir=base)
        # Otherwise only the columns and the types of the first file would count.
        schemas = [whole.schema, *(part.physical_schema for part in whole.get_fragments())]
        whole = whole.replace_schema(pa.unify_schemas(schemas, promote_options="permissive"))

    def load(positions: Sequence[int]) -> list[Arrow]:
        names = [whole.schema.names[i] for i in positions]
        for file in parts.files:
            check_size(file, names)
        with intact(name, "a table in Parquet parts"):
            table = whole.to_table(list(dict.fromkeys(names)))
        return [plain(table[column]) for column in names]

    return Table(name, whole.schema.names, load, by_row(name), sum(f.size for f in parts.files))
