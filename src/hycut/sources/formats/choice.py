"""Choosing the format to read, and checking what comes of it."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from hycut.base.errors import InputError, choose
from hycut.base.hypergraph import Hypergraph
from hycut.sources.files.names import format_of
from hycut.sources.files.options import Options
from hycut.sources.files.streams import File, Parts
from hycut.sources.formats.catalog import FORMATS, check_options
from hycut.sources.layout.sample import KONECT
from hycut.sources.tables.frames import FRAME


def read_opened(source: Any, format: str | None, options: Options) -> Hypergraph:
    """The hypergraph in a `File`, in `Parts` or in a data frame."""
    format = format_to_read(source, format, options)
    name = source.name if isinstance(source, File | Parts) else FRAME
    with plain_columns(name):
        hypergraph = getattr(FORMATS[format].load(), FORMATS[format].reader)(source, options)
    check_not_empty(name, format, hypergraph.n_vertices)
    return hypergraph


def format_to_read(source: Any, format: str | None, options: Options) -> str:
    """The format of a `File` or a data frame, checked against the options."""
    format = _detect(source, options) if format is None else str(format).lower()
    chosen = choose("format", format, FORMATS)
    if not chosen.is_table and not isinstance(source, File):
        raise InputError(f"The format {format!r} is for one file; give its path.")
    check_options(options, ("encoding", *chosen.options), f"the format {format!r}")
    return format


@contextlib.contextmanager
def plain_columns(name: str) -> Iterator[None]:
    """Turn Arrow's complaints about a column's type into an error that names the table."""
    try:
        yield
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid, pa.ArrowTypeError) as error:
        raise InputError(
            f"{name} has a column that is neither text nor numbers: {error}."
        ) from None


def check_not_empty(name: str, format: str, n_vertices: int) -> None:
    """Refuse a hypergraph of nothing, unless its format can say so on purpose."""
    if not n_vertices and format not in ("hif", "binary", "hmetis", "matrix-market", "npz"):
        raise InputError(f"{name} has no row with the ids that it needs. Is it empty?")


def _detect(source: Any, options: Options) -> str:
    if not isinstance(source, File):
        return "membership"
    named, start = format_of(source.inner_name), source.start.removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.lower().startswith(b"%%matrixmarket"):
        return named or "matrix-market"
    if named in ("matrix-market", "npz") or (options.vertex is None and options.edge is None):
        if source.container in ("arff", "jsonl"):
            return "table" if source.container == "arff" else "membership"
        if KONECT.match(start[:50].decode(errors="ignore")):
            return "konect"
        if source.container == "arrow":
            from hycut.sources.formats.binary import is_binary

            return "binary" if is_binary(source) else "membership"
        return named or ("hif" if re.match(rb'\{\s*"', start) else "membership")
    return (
        named
        if named in ("hif", "hmetis", "simplices") and source.container == "text"
        else "membership"
    )
