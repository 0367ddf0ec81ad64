"""hycut centrality"""

from pathlib import Path
from typing import Literal

import hycut
from hycut.base.errors import InputError, whole_number
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.outputs import Output, check_outputs, write_result
from hycut.cli.summary import first_names
from hycut.cli.terminal import say


def centrality(
    file: Path,
    /,
    *,
    method: Literal["eigenvector", "pagerank"] = "eigenvector",
    of: Literal["vertices", "edges"] = "vertices",
    top: int | None = None,
    output: Output = None,
    alpha: float | None = None,
    tol: float = 1e-9,
    max_steps: int = 100_000,
    source: Source = DEFAULT_SOURCE,
) -> None:
    """Rank the vertices or the edges by importance, highest first.

    Parameters
    ----------
    file
        The input, or - for standard input.
    method
        Bonacich's eigenvector centrality, or PageRank on a random walk through the edges.
    of
        What to list.
    top
        How many to list. Default: all.
    alpha
        PageRank's probability of a restart. Default: 0.15.
    tol
        The relative residual to reach.
    max_steps
        The most products that the eigenvector may take.
    """
    if top is not None:
        whole_number("--top", top)
    if alpha is not None and method != "pagerank":
        raise InputError("--alpha needs --method pagerank.")
    check_outputs(output, source.files(file))
    found = hycut.centrality(source.read(file), method, alpha=alpha, tol=tol, max_steps=max_steps)
    say(f"Reached a residual of {found.residual:.1e} in {found.n_products:,} products.")
    for kind in "vertices", "edges":
        say(f"The most central {kind}: {first_names(found.columns(kind, 5))}.")
    write_result(found.columns(of, top), output)
