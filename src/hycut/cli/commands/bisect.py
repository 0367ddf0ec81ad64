"""hycut bisect"""

from pathlib import Path

import hycut
from hycut.base.errors import whole_number
from hycut.cli.cost_option import CostOption, resolve_cost
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.method_options import Seed
from hycut.cli.outputs import Output, check_outputs, write_vertices
from hycut.cli.splits import summarized_sides
from hycut.cli.terminal import say


def bisect(
    file: Path,
    /,
    *,
    output: Output = None,
    cost: CostOption = None,
    min_size: int = 1,
    rng: Seed = 0,
    source: Source = DEFAULT_SOURCE,
) -> None:
    """Split the vertices in two, where the cut is least for the smaller side's volume.

    Writes the columns vertex and side. Side 1 is that of less volume, side 0 is the other, and
    side -1 holds the vertices that no edge joins to any other.

    Parameters
    ----------
    file
        The input, or - for standard input.
    min_size
        The least number of vertices on each side.
    """
    whole_number("--min-size", min_size)
    check_outputs(output, source.files(file), cost)
    resolved, hypergraph = resolve_cost(cost), source.read(file)
    found = hycut.bisect(hypergraph, resolved, min_size=min_size, rng=rng)
    sides = summarized_sides(hypergraph, resolved, found, found.lower_bound)
    if found.cut == 0:
        say("Nothing joins the two sides. To cut through a component, raise --min-size.")
    write_vertices(hypergraph, {"side": sides}, output)
