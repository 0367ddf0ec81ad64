"""Least conductance: bisect against Mt-KaHyPar and a sweep of Zhou's second eigenvector."""

import functools
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import load, main, table, timed, timed_process

import hycut
from hycut.base.threads import thread_count

# The better of the two peers in a reference run.
TARGETS = {
    "contact-high-school": 0.06516,
    "cora-coauthorship": 0.01299,
    "ibm01": 0.00675,
    "ibm02": 0.00629,
    "20news-w100": 0.00220,
    "mushroom": 0.00065,
    "senate-bills": 0.12580,
}
OTHERS = ("zoo", "cora-cocitation", "house-committees", "mathoverflow-answers", "walmart-trips")
IMBALANCES = (0.01, 0.1, 0.3, 0.6, 0.9)


def connected(name):
    """The largest component, without its edges of one vertex."""
    hg, _ = load(name, largest_component=True)
    return hg.restrict(edges=hg.sizes > 1)


def fresh(hg):
    """A copy with nothing cached, so that binding the cost is timed too."""
    return hycut.Hypergraph.from_arrays(hg.offsets, hg.pins, hg.vertex_ids, weights=hg.weights)


@functools.cache
def partitioner():
    import mtkahypar

    return mtkahypar, mtkahypar.initialize(thread_count(), False)


def mt_kahypar(hg, preset="DEFAULT"):
    """The seconds spent partitioning, and the best of five imbalances, with degrees as weights."""
    module, library = partitioner()
    edges = [part.tolist() for part in np.split(hg.pins, hg.offsets[1:-1])]
    weights = hg.by_vertex.sizes.tolist(), [1] * hg.n_edges
    total, best = 0.0, np.inf
    for imbalance in IMBALANCES:
        module.set_seed(0)
        context = library.context_from_preset(getattr(module.PresetType, preset))
        context.set_partitioning_parameters(2, imbalance, module.Objective.CUT)
        context.logging = False
        theirs = library.create_hypergraph(context, hg.n_vertices, hg.n_edges, edges, *weights)
        seconds, found = timed(functools.partial(theirs.partition, context), repeats=1)
        total, mask = total + seconds, np.array(found.get_partition()) == 0
        if 0 < mask.sum() < len(mask):
            best = min(best, hycut.conductance(hg, mask))
    return total, best


def zhou_sweep(hg):
    vector = hycut.eigenpairs(hycut.laplacian(hg), 2).vectors[:, 1]
    return hycut.sweep(hg, vector / np.sqrt(hycut.degrees(hg))).conductance


def quality():
    """Target: no worse than either peer on any set, in half the time of the five runs."""
    columns = "target", "Zhou sweep", "Mt-KaHyPar", "bisect", "worst of 10 seeds", "lower bound"
    row = table("set", *columns, "Mt-KaHyPar (s)", "bisect (s)", "times faster")
    for name, target in TARGETS.items():
        hg = connected(name)
        their_seconds, theirs = mt_kahypar(hg)
        seconds, found = timed(lambda hg=hg: hycut.bisect(fresh(hg)), repeats=3)
        worst = max(hycut.bisect(hg, rng=seed).conductance for seed in range(10))
        ours = found.conductance, worst, found.lower_bound
        times = their_seconds, seconds, their_seconds / seconds
        row(name, target, zhou_sweep(hg), theirs, *ours, *times)


def other_sets():
    """The same peers on sets without a target."""
    columns = "Zhou sweep", "Mt-KaHyPar", "bisect", "Mt-KaHyPar (s)", "bisect (s)", "times faster"
    row = table("set", *columns)
    for name in OTHERS:
        hg = connected(name)
        their_seconds, theirs = mt_kahypar(hg)
        seconds, found = timed(lambda hg=hg: hycut.bisect(fresh(hg)), repeats=2)
        times = their_seconds, seconds, their_seconds / seconds
        row(name, zhou_sweep(hg), theirs, found.conductance, *times)


def costs():
    """Other costs, against the sweep of their projected eigenvector."""
    row = table("set", "cost", "spectral_cut", "bisect", "bisect (s)")
    for name in ("ibm01", "20news-w100", "mathoverflow-answers"):
        hg = connected(name)
        for cost in ("star", "clique", "delta-linear:3"):
            seconds, found = timed(lambda hg=hg, cost=cost: hycut.bisect(fresh(hg), cost), 2)
            row(name, cost, hycut.spectral_cut(hg, cost).conductance, found.conductance, seconds)


def _chain(n):
    pins = np.random.default_rng(0).permutation(n)[np.arange(n - 2)[:, None] + np.arange(3)]
    return hycut.Hypergraph.from_arrays(np.arange(n - 1) * 3, pins.ravel(), range(n))


def sizes():
    """From a dozen vertices to two million pins, and through the command line."""
    row = table("input", "pins", "conductance", "lower bound", "seconds")
    inputs = {f"chain of {n:,}": _chain(n) for n in (12, 100, 100_000)}
    inputs["one edge"] = hycut.Hypergraph([range(100_000)])
    inputs["P3"] = load("P3")[0]
    for name, hg in inputs.items():
        seconds, found = timed(lambda hg=hg: hycut.bisect(fresh(hg)), repeats=3, budget=2)
        row(name, hg.n_pins, found.conductance, found.lower_bound, seconds)

    row = table("hycut bisect on", "seconds", "peak MiB")
    with tempfile.TemporaryDirectory() as folder:
        for name, hg in {"ibm01": connected("ibm01"), "P3": inputs["P3"]}.items():
            hycut.write(hg, file := Path(folder, f"{name}.hgr"))
            row(name, *timed_process(sys.executable, "-m", "hycut", "bisect", file, repeats=2))


if __name__ == "__main__":
    main(quality, other_sets, costs, sizes)
