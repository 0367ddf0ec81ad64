"""Telling objects apart, and naming what a hypergraph can become."""

import importlib
import io
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
import pyarrow as pa

from hycut.base.errors import InputError, MissingExtraError, choose, quoted
from hycut.base.hypergraph import Hypergraph
from hycut.sources.files.options import Options
from hycut.sources.formats.catalog import MEMBERSHIP_LACKS, check_options, losses, warn_of_losses
from hycut.sources.formats.matrices import from_matrix
from hycut.sources.formats.membership.writing import membership_batches
from hycut.sources.formats.targets import check_cell_ids
from hycut.sources.objects import graphs
from hycut.sources.tables.writing import arrow_table

_READERS = {
    "xgi": graphs.from_xgi,
    "hypernetx": graphs.from_hypernetx,
    "networkx": graphs.from_networkx,
    "hycut": lambda hypergraph: hypergraph,
}


def from_object(source: Any, format: str | None, options: Options) -> Hypergraph | None:
    """The hypergraph in a matrix or a graph. None for what may be a table."""
    libraries = [kind.__module__.partition(".")[0] for kind in type(source).__mro__]
    library = next((name for name in libraries if name in _READERS), "")
    is_matrix = hasattr(source, "tocsr") or isinstance(source, np.ndarray)
    if isinstance(source, list | tuple | set):
        raise InputError("For a list of edges, call hycut.Hypergraph(edges) instead.")
    if isinstance(source, io.IOBase):
        raise InputError("Give the path of the file, or '-' for standard input, not an open file.")
    if not is_matrix and not library:
        return None
    what = f"a {type(source).__name__}"
    if format is not None:
        raise InputError(f"A format applies to files and data frames, not to {what}.")
    check_options(options, ("vertex", "ignore") if is_matrix else (), what)
    return from_matrix(source, options) if is_matrix else _READERS[library](source)


def _to_arrow(hypergraph: Hypergraph) -> pa.Table:
    check_cell_ids("vertex", hypergraph.vertex_ids)
    check_cell_ids("edge", hypergraph.edge_ids)
    return pa.concat_tables(map(arrow_table, membership_batches(hypergraph)))


# For each target: its module, the function that makes the object, and what that object lacks.
_TARGETS: dict[str, tuple[str, Callable[[Hypergraph, ModuleType], Any], tuple[str, ...]]] = {
    "pandas": ("pandas", lambda hypergraph, _: _to_arrow(hypergraph).to_pandas(), MEMBERSHIP_LACKS),
    "polars": (
        "polars",
        lambda hypergraph, polars: polars.from_arrow(_to_arrow(hypergraph)),
        MEMBERSHIP_LACKS,
    ),
    "arrow": ("pyarrow", lambda hypergraph, _: _to_arrow(hypergraph), MEMBERSHIP_LACKS),
    "scipy": ("scipy", lambda hypergraph, _: hypergraph.incidence(), ()),
    "xgi": ("xgi", graphs.to_xgi, ("pin weights", "pin attributes")),
    "hypernetx": ("hypernetx", graphs.to_hypernetx, ()),
    "networkx": ("networkx", graphs.to_networkx, ()),
}


def convert(hypergraph: Hypergraph, to: str) -> Any:
    """A hypergraph as another library's object. `hycut.read` takes each of them back.

    A warning names whatever a table or graph cannot hold.

    Parameters
    ----------
    hypergraph : Hypergraph
    to : str
        "pandas", "polars" or "arrow" for a table with the columns vertex, edge and, if there are
        any, weight and pin_weight. "scipy" for the incidence matrix alone, aligned with
        ``hypergraph.vertices`` and ``hypergraph.edges``. "xgi" or "hypernetx" for their
        hypergraphs. "networkx" for the bipartite graph, where an edge is the node ``("edge", id)``.

    Examples
    --------
    >>> convert(Hypergraph({"team": ["amy", "bob"]}), "arrow").to_pydict()
    {'vertex': ['amy', 'bob'], 'edge': ['team', 'team']}
    """
    if not isinstance(hypergraph, Hypergraph):
        raise InputError(
            f"convert takes a Hypergraph, not {quoted(hypergraph)}; hycut.read makes one."
        )
    name, function, lacks = choose("target", to, _TARGETS)
    try:
        module = importlib.import_module(name)
    except ImportError as error:
        raise MissingExtraError(f"This needs {name}. Run: pip install {name}") from error
    warn_of_losses(losses(hypergraph, lacks), f"The {to} form")
    return function(hypergraph, module)
