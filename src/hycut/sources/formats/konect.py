"""KONECT's networks: a line for each link, below a comment that says what kind they are."""

import numpy as np

from hycut.base.arrow import counting
from hycut.base.errors import InputError
from hycut.base.hypergraph import Hypergraph
from hycut.base.progress import notice
from hycut.sources.files.options import Options
from hycut.sources.files.streams import File
from hycut.sources.formats.membership.pins import assemble, complete_pins
from hycut.sources.layout.sample import KONECT
from hycut.sources.layout.settle import Expected
from hycut.sources.tables.cells import Coded, encode_all, stacked
from hycut.sources.tables.numbers import to_floats
from hycut.sources.tables.opening import open_table

# The kinds whose third column is a weight, as against a rating or a sign.
_WEIGHTED = "posweighted", "positive", "multiposweighted"


def read(file: File, options: Options) -> Hypergraph:
    """In a bipartite network the left nodes are the vertices. In any other, a link is an edge."""
    if not (kind := KONECT.match(file.start.decode(errors="ignore").lstrip("\ufeff"))):
        raise InputError(f"{file.name} does not start like '% bip unweighted', as KONECT's do.")
    table = open_table(file, Options(header=False), Expected(ragged=True))
    if len(table.names) < 2:
        raise InputError(f"{file.name} needs two nodes on each line.")
    left, right = encode_all(table.load([0, 1]))
    weights = None
    if kind[2] in _WEIGHTED and len(table.names) > 2:
        weights = np.nan_to_num(to_floats(table.load([2])[0], table.where), nan=1)
    if kind[1] == "bip":
        notice(
            f"{file.name}: took the first column for the vertices, and the second for the edges."
        )
        return assemble(complete_pins(table, left, right, None, None, weights), add_repeats=True)
    rows = np.flatnonzero(left.codes >= 0)
    links = Coded(np.cumsum(left.codes >= 0, dtype=np.int32) - 1, counting(len(rows)))
    ends = stacked([left, right]).take(np.c_[rows, rows + len(left.codes)].ravel())
    return assemble(complete_pins(table, ends, links, rows.repeat(2), weights))
