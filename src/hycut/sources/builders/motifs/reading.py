"""Reading a network: from a table of arcs, a list of pairs, a matrix or a NetworkX graph."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from hycut.base.arrays import Array
from hycut.base.errors import InputError, quoted
from hycut.base.ids import Ids
from hycut.base.validation import check_count, checked_indices
from hycut.base.wording import listing
from hycut.sources.builders.inputs import is_table, numbered
from hycut.sources.builders.motifs.network import Network
from hycut.sources.files.options import Column, Options

Arcs = tuple[Ids, Array, Array]


def read_network(
    data: Any, source: Column | None, target: Column | None, options: Options
) -> Network:
    """The network in any of the forms that `motifs` takes."""
    if is_table(data):
        from hycut.sources.builders.motifs.arcs import read_arcs
        from hycut.sources.files.streams import opened
        from hycut.sources.offers import offering

        def attempt(answers: Mapping[str, Any]) -> str:
            ends = answers.get("source", source), answers.get("target", target)
            ids, tails, heads = read_arcs(
                table, *ends, replace(options, sheet=answers.get("sheet", options.sheet))
            )
            first = listing(ids.take(np.append(tails[:1], heads[:1])).array)
            return f"This gives {len(ids):,} vertices and {len(tails):,} arcs, such as {first}."

        table = opened(data, options.encoding)
        with offering(attempt):
            return Network.of_arcs(*read_arcs(table, source, target, options))
    if source is not None or target is not None or options != Options():
        raise InputError("Columns and the options for reading are for a file or a data frame.")
    if hasattr(data, "tocsr"):
        return Network.of_arcs(*_from_matrix(data))
    if hasattr(data, "is_directed") and hasattr(data, "nodes"):
        ids = Ids(data.nodes)
        ends = ids.find(chain.from_iterable(data.edges())).reshape(-1, 2)
        ends = ends if data.is_directed() else np.vstack([ends, ends[:, ::-1]])
        return Network.of_arcs(ids, ends[:, 0], ends[:, 1])
    return Network.of_arcs(*_from_pairs(data))


def _from_matrix(matrix: Any) -> Arcs:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"An adjacency matrix is square, not of shape {matrix.shape}.")
    check_count("vertices", matrix.shape[0])
    matrix = matrix.tocsr()
    tails = np.repeat(np.arange(matrix.shape[0], dtype=np.uint32), np.diff(matrix.indptr))
    heads = checked_indices(matrix.indices, matrix.shape[0], "vertex")
    if not (stored := matrix.data != 0).all():
        tails, heads = tails[stored], heads[stored]
    return Ids(range(matrix.shape[0])), tails, heads


def _from_pairs(pairs: Any) -> Arcs:
    if isinstance(pairs, np.ndarray) and pairs.shape[1:] == (2,):
        ids, codes = numbered(pairs.ravel())
        return ids, codes[::2], codes[1::2]
    try:
        arcs = list(pairs.tolist() if isinstance(pairs, np.ndarray) else pairs)
        if {str, bytes} & set(map(type, arcs)) or not set(map(len, arcs)) <= {2}:
            raise TypeError
    except TypeError:
        raise InputError(
            "A network is a file or data frame of arcs, a list of (source, target) pairs, a SciPy "
            f"sparse adjacency matrix or a NetworkX graph, not {quoted(pairs)}."
        ) from None
    ids, codes = numbered(list(chain.from_iterable(arcs)))
    return ids, codes[::2], codes[1::2]
