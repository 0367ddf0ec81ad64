"""hycut hierarchy"""

import time
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import hycut
from hycut.base.errors import InputError, whole_number
from hycut.cli.cost_option import CostOption, resolve_cost
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.method_options import Seed
from hycut.cli.outputs import Output, check_outputs, write_result, write_vertices
from hycut.cli.terminal import say

_SPLITS_SHOWN = 12


def hierarchy(
    file: Path,
    /,
    *,
    k: Annotated[int | None, Parameter(name=["--clusters", "-k"])] = None,
    output: Output = None,
    level: Annotated[list[int] | None, Parameter(json_list=False)] = None,
    splits: Path | None = None,
    linkage: Path | None = None,
    cost: CostOption = None,
    method: str = "auto",
    straddling: str = "shrink",
    rng: Seed = 0,
    source: Source = DEFAULT_SOURCE,
) -> None:
    """Split the vertices in two again and again, into a tree of nested clusters.

    Writes the columns vertex, cluster and path. A path such as 0>2>5 lists the clusters that the
    vertex has been in. Cluster -1 holds the vertices that cannot be placed.

    Parameters
    ----------
    file
        The input, or - for standard input.
    k
        The number of leaves. Default: 128, or one for each vertex if they are fewer.
    level
        Add a column for the level with this many clusters; repeat for more.
    splits
        A file for the table of splits, with their measures.
    linkage
        A file for the tree as a SciPy linkage matrix.
    method
        How a part is split: auto, sweep or bisect.
    straddling
        What becomes of an edge that reaches outside a part: shrink or drop.
    """
    levels = [whole_number("--level", each) for each in level or ()]
    if k is not None and whole_number("k", k) < max(levels, default=1):
        raise InputError(f"--level {max(levels)} needs -k {max(levels)} or more, not {k}.")
    check_outputs(output, source.files(file), cost, splits=splits, linkage=linkage)

    chosen_cost, hypergraph = resolve_cost(cost), source.read(file)
    start = time.perf_counter()
    tree = hycut.hierarchy(
        hypergraph, k, cost=chosen_cost, method=method, straddling=straddling, rng=rng
    )
    columns = tree.columns(levels)
    noun = "cluster" if tree.k == 1 else "nested clusters"
    say(f"Found {tree.k:,} {noun} in {time.perf_counter() - start:.2f} s.")
    for split in tree.splits[:_SPLITS_SHOWN]:
        say(f"  {split}")
    if tree.k - 1 > _SPLITS_SHOWN and splits is None:
        say("  ... (--splits FILE lists them all)")
    if unplaced := int((tree.leaves < 0).sum()):
        say(f"Vertices that are isolated or in small fragments, in cluster -1: {unplaced:,}.")

    write_vertices(hypergraph, columns, output)
    if splits is not None:
        write_result(tree.split_columns(), splits)
    if linkage is not None:
        names = "first", "second", "height", "size"
        write_result(dict(zip(names, tree.linkage().astype(int).T, strict=True)), linkage)
