"""hycut score"""

from pathlib import Path

import hycut
from hycut.base.errors import InputError
from hycut.cli.cost_option import CostOption, resolve_cost
from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.outputs import Output, check_outputs, write_result
from hycut.cli.terminal import say


def score(
    clusters: Path,
    /,
    truth: Path | None = None,
    *,
    hypergraph: Path | None = None,
    output: Output = None,
    cost: CostOption = None,
    source: Source = DEFAULT_SOURCE,
) -> None:
    """Score clusters against true classes, by their cuts in a hypergraph, or both.

    Parameters
    ----------
    clusters
        A table of vertices and their clusters, as `hycut cluster` writes.
    truth
        The true classes in a like table, or one on each line for the vertices 1, 2, 3, ...
        Gives the Jaccard index, ARI and AMI over the vertices in both files.
    hypergraph
        The file that was clustered. Gives the cut, conductance, normalised cut, connectivity and
        imbalance.
    """
    import numpy as np

    from hycut.sources.tables.labels import CLASSES, read_labels

    if truth is None and hypergraph is None:
        raise InputError("Give --truth, --hypergraph or both.")
    check_outputs(output, clusters, truth, cost, source.files(hypergraph) if hypergraph else None)
    loaded = source.read(hypergraph) if hypergraph else None
    found = read_labels(clusters, loaded.vertex_ids if loaded else None)
    scores: dict[str, float] = {}
    if truth:
        classes = read_labels(truth, found.ids, CLASSES).aligned(found.ids, allow_unknown=True)
        if not (n_known := np.count_nonzero(classes)):
            raise InputError(f"{clusters} and {truth} have no vertex in common.")
        say(f"Compared {n_known:,} of the {len(classes):,} clustered vertices.")
        scores |= hycut.score(found.labels, classes).known()
    if loaded:
        labels = found.aligned(loaded.vertex_ids)
        if missing := len(labels) - np.count_nonzero(labels):
            say(f"{missing:,} vertices are not in {clusters}, and count as in no cluster.")
        labels[labels == "-1"] = None
        scores |= hycut.score(labels, hypergraph=loaded, cost=resolve_cost(cost)).known()
    write_result({"score": list(scores), "value": np.array(list(scores.values()))}, output)
