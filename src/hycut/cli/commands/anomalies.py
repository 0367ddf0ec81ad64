"""hycut anomalies"""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import hycut
from hycut.base.errors import whole_number
from hycut.cli.cost_option import CostOption, resolve_cost
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.method_options import Seed
from hycut.cli.outputs import Output, check_outputs, write_result
from hycut.cli.summary import first_names
from hycut.cli.terminal import say


def anomalies(
    file: Path,
    /,
    *,
    k: Annotated[int | None, Parameter(name=["--clusters", "-k"])] = None,
    of: Literal["edges", "vertices"] = "edges",
    top: int | None = None,
    output: Output = None,
    cost: CostOption = None,
    rng: Seed = 0,
    source: Source = DEFAULT_SOURCE,
) -> None:
    """List the edges or the vertices that fit the clusters worst, from the very worst.

    Scores are in bits. The clusters are those of `hycut cluster` with the same options.

    Parameters
    ----------
    file
        The input, or - for standard input.
    k
        The number of clusters. By default it is chosen from the data.
    of
        What to list.
    top
        How many to list. Default: all.
    """
    if k is not None:
        whole_number("k", k, least=2)
    if top is not None:
        whole_number("--top", top)
    check_outputs(output, source.files(file), cost)
    chosen_cost = resolve_cost(cost)
    found = hycut.anomalies(source.read(file), k, cost=chosen_cost, rng=rng)
    say(f"Scored against {found.clustering.k:,} clusters ({found.clustering.method}).")
    for kind, scores in ("edges", found.edge_scores), ("vertices", found.vertex_scores):
        share = f"{(scores > 0).sum():,} of {len(scores):,} {kind}"
        worst = first_names(found.columns(kind, 5))
        say(f"{share} are out of place, with a score above 0. The worst fits: {worst}.")
    write_result(found.columns(of, top), output)
