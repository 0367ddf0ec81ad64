"""hycut sdp-cut"""

from pathlib import Path

import hycut
from hycut.base.errors import require
from hycut.cli.cost_option import CostOption, resolve_cost
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.method_options import Seed
from hycut.cli.outputs import Output, check_outputs, write_vertices
from hycut.cli.splits import summarized_sides


def sdp_cut(
    file: Path,
    /,
    *,
    output: Output = None,
    cost: CostOption = None,
    n_draws: int = 100,
    tol: float = 1e-2,
    max_steps: int = 100,
    rng: Seed = 0,
    source: Source = DEFAULT_SOURCE,
) -> None:
    """Split up to 400 vertices in two by semidefinite relaxation.

    Writes the columns vertex and side. Side 1 is that of less volume, side 0 is the other, and
    side -1 holds the vertices that no edge joins to any other.

    Parameters
    ----------
    file
        The input, or - for standard input.
    n_draws
        How many random vectors to sweep.
    tol
        The relative gap to which the relaxation is solved.
    max_steps
        How often constraints may be added.
    """
    require("scs", "sdp")
    check_outputs(output, source.files(file), cost)
    resolved, hypergraph = resolve_cost(cost), source.read(file)
    found = hycut.sdp_cut(
        hypergraph, resolved, n_draws=n_draws, tol=tol, max_steps=max_steps, rng=rng
    )
    sides = summarized_sides(hypergraph, resolved, found, found.lower_bound)
    write_vertices(hypergraph, {"side": sides}, output)
