"""`hycut.read`."""

from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from hycut.base.hypergraph import Hypergraph
from hycut.base.progress import progress
from hycut.sources.distributed import spread_over
from hycut.sources.files.options import Column, Options
from hycut.sources.files.parts import is_paths
from hycut.sources.files.streams import File, Parts, opened
from hycut.sources.formats.choice import read_opened
from hycut.sources.offers import offering, trial_of

_OPTIONS = {field.name for field in fields(Options)}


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
    source : path, "-", list of paths or object
        A file, plain or compressed; a folder, pattern or list of parts; standard input; a pandas,
        Polars or Arrow table or dataset; a SciPy sparse matrix of vertices x edges; or a graph from
        XGI, HyperNetX or NetworkX.
    format : str, optional
        "membership", "table", "list", "one-hot", "hmetis", "metis", "konect", "gmt", "npz",
        "matrix-market", "simplices", "hif", "d4m-triples", "d4m-table" or "binary". By default the
        file and the other options decide. A table may be delimited text, Parquet, Arrow, xlsx, ARFF
        or JSON lines.
    vertex, edge, weight, pin_weight : str or int, optional
        Columns of a membership table, by name or by position from 1. For a matrix or a one-hot
        table, `vertex` is the axis that holds the vertices: "rows" or "columns". The pin weights of
        rows that repeat a vertex in an edge add up.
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
        The column that names the rows of a categorical or one-hot table, or of a list. By default
        a frame's index or positions do, and the rows of a file count from "1".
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
        What is between cells and the decimal mark, if the file does not make them plain.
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
    options = Options(**{name: value for name, value in dict(locals()).items() if name in _OPTIONS})
    if mpi := spread_over(backend):
        from hycut.sources.distributed.reading import read_part

        with offering(trial_of(source, format, options)):
            return read_part(source, format, options, mpi)
    if not is_paths(source) or (isinstance(source, list | tuple) and not Path(source[0]).exists()):
        from hycut.sources.objects import from_object

        if (hypergraph := from_object(source, format, options)) is not None:
            return hypergraph
    source = opened(source, encoding)
    progress(f"Reading {source.name if isinstance(source, File | Parts) else 'the data frame'}")
    with offering(trial_of(source, format, options)):
        return read_opened(source, format, options)
