"""hycut min-cut"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from hycut.base.errors import InputError, quoted
from hycut.cli.cost_option import CostOption, resolve_cost
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.outputs import Output, check_outputs, write_vertices
from hycut.cli.seed_options import find_named
from hycut.cli.terminal import say

if TYPE_CHECKING:
    from hycut.base.arrays import Array
    from hycut.base.hypergraph import Hypergraph


def min_cut(
    file: Path,
    /,
    *,
    sources: Annotated[list[str] | None, Parameter(name="--source", json_list=False)] = None,
    sinks: Annotated[list[str] | None, Parameter(name="--sink", json_list=False)] = None,
    sides: Path | None = None,
    gains: Path | None = None,
    output: Output = None,
    cost: CostOption = None,
    method: str = "auto",
    tol: float = 1e-9,
    max_steps: int = 100_000,
    source: Source = DEFAULT_SOURCE,
) -> None:
    """Find the cheapest cut between some vertices and others.

    Writes the columns vertex and side, which is source or sink.

    Parameters
    ----------
    file
        The input, or - for standard input.
    sources
        A vertex to hold on the source side; repeat for more.
    sinks
        A vertex to hold on the sink side; repeat for more.
    sides
        A table of more such vertices, each with the word source or sink.
    gains
        A table of vertices and what each gains, or loses, on the source side. The cut less the
        gains is then minimised, and sources and sinks are optional.
    method
        auto, flow or descent.
    tol
        The gap to prove, as a share of the cut.
    max_steps
        How often descent may pass over the edges.
    """
    import numpy as np

    from hycut.tasks.min_cut import holding, minimize_cut

    check_outputs(output, source.files(file), sides, gains, cost)
    resolved, hypergraph = resolve_cost(cost), source.read(file)
    typed = {"source": sources or [], "sink": sinks or []}
    inside, outside = _terminals(hypergraph, typed, sides, source.encoding)
    if gains is None and not (len(inside) and len(outside)):
        raise InputError("Give at least one --source and one --sink, or a table of --gains.")
    amounts = holding(hypergraph, _gains(hypergraph, gains, source.encoding), inside, outside)
    found = minimize_cut(hypergraph, amounts, resolved, method=method, tol=tol, max_steps=max_steps)
    net = "" if gains is None else f", or {found.value:.10g} less the gains"
    say(
        f"Split {len(found.members):,} from {hypergraph.n_vertices - len(found.members):,} "
        f"vertices. Cut {found.cut:.10g}{net} (lower bound {found.lower_bound:.10g})."
    )
    write_vertices(hypergraph, {"side": np.where(found.mask, "source", "sink")}, output)


def _terminals(
    hypergraph: "Hypergraph", typed: dict[str, list[str]], sides: Path | None, encoding: str | None
) -> "list[Array]":
    """The positions of the sources and of the sinks."""
    import numpy as np

    from hycut.sources.tables.labels import read_labels

    terminals = {side: find_named(hypergraph, names, side) for side, names in typed.items()}
    if sides is not None:
        labels = read_labels(sides, hypergraph.vertex_ids, ["side"], encoding=encoding)
        aligned = labels.aligned(hypergraph.vertex_ids)
        for label in sorted(set(labels.labels)):
            if (side := label.lower()) not in terminals:
                raise InputError(f"{sides}: a side is source or sink, not {quoted(label)}.")
            terminals[side] = np.append(terminals[side], np.flatnonzero(aligned == label))
    return list(terminals.values())


def _gains(hypergraph: "Hypergraph", path: Path | None, encoding: str | None) -> "Array":
    from dataclasses import replace

    import numpy as np

    from hycut.base.arrow import texts
    from hycut.sources.files.options import AmbiguousError
    from hycut.sources.tables.labels import read_labels
    from hycut.sources.tables.numbers import to_floats

    if path is None:
        return np.zeros(hypergraph.n_vertices)
    table = read_labels(path, hypergraph.vertex_ids, ["gain"], encoding=encoding)

    def where(row: int) -> str:
        return f"{path}, vertex {quoted(table.ids[row])}"

    try:
        numbers = to_floats(texts(table.labels.tolist()), where)
    except AmbiguousError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{cause} Write the gains with a decimal point only.") from None
    return np.nan_to_num(
        replace(table, labels=numbers).aligned(hypergraph.vertex_ids).astype(float)
    )
