"""GMT files of gene sets: on each line a set's name, its description and its genes."""

from hycut.base.hypergraph import Hypergraph
from hycut.sources.files.options import Options
from hycut.sources.files.streams import File
from hycut.sources.files.text import tokenize, unix_lines
from hycut.sources.formats.edge_list import from_lines
from hycut.sources.layout.settle import Layout
from hycut.sources.tables.cells import encode
from hycut.sources.tables.ragged import Lines


def read(file: File, options: Options) -> Hypergraph:
    """The descriptions are left out. The format has no quotes and no comments."""
    tokens = tokenize(file.name, unix_lines(file.text()), "\t")
    part = Lines(tokens.offsets, encode(tokens.cells)), Layout("\t", 0, ("", ""), ())
    return from_lines(file.name, [part], Options(id=1, ignore=(2,)))
