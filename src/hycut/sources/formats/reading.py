"""`read`: choosing the reader, and checking the options against it."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from hycut.base.errors import InputError, choose, quoted, whole_number
from hycut.base.hypergraph import Hypergraph
from hycut.base.progress import progress
from hycut.sources.distributed import spread_over
from hycut.sources.files.names import format_of
from hycut.sources.files.options import Column, Options, several
from hycut.sources.files.streams import File
from hycut.sources.formats.catalog import FORMATS, check_options
from hycut.sources.tables.frames import FRAME

_ESCAPES: dict[str | None, str] = {"\\t": "\t", "tab": "\t", "\\n": "\n", "space": " "}


def read(
    source: Any,
    *,
    format: str | None = None,
    vertex: Column | None = None,
    edge: Column | None = None,
    weight: Column | None = None,
    pin_weight: Column | None = None,
    skip_negative: bool = False,
    name: Column | None = None,
    edge_name: Column | None = None,
    profile: Column | Iterable[Column] = (),
    split: str | None = None,
    edge_split: str | None = None,
    id: Column | None = None,
    ignore: Column | Iterable[Column] = (),
    missing: str | Iterable[str] | None = None,
    bins: int | None = None,
    like: Hypergraph | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    backend: Any = None,
) -> Hypergraph:
    """Read a hypergraph from a file, a data frame, a matrix or another library's object.

    Ids in text files stay text, exactly as written apart from surrounding spaces, and with
    accents composed. Where the input could mean several things, the error lists the choices.

    Parameters
    ----------
    source : path, "-" or object
        A file, plain or gzipped; standard input; a pandas, Polars or Arrow table; a SciPy sparse
        matrix of vertices x edges; or a graph from XGI, HyperNetX or NetworkX.
    format : str, optional
        "membership", "table", "list", "hmetis", "matrix-market", "simplices", "hif",
        "d4m-triples", "d4m-table" or "binary". By default the file's name and the other options
        decide. A table may be CSV, TSV, Parquet, Arrow or xlsx.
    vertex, edge, weight, pin_weight : str or int, optional
        Columns of a membership table, by name or by position from 1. For Matrix Market and D4M,
        `vertex` is the axis that holds the vertices: "rows" or "columns". The pin weights of rows
        that repeat a vertex in an edge add up.
    skip_negative : bool
        Leave out the rows whose weight or pin weight is negative, such as returns.
    name, edge_name : str or int, optional
        The columns of display names. Of several for one id, the commonest is used.
    profile : str, int or several
        Columns that take no part in the hypergraph, and are kept for `Clustering.profile`. One may
        be a product, such as "quantity*price".
    split, edge_split : str, optional
        What separates the vertices, or the edges, when one cell lists several.
    id : str or int, optional
        The column that names the rows of a categorical table. By default a frame's index or row
        positions do, and the rows of a file count from "1".
    ignore : str, int or several
        Columns to leave out. For Matrix Market and D4M, "values" leaves out the pin weights.
    missing : str or several, optional
        What a categorical table has for a missing value, besides an empty cell. Default: "?".
    bins : int, optional
        How many ranges a continuous column is cut into. Default: 5. With 0, every value is an
        edge as it stands, zeros included.
    like : Hypergraph, optional
        An earlier categorical table, whose columns and ranges this one is to have, for `assign`.
    header : bool, optional
        Whether the first row names the columns, if the file does not make that plain.
    separator, decimal : str, optional
        The character between cells and the decimal mark, if the file does not make them plain.
    sheet : str, optional
        The sheet of a workbook.
    encoding : str, optional
        Default: UTF-8.
    backend : "mpi" or Mpi, optional
        Each rank reads its own part of the file, and gets a `DistributedHypergraph`.

    Returns
    -------
    Hypergraph

    Examples
    --------
    >>> orders = {"order": [1, 1, 2, 2], "product": ["tea", "milk", "milk", "eggs"]}
    >>> read(orders, vertex="product", edge="order")
    Hypergraph(3 vertices, 2 edges, 4 pins)
    """
    options = Options(
        vertex=vertex,
        edge=edge,
        weight=weight,
        pin_weight=pin_weight,
        skip_negative=bool(skip_negative),
        name=name,
        edge_name=edge_name,
        profile=several(profile),
        split=_ESCAPES.get(split, split),
        edge_split=_ESCAPES.get(edge_split, edge_split),
        id=id,
        ignore=several(ignore),
        missing=None if missing is None else tuple(map(str, several(missing))),
        bins=None if bins is None else whole_number("bins", bins, least=0),
        like=like,
        header=header,
        separator=_ESCAPES.get(separator, separator),
        decimal=decimal,
        sheet=sheet,
        encoding=encoding,
    )
    _check_marks(options)
    if mpi := spread_over(backend):
        from hycut.sources.distributed.reading import read_part

        return read_part(source, format, options, mpi)
    if isinstance(source, str | os.PathLike):
        source = File(source, encoding)
        progress(f"Reading {source.name}")
    else:
        from hycut.sources.objects import from_object

        if (hypergraph := from_object(source, format, options)) is not None:
            return hypergraph

    format = format_to_read(source, format, options)
    called = source.name if isinstance(source, File) else FRAME
    with plain_columns(called):
        hypergraph = FORMATS[format].load().read(source, options)
    check_not_empty(called, format, hypergraph.n_vertices)
    return hypergraph


def format_to_read(source: Any, format: str | None, options: Options) -> str:
    """The format of a `File` or a data frame, checked against the options."""
    format = _detect(source, options) if format is None else str(format).lower()
    chosen = choose("format", format, FORMATS)
    if not chosen.is_table and not isinstance(source, File):
        raise InputError(f"The format {format!r} is for files; give a path.")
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
    if not n_vertices and format not in ("hif", "binary", "hmetis", "matrix-market"):
        raise InputError(f"{name} has no row with the ids that it needs. Is it empty?")


def _detect(source: Any, options: Options) -> str:
    if isinstance(source, File):
        if named := format_of(source.name):
            return named
        start = source.start.removeprefix(b"\xef\xbb\xbf").lstrip()
        if start.lower().startswith(b"%%matrixmarket"):
            return "matrix-market"
        if options.vertex is None and options.edge is None:
            if start.startswith(b"{") and start[1:].lstrip().startswith(b'"'):
                return "hif"
            if source.container == "arrow":
                from hycut.sources.formats.binary import is_binary

                if is_binary(source):
                    return "binary"
    return "membership"


def _check_marks(options: Options) -> None:
    separator = options.separator
    if separator is not None and (
        len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'
    ):
        raise InputError(
            f"The separator must be one character such as ';', not {quoted(separator)}."
        )
    if options.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {quoted(options.decimal)}.")
