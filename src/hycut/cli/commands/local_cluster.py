"""hycut local-cluster"""

from pathlib import Path

import hycut
from hycut.base.errors import InputError
from hycut.cli.cost_option import CostOption, resolve_cost
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.outputs import Output, check_outputs, write_vertices
from hycut.cli.seed_options import NO_SEEDS, SeedOptions
from hycut.cli.terminal import say


def local_cluster(
    file: Path,
    /,
    *,
    seeds: SeedOptions = NO_SEEDS,
    output: Output = None,
    min_size: int | None = None,
    max_size: int | None = None,
    cost: CostOption = None,
    source: Source = DEFAULT_SOURCE,
) -> None:
    """Find the community around some seeds.

    Writes its members, in the column vertex.

    Parameters
    ----------
    file
        The input, or - for standard input.
    min_size
        The least number of members.
    max_size
        The greatest number of members.
    """
    if seeds == NO_SEEDS:
        raise InputError("Name the vertices to start from with --seed or --seed-file.")
    check_outputs(output, source.files(file), seeds.files(), cost)
    resolved, hypergraph = resolve_cost(cost), source.read(file)
    ids = seeds.ids(hypergraph, source.encoding)
    found = hycut.local_cluster(hypergraph, ids, resolved, min_size=min_size, max_size=max_size)
    say(
        f"Found {len(found.members):,} of {hypergraph.n_vertices:,} vertices, with conductance "
        f"{found.conductance:.4g}{'' if found.clear else ', but no clear boundary'}."
    )
    write_vertices(hypergraph, {}, output, positions=found.positions)
