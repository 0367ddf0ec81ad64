"""METIS graphs: a header, and then a line with each vertex's neighbours."""

import re

import numpy as np

from hycut.base.arrays import offsets_of
from hycut.base.arrow import counting
from hycut.base.errors import InputError
from hycut.base.hypergraph import Hypergraph
from hycut.sources.files.options import Options
from hycut.sources.files.streams import File
from hycut.sources.files.text import tokenize, unix_lines

_CODES = 0, 1, 10, 11, 100, 101, 110, 111


def read(file: File, options: Options) -> Hypergraph:
    """Each link is an edge of two vertices. Of several weights for a vertex, the first is used."""
    # An empty line is a vertex without neighbours, so a comment is first marked by a lone -1.
    tokens = tokenize(file.name, re.sub(rb"(?m)^[ \t]*%.*", b"-1", unix_lines(file.text())))
    numbers, sizes = tokens.numbers(), np.diff(tokens.offsets)
    lines = np.flatnonzero((sizes != 1) | (np.append(numbers, 0)[tokens.offsets[:-1]] != -1))
    lines = lines[int(np.append(sizes[lines] > 0, True).argmax()) :]
    header = numbers[slice(*tokens.offsets[lines[0] :][:2])] if len(lines) else numbers[:0]
    n_vertices, n_edges, code, n_weights = map(int, [*header, *[0, 0, 0, 1][len(header) :]][:4])
    if not 2 <= len(header) <= 4 or code not in _CODES or (header % 1).any() or header.min() < 0:
        raise InputError(f"{file.name}: a METIS header gives the numbers of vertices and edges.")
    lines, rest = lines[1 : 1 + n_vertices], lines[1 + n_vertices :]
    if len(lines) < n_vertices or sizes[rest].any():
        raise InputError(f"{file.name} should have a line for each of {n_vertices:,} vertices.")
    skipped, step = code // 100 + code // 10 % 10 * n_weights, 1 + code % 10
    degrees, odd = np.divmod(sizes[lines] - skipped, step)
    if (wrong := (degrees < 0) | (odd > 0)).any():
        raise InputError(f"{file.name}, line {lines[wrong][0] + 1:,}: a weight is missing.")
    tails, starts = np.arange(n_vertices).repeat(degrees), tokens.offsets[lines]
    at = starts[tails] + skipped + step * (np.arange(len(tails)) - offsets_of(degrees)[tails])
    wrong = np.zeros(len(numbers), bool)
    wrong[at] = (numbers[at] < 1) | (numbers[at] > n_vertices) | (numbers[at] % 1 > 0)
    tokens.refuse(wrong, f"is out of range; the header declares vertices 1 to {n_vertices:,}")
    heads = numbers[at].astype(np.int64) - 1
    once = tails < heads
    forth, back = (np.sort(a * n_vertices + b) for a, b in ((tails, heads), (heads, tails)))
    if once.sum() != n_edges or not np.array_equal(forth, back):
        raise InputError(f"{file.name} should list each of its {n_edges:,} edges from both ends.")
    return Hypergraph.from_arrays(
        2 * np.arange(n_edges + 1),
        np.c_[tails, heads][once].ravel(),
        counting(n_vertices),
        counting(n_edges),
        weights=numbers[at[once] + 1] if step > 1 else None,
        vertex_weights=numbers[starts + code // 100] if skipped > code // 100 else None,
    )
