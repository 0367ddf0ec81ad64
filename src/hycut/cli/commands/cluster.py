"""hycut cluster"""

import time
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import hycut
from hycut.base.errors import InputError, quoted, whole_number
from hycut.cli.cost_option import CostOption, resolve_cost
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.method_options import DEFAULT_TEXTBOOK, Seed, TextbookOptions
from hycut.cli.outputs import Output, check_outputs, turn_for, write_result
from hycut.cli.ranks import BackendOption, refuse_on_ranks
from hycut.cli.summary import say_bound, say_levels, summarize


def cluster(
    file: Path,
    /,
    *,
    k: Annotated[int | None, Parameter(name=["--clusters", "-k"])] = None,
    output: Output = None,
    levels: bool = False,
    confidence: bool = False,
    table: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    report: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    cost: CostOption = None,
    method: str = "auto",
    previous: Path | None = None,
    backend: BackendOption = "cpu",
    rng: Seed = 0,
    source: Source = DEFAULT_SOURCE,
    textbook: TextbookOptions = DEFAULT_TEXTBOOK,
) -> None:
    """Split the vertices into clusters that few edges cross.

    Writes the columns vertex and cluster. Cluster -1 holds the vertices that cannot be placed.

    Parameters
    ----------
    file
        The input, or - for standard input.
    k
        The number of clusters. By default it is chosen from the data.
    levels
        Add the columns level_1, level_2, ...: up to a dozen nested clusterings from coarse to
        fine, one of which is the column cluster.
    confidence
        Add the columns confidence and runner_up: the probability that each vertex is in the right
        cluster, and the likeliest other one.
    table
        A file for a row on each cluster: its size, conductance, mean confidence, central vertices
        and characteristic edges.
    report
        An HTML file for one offline page with pictures of the result and that table.
    method
        auto, textbook, or sweep or bisect to split recursively.
    previous
        An earlier output on similar data. Its clusters are updated and keep their numbers.
    """
    if k is not None:
        whole_number("k", k)
    serial = {"--report": report, "--table": table, "--confidence": confidence, "--cost": cost}
    serial |= {"--levels": levels, "--previous": previous}
    serial |= {f"--method {method}": method in ("sweep", "bisect")}
    refuse_on_ranks(backend, serial)
    check_outputs(output, source.files(file), previous, cost, table=table, report=report)
    chosen_cost = "all-or-nothing" if cost is None else resolve_cost(cost)
    chosen_method = textbook.resolve(method)
    hypergraph = source.read(file, backend=backend)
    old = None if previous is None else _previous(previous, hypergraph)
    start = time.perf_counter()
    result = hycut.cluster(
        hypergraph,
        k,
        cost=chosen_cost,
        method=chosen_method,
        previous=old,
        backend=backend,
        rng=rng,
    )
    summarize(result, time.perf_counter() - start)

    columns: dict[str, Any] = {"vertex": hypergraph.vertex_ids, "cluster": result.labels}
    if confidence:
        columns |= {"confidence": result.confidence.round(6), "runner_up": result.runner_up}
    if levels:
        columns |= {f"level_{i}": level.labels for i, level in enumerate(result.levels, 1)}
        say_levels(result)
    write_result(columns, output, backend)
    if cost is not None and result.k == 2:
        say_bound(result)
    if table is not None:
        write_result(_cells(result.cluster_columns()), table)
    if report is not None:
        from hycut.report.page import write_report

        with turn_for(report):
            write_report(result, report, title=None if str(file) == "-" else file.name)


def _cells(columns: dict[str, Any]) -> dict[str, Any]:
    """Columns for a file: a list of ids becomes one cell of text, and a share has six digits."""
    columns["confidence"] = columns["confidence"].round(6)
    return {
        name: ["; ".join(map(str, ids)) for ids in column] if isinstance(column, list) else column
        for name, column in columns.items()
    }


def _previous(path: Path, hypergraph: "hycut.Hypergraph") -> dict:
    from hycut.sources.tables.labels import read_labels

    ids = hypergraph.vertex_ids
    texts = read_labels(path, ids).aligned(ids, allow_unknown=True)
    known = texts.astype(bool)
    try:
        return dict(zip(ids.array[known].tolist(), map(int, texts[known]), strict=True))
    except ValueError as error:
        raise InputError(
            f"{path}: clusters must be whole numbers ({quoted(str(error))})."
        ) from None
