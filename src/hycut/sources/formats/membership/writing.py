"""Writing a hypergraph as a membership table."""

from collections.abc import Iterator

from hycut.base.arrow import Arrow, to_arrow
from hycut.base.hypergraph import Hypergraph
from hycut.base.output import FilePath
from hycut.sources.files.names import container_of
from hycut.sources.formats.batches import pin_batches
from hycut.sources.tables.writing import BATCH_ROWS, write_batches


def write(hypergraph: Hypergraph, path: FilePath) -> None:
    """Write the columns vertex and edge and, if there are any, weight and pin_weight."""
    size = None if container_of(path) == "text" else BATCH_ROWS
    write_batches(membership_batches(hypergraph, size=size), path)


def membership_batches(
    hypergraph: Hypergraph, weighted: bool | None = None, size: int | None = BATCH_ROWS
) -> Iterator[dict[str, Arrow]]:
    """The columns of the membership table, some edges at a time. There is at least one batch."""
    vertices, edges = hypergraph.vertex_ids.to_arrow(), hypergraph.edge_ids.to_arrow()
    weighted = bool((hypergraph.weights != 1).any()) if weighted is None else weighted
    for span, owners in pin_batches(hypergraph, size):
        columns = {
            "vertex": vertices.take(to_arrow(hypergraph.pins[span])),
            "edge": edges.take(to_arrow(owners)),
        }
        if weighted:
            columns["weight"] = to_arrow(hypergraph.weights[owners])
        if hypergraph.pin_weights is not None:
            columns["pin_weight"] = to_arrow(hypergraph.pin_weights[span])
        yield columns
