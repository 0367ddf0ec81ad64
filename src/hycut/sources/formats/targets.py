"""Choosing the format to write, and refusing ids that it would garble."""

import os

import numpy as np
import pyarrow as pa

from hycut.base.arrow import matches
from hycut.base.errors import InputError, choose, quoted
from hycut.base.ids import Ids
from hycut.base.output import FilePath
from hycut.sources.files.names import container_of, format_of, suffix_of
from hycut.sources.formats.catalog import FORMATS
from hycut.sources.tables.cells import encode

_FORMAT_OF_SUFFIX = {
    ".txt": "list",
    ".csv": "membership",
    ".tsv": "membership",
    ".tab": "membership",
}


def format_to_write(path: FilePath, format: str | None, *, in_parts: bool = False) -> str:
    """The format that `write` will use, checked against the name of the file.

    With `in_parts`, it must be one that many ranks can write.
    """
    container, piped = container_of(path), os.fspath(path) == "-"
    if format is None:
        by_container = {"text": None, "arff": None, "jsonl": None, "arrow": "binary"}.get(
            container, "membership"
        )
        by_name = format_of(path) or _FORMAT_OF_SUFFIX.get(suffix_of(path))
        format = "membership" if piped else by_container or by_name
    if format is None:
        raise InputError(
            f"The name {path} does not say which format to write. End it in .arrow, .json, .csv, "
            ".tsv, .parquet, .xlsx, .txt, .hgr or .mtx, or name the format."
        )
    format = str(format).lower()
    choose("format to write", format, {k: v for k, v in FORMATS.items() if v.lacks is not None})
    if format != "membership" and container != ("arrow" if format == "binary" else "text"):
        needs = "a name that ends in .arrow" if format == "binary" else "a text file"
        raise InputError(f"The format {format!r} needs {needs}, not {path}.")
    if in_parts and format not in ("membership", "list", "binary"):
        raise InputError(
            f"The format {format!r} cannot be written in parts. Write .arrow, and then use "
            "hycut convert on one machine."
        )
    return format


def check_cell_ids(kind: str, ids: Ids) -> None:
    """Refuse ids that a reader would merge or drop, such as 1 and "1", or " a" and "a"."""
    if isinstance(ids.source, range) or pa.types.is_integer((values := ids.to_arrow()).type):
        return
    wrong = (encode(values).codes != np.arange(len(ids))) | matches(values, r"\x00")
    if wrong.any():
        raise InputError(
            f"The {kind} {quoted(ids[int(wrong.argmax())])} would be empty, unreadable or the same "
            "as another in a table. Rename it, or write .arrow or .json."
        )
