"""hycut assign"""

from pathlib import Path

import hycut
from hycut.base.wording import counted
from hycut.cli.cluster_files import NO_FILES, ClusterFiles, read_clusters
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.outputs import Output, check_outputs, write_result
from hycut.cli.terminal import say


def assign(
    file: Path,
    /,
    clusters: Path,
    *,
    original: Path | None = None,
    output: Output = None,
    further: ClusterFiles = NO_FILES,
    source: Source = DEFAULT_SOURCE,
) -> None:
    """Put new edges and vertices in existing clusters, which stay as they are.

    Writes the columns vertex, cluster and is_new. A known vertex keeps its cluster, and a new one
    joins the likeliest. For the clusters of the new edges, give --edge-output.

    Parameters
    ----------
    file
        The new data, or - for standard input.
    clusters
        The output of `hycut cluster`.
    original
        The data that was clustered, read with the same options. It adds evidence on the new
        vertices, and --format table needs it.
    """
    inputs = source.files(file), clusters, source.files(original) if original else None
    check_outputs(output, *inputs, **further.paths)
    old = None if original is None else source.read(original, profile=further.profile)
    is_table = old is not None and old.attributes.origin.categorical
    new = source.read(file, like=old if is_table else None, profile=further.profile)
    known = read_clusters(clusters, *(one.vertex_ids for one in (old, new) if one is not None))
    result = hycut.assign(known, new, original=old)

    n_new, n_unplaced = int(result.is_new.sum()), int((result.labels < 0).sum())
    say(
        f"Found {counted(new.n_vertices - n_new, 'vertex')} in the clusters, and placed "
        f"{n_new - n_unplaced:,} more."
    )
    if n_unplaced:
        say(f"Cluster -1 holds {counted(n_unplaced, 'vertex')} joined to none that had a cluster.")
    write_result(result.columns(), output)
    further.write(result)
