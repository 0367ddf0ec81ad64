"""hycut pagerank"""

from pathlib import Path

import hycut
from hycut.cli.cost_option import CostOption, resolve_cost
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.outputs import Output, check_outputs, write_vertices
from hycut.cli.seed_options import NO_SEEDS, SeedOptions
from hycut.cli.terminal import say


def pagerank(
    file: Path,
    /,
    *,
    seeds: SeedOptions = NO_SEEDS,
    output: Output = None,
    alpha: float = 0.15,
    tol: float = 1e-8,
    cost: CostOption = None,
    method: str = "nonlinear",
    max_steps: int = 10_000,
    source: Source = DEFAULT_SOURCE,
) -> None:
    """Rank the vertices by how near they are to some seeds or, with none, by importance.

    Writes the columns vertex and pagerank, highest first.

    Parameters
    ----------
    file
        The input, or - for standard input.
    alpha
        The probability of a restart at the seeds.
    tol
        The relative duality gap or, for a random walk, residual to reach.
    method
        nonlinear, on the cost; or linear or zhou, a random walk on the clique or star expansion.
    max_steps
        How many steps the nonlinear method may take.
    """
    from hycut.models.cuts.sweeps import descending

    check_outputs(output, source.files(file), seeds.files(), cost)
    resolved, hypergraph = resolve_cost(cost), source.read(file)
    ids = None if seeds == NO_SEEDS else seeds.ids(hypergraph, source.encoding)
    result = hycut.pagerank(
        hypergraph, ids, alpha, tol, cost=resolved, method=method, max_steps=max_steps
    )
    measure = "duality gap" if method == "nonlinear" else "residual"
    say(f"Reached a relative {measure} of {result.gap:.1e}.")
    order = descending(result.values)
    write_vertices(hypergraph, {"pagerank": result.values[order]}, output, positions=order)
