"""Balanced partitions against the default preset of Mt-KaHyPar, on the same threads."""

import time

import numpy as np
from bisection import fresh, partitioner
from harness import load, main, table
from scipy.stats import gmean
from without_k import labelled_set

import hycut

# The defaults were chosen on the first list alone.
DEVELOPMENT = (
    "ibm01", "ibm02", "ibm01.weight", "ibm02.weight", "walmart-trips", "20news-w100",
    "google-news-titles", "dblp-coauthorship", "internet-as", "cora-graph",
)  # fmt: skip
HELD_OUT = (
    "mathoverflow-answers", "search-snippets", "classic3", "freebase-movies",
    "polblogs", "pubmed-cocitation", "mesh",
)  # fmt: skip
BLOCKS, SEEDS, IMBALANCE = (2, 8, 64), range(3), 0.03


def hypergraph(name):
    """The largest component, without its edges of one vertex."""
    if name == "mesh":
        cells = np.arange(200 * 200).reshape(200, 200)
        corners = cells[:-1, :-1], cells[1:, :-1], cells[:-1, 1:], cells[1:, 1:]
        return hycut.Hypergraph(np.stack(corners, axis=2).reshape(-1, 4).tolist())
    if name.startswith("ibm"):
        return load(name)[0]
    return labelled_set(name)[0]


def theirs(hg, k, seed):
    """The connectivity and the seconds, which leave out building its hypergraph."""
    module, library = partitioner()
    module.set_seed(seed)
    context = library.context_from_preset(module.PresetType.DEFAULT)
    context.set_partitioning_parameters(k, IMBALANCE, module.Objective.KM1)
    context.logging = False
    edges = [part.tolist() for part in np.split(hg.pins, hg.offsets[1:-1])]
    weights = (
        ()
        if hg.vertex_weights is None
        else (hg.vertex_weights.astype(int).tolist(), [1] * hg.n_edges)
    )
    own = library.create_hypergraph(context, hg.n_vertices, hg.n_edges, edges, *weights)
    start = time.perf_counter()
    return own.partition(context).km1(), time.perf_counter() - start


def ours(hg, k, seed):
    copy, start = fresh(hg), time.perf_counter()
    found = hycut.partition(
        copy, k, imbalance=IMBALANCE, vertex_weights=hg.vertex_weights, rng=seed
    )
    return found.connectivity, time.perf_counter() - start


def compare(names):
    """Each cell has hycut's mean connectivity and least time, both as shares of the peer's."""
    row, ratios = table("data set", "pins", *(f"k = {k}" for k in BLOCKS)), []
    for name in names:
        hg, cells = hypergraph(name), []
        for k in BLOCKS:
            try:
                runs = np.array([[run(hg, k, seed) for seed in SEEDS] for run in (ours, theirs)])
            except hycut.InputError:
                cells += ["a vertex is too heavy"]
                continue
            values, seconds = runs[..., 0].mean(axis=1), runs[..., 1].min(axis=1)
            ratios += [(values[0] / values[1], seconds[0] / seconds[1])]
            cells += [f"{ratios[-1][0]:.2f} in {ratios[-1][1]:.2f} ({seconds[0]:.2g} s)"]
        row(name, f"{hg.n_pins:,}", *cells)
    print("\nGeometric means: {:.3f} in {:.2f} of the time.".format(*gmean(ratios)))


def development():
    compare(DEVELOPMENT)


def held_out():
    compare(HELD_OUT)


if __name__ == "__main__":
    main(development, held_out)
