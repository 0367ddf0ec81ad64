"""hycut partition"""

import re
import time
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import hycut
from hycut.base.errors import whole_number
from hycut.base.wording import counted
from hycut.cli.cluster_files import read_clusters
from hycut.cli.cost_option import CostOption, resolve_cost
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.method_options import Seed
from hycut.cli.outputs import Output, check_outputs, turn_for, write_result
from hycut.cli.terminal import say
from hycut.sources.files.names import unpacked_name


def partition(
    file: Path,
    /,
    *,
    k: Annotated[int, Parameter(name=["--blocks", "-k"])],
    output: Output = None,
    partition_file: Path | None = None,
    imbalance: float = 0.03,
    fixed: Path | None = None,
    cost: CostOption = None,
    rng: Seed = 0,
    source: Source = DEFAULT_SOURCE,
) -> None:
    """Split the vertices into blocks of equal weight, so that edges meet few blocks.

    Writes the columns vertex and block. It minimises the connectivity or, with --cost, the cut.

    Parameters
    ----------
    file
        The input, or - for standard input.
    k
        The number of blocks.
    partition_file
        A file in the form of hMETIS, with each vertex's block on a line. An --output named like
        circuit.part.8 gets that form too.
    imbalance
        By what share a block may exceed an even share of the weight.
    fixed
        A table of vertices and the blocks that they must be in, or a fix file of hMETIS.
    """
    from hycut.sources.formats.hmetis import write_partition
    from hycut.sources.tables.labels import in_line_order

    whole_number("k", k)
    check_outputs(output, source.files(file), fixed, cost, partition_file=partition_file)
    resolved, hypergraph = None if cost is None else resolve_cost(cost), source.read(file)
    blocks = None if fixed is None else read_clusters(fixed, hypergraph.vertex_ids, in_full=True)
    start = time.perf_counter()
    found = hycut.partition(
        hypergraph, k, imbalance=imbalance, cost=resolved, fixed=blocks, rng=rng
    )
    cut = "" if cost is None else f"Cut: {found.objective:,.10g}. "
    say(
        f"Found {counted(k, 'block')} in {time.perf_counter() - start:.2f} s. {cut}Connectivity: "
        f"{found.connectivity:,.10g}. Weights: {found.block_weights.min():,.10g} to "
        f"{found.block_weights.max():,.10g}, an imbalance of {found.imbalance:.2%}."
    )
    is_plain = output is not None and re.fullmatch(
        r"(?i).*\.part(\.?\d+)?", unpacked_name(output).name
    )
    if not is_plain:
        write_result(found.columns(), output)
    for path in filter(None, [partition_file, output if is_plain else None]):
        with turn_for(path):
            write_partition(found.labels[in_line_order(hypergraph.vertex_ids)], path)
