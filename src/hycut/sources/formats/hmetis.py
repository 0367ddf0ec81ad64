"""hMETIS files: a header, a line of vertex numbers for each edge, then any vertex weights."""

from typing import Any

import numpy as np

from hycut.base.arrays import Array, offsets_of
from hycut.base.arrow import counting, joined, to_arrow
from hycut.base.errors import InputError
from hycut.base.hypergraph import Hypergraph
from hycut.base.output import FilePath
from hycut.sources.files.limits import check_declared
from hycut.sources.files.options import Options
from hycut.sources.files.streams import File, writing
from hycut.sources.files.text import lines_of, tokenize, unix_lines, without_comments
from hycut.sources.formats.batches import edge_spans

_EDGE_WEIGHTS, _VERTEX_WEIGHTS = 1, 10


def read(file: File, options: Options) -> Hypergraph:
    """Vertices and edges are numbered from "1"."""
    data, _ = without_comments(unix_lines(file.text()), b"%")
    tokens = tokenize(file.name, data)
    numbers = tokens.numbers()
    starts = tokens.offsets[np.append(True, np.diff(tokens.offsets) > 0)]
    if len(starts) < 2:
        raise InputError(f"{file.name} is empty.")
    header = numbers[: starts[1]]
    code = header[2] if len(header) == 3 else 0
    if (
        len(header) not in (2, 3)
        or code not in (0, 1, 10, 11)
        or (header % 1).any()
        or header.min() < 0
    ):
        raise InputError(
            f"{tokens.where(0)}: an hMETIS header gives the number of edges, the number of "
            "vertices and, optionally, a weight code of 1, 10 or 11."
        )
    n_edges, n_vertices = int(header[0]), int(header[1])
    check_declared(file.name, "vertices", n_vertices, len(data))
    n_weights = n_vertices if code >= _VERTEX_WEIGHTS else 0
    if (n_lines := len(starts) - 2) != n_edges + n_weights:
        cut_off = n_lines < n_edges + n_weights
        weights = f" and {n_weights:,} vertex weights" if n_weights else ""
        raise InputError(
            f"{tokens.where(starts[-2 if cut_off else 1 + n_edges + n_weights])}: the header "
            f"declares {n_edges:,} edges{weights}, one a line, but {n_lines:,} lines follow it."
            + " Is the file cut off?"
            * cut_off
        )

    first, last = starts[1], starts[1 + n_edges]
    body, offsets = numbers[first:last], starts[1 : 2 + n_edges] - first
    is_pin = np.ones(len(body), bool)
    if weighted := code % 10 == _EDGE_WEIGHTS:
        is_pin[offsets[:-1]] = False
        offsets = offsets - np.arange(n_edges + 1)
    tokens.refuse(
        is_pin & ((body < 1) | (body > n_vertices) | (body != np.floor(body))),
        f"is out of range; the header declares vertices 1 to {n_vertices:,}",
        first,
    )
    tokens.refuse(numbers < 0, "is a negative weight")
    if (crowded := np.diff(starts[1 + n_edges :]) > 1).any():
        line = tokens.where(starts[1 + n_edges + crowded.argmax()])
        raise InputError(f"{line}: expected one vertex weight. Check the counts in the header.")
    return Hypergraph.from_arrays(
        offsets,
        (body[is_pin] if weighted else body).astype(np.uint32) - np.uint32(1),
        counting(n_vertices),
        counting(n_edges),
        weights=body[~is_pin] if weighted else None,
        vertex_weights=numbers[last:] if code >= _VERTEX_WEIGHTS else None,
        copy=False,
    )


def write(hypergraph: Hypergraph, stream: Any) -> None:
    """Write the edges that have vertices, with the weight code that the hypergraph needs."""
    filled = hypergraph.sizes > 0
    weights = _whole(hypergraph.weights) if (hypergraph.weights != 1).any() else None
    vertex_weights = (
        None if hypergraph.vertex_weights is None else _whole(hypergraph.vertex_weights)
    )
    code = _EDGE_WEIGHTS * (weights is not None) + _VERTEX_WEIGHTS * (vertex_weights is not None)
    stream.write(f"{filled.sum()} {hypergraph.n_vertices}{f' {code}' if code else ''}\n".encode())
    for first, last in edge_spans(hypergraph):
        keep = filled[first:last]
        prefix = "" if weights is None else joined(to_arrow(weights[first:last][keep]), " ")
        cells = to_arrow(
            hypergraph.pins[hypergraph.offsets[first] : hypergraph.offsets[last]] + np.uint32(1)
        )
        stream.write(lines_of(cells, offsets_of(hypergraph.sizes[first:last][keep]), " ", prefix))
    if vertex_weights is not None:
        stream.write(lines_of(to_arrow(vertex_weights), np.arange(hypergraph.n_vertices + 1), " "))


def write_partition(blocks: Array, path: FilePath) -> None:
    """A partition file, in which line i has the block of vertex i."""
    with writing(path) as stream:
        stream.write(lines_of(to_arrow(blocks), np.arange(len(blocks) + 1), " "))


def _whole(weights: Array) -> Array:
    if (wrong := (weights % 1 != 0) | (weights > 2**53)).any():
        raise InputError(
            f"hMETIS holds only whole weights, not {weights[wrong.argmax()]:g}. "
            "Scale them, or write .arrow, .json or .csv."
        )
    return weights.astype(np.int64)
