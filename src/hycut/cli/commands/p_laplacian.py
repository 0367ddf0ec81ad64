"""hycut p-laplacian"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from hycut.cli.cost_option import CostOption, resolve_cost
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.method_options import Seed
from hycut.cli.outputs import Output, check_outputs, write_vertices
from hycut.cli.splits import summarized_sides
from hycut.cli.terminal import say


def p_laplacian(
    file: Path,
    /,
    *,
    p: Annotated[float, Parameter(name=["--power", "-p"])] = 2,
    output: Output = None,
    cost: CostOption = None,
    tol: float = 1e-5,
    max_steps: int = 20_000,
    rng: Seed = 0,
    source: Source = DEFAULT_SOURCE,
) -> None:
    """Find an eigenvector of the p-Laplacian.

    Writes the columns vertex, value, domain and side. The domain is the vertex's strong nodal
    domain, or -1. The sides are those of the vector's best sweep, numbered as by bisect.

    Parameters
    ----------
    file
        The input, or - for standard input.
    p
        The exponent, from 1 to 50.
    tol
        The residual to reach.
    max_steps
        How often the descent may pass over the edges.
    """
    import numpy as np

    from hycut.p_laplacian import cheeger_bounds, eigenpair, nodal_domains

    check_outputs(output, source.files(file), cost)
    resolved, hypergraph = resolve_cost(cost), source.read(file)
    pair = eigenpair(hypergraph, p, resolved, tol=tol, max_steps=max_steps, rng=rng)
    domains = nodal_domains(hypergraph, pair.vector, resolved)
    bounds = cheeger_bounds(hypergraph, pair.vector, p, resolved, rng=rng)
    say(
        f"Eigenvalue {pair.value:.6g} (residual {pair.residual:.1e}), with {domains.count:,} nodal "
        f"domains. The second eigenvalue is from {bounds.eigenvalue[0]:.6g} to "
        f"{bounds.eigenvalue[1]:.6g}."
    )
    columns = {
        "value": pair.vector,
        "domain": np.maximum(domains.positive, domains.negative),
        "side": summarized_sides(hypergraph, resolved, pair.cut, bounds.conductance[0]),
    }
    write_vertices(hypergraph, columns, output)
