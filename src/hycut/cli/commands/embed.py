"""hycut embed"""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import hycut
from hycut.cli.cost_option import CostOption, resolve_cost
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.method_options import DEFAULT_TEXTBOOK, Seed, TextbookOptions
from hycut.cli.outputs import Output, check_outputs, write_vertices
from hycut.cli.ranks import BackendOption, refuse_on_ranks
from hycut.cli.relation_options import NO_RELATIONS, RelationOptions, say_counted
from hycut.cli.terminal import say


def embed(
    file: Path,
    /,
    *,
    dimensions: Annotated[int, Parameter(name=["--dimensions", "-d"])] = 2,
    output: Output = None,
    relations: RelationOptions = NO_RELATIONS,
    cost: CostOption = None,
    method: str = "auto",
    backend: BackendOption = "cpu",
    rng: Seed = 0,
    source: Source = DEFAULT_SOURCE,
    textbook: TextbookOptions = DEFAULT_TEXTBOOK,
) -> None:
    """Give each vertex coordinates, so that those which share edges lie close together.

    Writes the columns vertex, x1, x2, ... They are empty for a vertex that cannot be placed.

    Parameters
    ----------
    file
        The input, or - for standard input.
    dimensions
        How many coordinates.
    method
        auto or textbook.
    """
    refuse_on_ranks(backend, {"--cost": cost, **relations.in_use})
    check_outputs(output, source.files(file), relations.files(source), cost)
    chosen_cost, chosen_method = resolve_cost(cost), textbook.resolve(method)
    data = relations.read(file, source, backend=backend)
    options: dict[str, Any] = {"cost": chosen_cost, "method": chosen_method, "backend": backend}
    result = hycut.embed(**data, dimensions=dimensions, rng=rng, **options)
    hypergraph: Any = result.hypergraph
    say_counted(result.relations)
    placed = int(result.placed.sum())
    placed = hypergraph.backend.comm.allreduce(placed) if backend == "mpi" else placed
    say(f"Placed {placed:,} of {hypergraph.n_vertices:,} vertices ({result.method}).")
    write_vertices(hypergraph, result.columns(), output, backend)
