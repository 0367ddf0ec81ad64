"""hycut generate"""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import hycut
from hycut.base.wording import extent
from hycut.cli.method_options import Seed
from hycut.cli.outputs import check_outputs, turn_for, write_result
from hycut.cli.ranks import BackendOption
from hycut.cli.terminal import say


def generate(
    preset: str = "P3",
    *,
    output: Annotated[
        Path | None, Parameter(name=["--output", "-o"], allow_leading_hyphen=True)
    ] = None,
    truth: Path | None = None,
    format: str | None = None,
    clusters: Annotated[int | None, Parameter(name=["--clusters", "-k"])] = None,
    vertices: float | None = None,
    inside_edges: float | None = None,
    across_edges: float | None = None,
    inside_size: float | None = None,
    across_size: float | None = None,
    spread: float | None = None,
    skew: float | None = None,
    backend: BackendOption = "cpu",
    rng: Seed = 0,
) -> None:
    """Draw a random hypergraph with planted clusters.

    Parameters
    ----------
    preset
        P1, P2, P3, P3x10 or P3x100. It supplies whatever is not given.
    output
        The file to write. Default: a membership table on standard output.
    truth
        Where to write each vertex's true cluster.
    format
        The output's format, if its extension does not say.
    clusters
        How many clusters.
    vertices
        Mean number of vertices in a cluster.
    inside_edges
        Mean number of edges drawn within a cluster.
    across_edges
        Number of edges drawn from all vertices.
    inside_size
        Mean size of an inside edge.
    across_size
        Mean size of an across edge.
    spread
        From 0 to below 1: how far cluster sizes range around their mean.
    skew
        From 0 to below 1: how unequal the degrees are.
    """
    from hycut.sources.formats.targets import format_to_write

    check_outputs(output, truth=truth)
    format = format_to_write(output or "-", format, in_parts=backend == "mpi")
    if backend == "cuda":
        say("Drawing is done on the CPU.")
        backend = "cpu"
    hypergraph, labels = hycut.planted(
        preset,
        clusters=clusters,
        vertices=vertices,
        inside_edges=inside_edges,
        across_edges=across_edges,
        inside_size=inside_size,
        across_size=across_size,
        spread=spread,
        skew=skew,
        backend=backend,
        rng=rng,
    )
    hypergraph = _numbered_from_1(hypergraph)
    with turn_for(output):
        hycut.write(hypergraph, output or "-", format=format)
    if truth:
        write_result({"vertex": hypergraph.vertex_ids, "cluster": labels}, truth, backend)
    say(f"Generated {extent(hypergraph)}.")


def _numbered_from_1(hypergraph: Any) -> Any:
    """Several formats can only number vertices from 1, and the truth must agree with them all."""
    from hycut.base.ids import Ids

    ids = Ids(range(hypergraph.vertex_ids.source.start + 1, hypergraph.vertex_ids.source.stop + 1))
    if isinstance(hypergraph, hycut.Hypergraph):
        return hycut.Hypergraph.from_arrays(
            hypergraph.offsets, hypergraph.pins, ids, copy=False, distinct=True
        )
    return type(hypergraph)(hypergraph.backend, hypergraph.own_edges, hypergraph.own_weights, ids)
