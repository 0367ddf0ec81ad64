"""hycut spectral-cut"""

from pathlib import Path

import hycut
from hycut.base.errors import whole_number
from hycut.cli.cost_option import CostOption, resolve_cost
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.method_options import Seed
from hycut.cli.outputs import Output, check_outputs, write_vertices
from hycut.cli.splits import summarized_sides


def spectral_cut(
    file: Path,
    /,
    *,
    output: Output = None,
    cost: CostOption = None,
    method: str = "auto",
    objective: str = "conductance",
    min_size: int = 1,
    rng: Seed = 0,
    source: Source = DEFAULT_SOURCE,
) -> None:
    """Split the vertices in two by an eigenvector: quicker than bisect, and for more costs.

    Writes the columns vertex and side. Side 1 is that of less volume, side 0 is the other, and
    side -1 holds the vertices that no edge joins to any other.

    Parameters
    ----------
    file
        The input, or - for standard input.
    method
        How to project: auto, lp, nonnegative-lp, singletons, min-max, clique or tree.
    objective
        What to minimise: conductance or normalized-cut.
    min_size
        The least number of vertices on each side.
    """
    whole_number("--min-size", min_size)
    check_outputs(output, source.files(file), cost)
    resolved, hypergraph = resolve_cost(cost), source.read(file)
    found = hycut.spectral_cut(
        hypergraph, resolved, method=method, objective=objective, min_size=min_size, rng=rng
    )
    sides = summarized_sides(hypergraph, resolved, found, found.lower_bound)
    write_vertices(hypergraph, {"side": sides}, output)
