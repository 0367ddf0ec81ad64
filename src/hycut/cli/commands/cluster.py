"""hycut cluster"""

import time
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import hycut
from hycut.base.errors import InputError, whole_number
from hycut.cli.cluster_files import NO_FILES, ClusterFiles, File, as_cells, read_clusters
from hycut.cli.cost_option import CostOption, resolve_cost
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.method_options import DEFAULT_TEXTBOOK, Seed, TextbookOptions
from hycut.cli.outputs import Output, check_outputs, turn_for, write_result, write_vertices
from hycut.cli.ranks import BackendOption, refuse_on_ranks
from hycut.cli.relation_options import NO_RELATIONS, RelationOptions, say_counted, vertex_ids_in
from hycut.cli.summary import say_bound, say_largest, say_levels, summarize


def cluster(
    file: Path,
    /,
    *,
    k: Annotated[int | None, Parameter(name=["--clusters", "-k"])] = None,
    output: Output = None,
    levels: bool = False,
    confidence: bool = False,
    table: File = None,
    report: File = None,
    further: ClusterFiles = NO_FILES,
    relations: RelationOptions = NO_RELATIONS,
    cost: CostOption = None,
    method: str = "auto",
    previous: Path | None = None,
    backend: BackendOption = "cpu",
    rng: Seed = 0,
    source: Source = DEFAULT_SOURCE,
    textbook: TextbookOptions = DEFAULT_TEXTBOOK,
) -> None:
    """Split the vertices into clusters that few edges cross.

    Writes the columns vertex, name if there are names, and cluster. Cluster -1 holds the vertices
    that cannot be placed.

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
        A file for a row on each cluster: its name, size, lift over chance, central vertices and
        more.
    report
        An HTML file for one offline page that presents the clusters.
    method
        auto, textbook, or sweep or bisect to split recursively.
    previous
        An earlier output on similar data. Its clusters are updated and keep their numbers.
    """
    if k is not None:
        whole_number("k", k)
    files = {"table": table, "report": report, **further.paths}
    serial: dict[str, Any] = {f"--{name.replace('_', '-')}": path for name, path in files.items()}
    serial |= {"--confidence": confidence, "--cost": cost, "--levels": levels}
    serial |= {"--previous": previous, f"--method {method}": method in ("sweep", "bisect")}
    refuse_on_ranks(backend, serial | relations.in_use)
    if further.profile and further.profile_output is None and report is None:
        raise InputError("The figures of --profile need a file: give --report or --profile-output.")
    check_outputs(output, source.files(file), relations.files(source), previous, cost, **files)
    chosen_cost = "all-or-nothing" if cost is None else resolve_cost(cost)
    chosen_method = textbook.resolve(method)
    data = relations.read(file, source, backend=backend, profile=further.profile)
    old = None if previous is None else read_clusters(previous, *vertex_ids_in(data))
    start = time.perf_counter()
    result = hycut.cluster(
        **data,
        k=k,
        cost=chosen_cost,
        method=chosen_method,
        previous=old,
        backend=backend,
        rng=rng,
    )
    summarize(result, time.perf_counter() - start)
    say_counted(result.relations)
    hypergraph = result.hypergraph
    # Naming takes a pass over the pins, and its kernels would lengthen a plain first run.
    if (
        report
        or table
        or result.features
        or (backend != "mpi" and (hypergraph.vertex_names or hypergraph.edge_names))
    ):
        say_largest(result)

    columns: dict[str, Any] = {"cluster": result.labels}
    if confidence:
        columns |= {"confidence": result.confidence, "runner_up": result.runner_up}
    if levels:
        columns |= {f"level_{i}": level.labels for i, level in enumerate(result.levels, 1)}
        say_levels(result)
    write_vertices(hypergraph, as_cells(columns), output, backend)
    if cost is not None and result.k == 2:
        say_bound(result)
    if table is not None:
        write_result(as_cells(result.cluster_columns()), table)
    further.write(result)
    if report is not None:
        from hycut.report.page import write_report

        with turn_for(report):
            write_report(result, report, title=None if str(file) == "-" else file.name)
