"""JSON lines: an object for each row. Arrow parses them."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import json

from hycut.base.arrow import Arrow
from hycut.base.errors import InputError
from hycut.sources.files.streams import File, arrow_owned, intact
from hycut.sources.tables.table import Table

# A row must fit in a block.
_BLOCK_BYTES = 2**26


def open_file(file: File) -> Table:
    """A line that is an array stands for an object with the one field "vertices"."""
    data = file.text()
    if data.lstrip().startswith(b"["):
        data = re.sub(rb"(?m)^[ \t]*(\[.*\])", rb'{"vertices":\1}', data)
    buffer, reading = arrow_owned(data), json.ReadOptions(block_size=_BLOCK_BYTES)
    with intact(file.name, "JSON lines in which each field keeps to one type"):
        table = json.read_json(pa.BufferReader(buffer), reading)
        # Arrow takes texts such as "2020-01-31" for times, which would change them as ids.
        if dated := [
            (f.name, _as_text(f.type)) for f in table.schema if _as_text(f.type) != f.type
        ]:
            parsing = json.ParseOptions(explicit_schema=pa.schema(dated))
            table = json.read_json(pa.BufferReader(buffer), reading, parsing).select(
                table.column_names
            )
    whole = Table.of_arrow(file.name, table)
    return replace(whole, load=lambda at: [_exact(file.name, own) for own in whole.load(at)])


def _exact(name: str, column: Arrow) -> Arrow:
    """Arrow rounds integers of over 64 bits to floats, which would merge them as ids."""
    values = pc.list_flatten(column, recursive=True) if pa.types.is_list(column.type) else column
    if pa.types.is_floating(values.type) and (pc.max(pc.abs(values)).as_py() or 0) >= 2**63:
        raise InputError(f"{name} has numbers too long to read exactly. Put them in quotes.")
    return column


def _as_text(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_list(kind):
        return pa.list_(_as_text(kind.value_type))
    return pa.string() if pa.types.is_timestamp(kind) else kind
