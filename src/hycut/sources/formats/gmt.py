"""GMT files of gene sets: on each line a set's name, its description and its genes."""

from hycut.base.hypergraph import Hypergraph
from hycut.sources.files.options import Options
from hycut.sources.files.streams import File
from hycut.sources.formats.edge_list import from_lines
from hycut.sources.layout.settle import Layout
from hycut.sources.tables.ragged import read_lines


def read(file: File, options: Options) -> Hypergraph:
    """The descriptions are left out."""
    layout = Layout("\t", 0, ("", ""), ())
    return from_lines(file.name, [(read_lines(file, layout), layout)], Options(id=1, ignore=(2,)))
