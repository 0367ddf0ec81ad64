"""hycut propagate"""

from pathlib import Path
from typing import Any

import hycut
from hycut.cli.cost_option import CostOption, resolve_cost
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.method_options import Seed
from hycut.cli.outputs import Output, check_outputs, write_vertices
from hycut.cli.relation_options import NO_RELATIONS, RelationOptions, say_counted
from hycut.cli.terminal import say


def propagate(
    file: Path,
    /,
    labels: Path,
    *,
    column: str | None = None,
    output: Output = None,
    relations: RelationOptions = NO_RELATIONS,
    method: str | None = None,
    cost: CostOption = None,
    alpha: float = 0.05,
    tol: float = 1e-4,
    skip_unknown: bool = False,
    rng: Seed = 0,
    source: Source = DEFAULT_SOURCE,
) -> None:
    """Label every vertex, from the labels of a few.

    Writes the columns vertex, label and confidence. The label is empty where none reaches.

    Parameters
    ----------
    file
        The input, or - for standard input.
    labels
        A table of vertices and their labels.
    column
        Its column of labels, if it has several to choose from and none is called label.
    method
        model (the default), linear, zhou, or nonlinear, which --cost also selects.
    alpha
        The probability of a restart. The smaller it is, the further labels travel.
    tol
        The relative residual or duality gap to reach.
    skip_unknown
        Leave out labelled vertices that are not in the hypergraph, instead of stopping.
    """
    from hycut.base.wording import counted, listing

    check_outputs(output, source.files(file), relations.files(source), labels, cost)
    resolved = None if cost is None else resolve_cost(cost)
    data = relations.read(file, source)
    reading: Any = {"column": column, "skip_unknown": skip_unknown, "encoding": source.encoding}
    result = hycut.propagate(
        labels=labels, cost=resolved, method=method, alpha=alpha, tol=tol, rng=rng, **data | reading
    )
    hypergraph = result.hypergraph
    say_counted(result.relations)
    say(
        f"Labelled {hypergraph.n_vertices - result.n_unreached:,} of {hypergraph.n_vertices:,} "
        f"vertices from {counted(result.n_given, 'label')}, as {listing(result.classes, 10)}."
    )
    if result.n_unreached:
        say(f"No label reaches the other {result.n_unreached:,}.")
    confidence = result.confidence.round(6)
    write_vertices(hypergraph, {"label": result.labels, "confidence": confidence}, output)
