"""Every public function and command, as a job on a `Case`, and the peers that do the same job.

An entry prepares the job, which is not timed, and returns the call to time.
"""

import subprocess
import sys
from functools import partial as job

import min_cut
import numpy as np
import peers
from harness import timed_process
from pyarrow import csv
from scipy.sparse.linalg import eigsh
from sklearn import metrics, neighbors

import hycut
from hycut import builders, estimators, p_laplacian


def on_hypergraph(function, *arguments, **options):
    """A job whose further arguments are constants or functions of the case."""
    return lambda c: job(
        function, c.hypergraph, *(a(c) if callable(a) else a for a in arguments), **options
    )


def on_clustering(function):
    return lambda c: job(function, hycut.cluster(c.hypergraph, c.k))


def k(c):
    return c.k


def seeds(c):
    return c.some_of(0)


def sinks(c):
    return c.some_of(1)


def half(c):
    return c.truth % 2 == 0


def vector(c):
    return c.truth + c.rng.random(c.n)


def edited(hypergraph):
    return hypergraph.add([hypergraph.vertices[:3].tolist()]).remove(edges=[0])


def eigenpairs(hypergraph, count):
    return hycut.eigenpairs(hycut.laplacian(hypergraph), count)


def cost_file(c):
    cost = hycut.costs.PerEdge(["star", "clique"], np.arange(c.hypergraph.n_edges) % 2)
    return lambda: (hycut.write_cost(cost, "cost.json", c.hypergraph), hycut.read_cost("cost.json"))


def fitting(estimator, c):
    return job(estimator.fit, c.hypergraph.incidence())


def plots(result):
    from matplotlib.figure import Figure

    for plot in (hycut.plots.spectrum, hycut.plots.embedding, hycut.plots.incidence):
        plot(result, Figure().subplots())


SUFFIXES = "csv", "parquet", "arrow", "txt", "hgr", "mtx", "json"
PATH = "paper-author-paper"

FUNCTIONS = {
    "Hypergraph": lambda c: job(hycut.Hypergraph, c.lists),
    "from_incidence": lambda c: job(hycut.Hypergraph.from_incidence, c.hypergraph.incidence()),
    "add, remove": on_hypergraph(edited),
    **{f"write {s}": on_hypergraph(hycut.write, f"written.{s}") for s in SUFFIXES},
    **{
        f"read {s}": lambda c, s=s: job(
            hycut.read, c.file(f"hypergraph.{s}"), format="list" if s == "txt" else None
        )
        for s in SUFFIXES
    },
    "convert": on_hypergraph(hycut.convert, "arrow"),
    "planted": lambda c: job(hycut.planted, clusters=c.k, vertices=c.n / c.k),
    "cluster": on_hypergraph(hycut.cluster, k),
    "cluster, choosing k": on_hypergraph(hycut.cluster),
    "cluster, star cost": on_hypergraph(hycut.cluster, k, cost="star"),
    "cluster, textbook": on_hypergraph(hycut.cluster, k, method="textbook"),
    "cluster, previous": on_clustering(lambda r: hycut.cluster(r.hypergraph, previous=r)),
    "embed": on_hypergraph(hycut.embed, 8),
    "eigenpairs": on_hypergraph(eigenpairs, 6),
    "compare": on_hypergraph(hycut.compare, k, lambda c: c.truth),
    "HypergraphClustering": lambda c: fitting(estimators.HypergraphClustering(c.k), c),
    "HypergraphEmbedding": lambda c: fitting(estimators.HypergraphEmbedding(), c),
    "cluster_table": on_clustering(hycut.Clustering.cluster_table),
    "write_report": on_clustering(lambda r: hycut.write_report(r, "report.html")),
    "plots": on_clustering(plots),
    "anomalies": on_clustering(hycut.anomalies),
    "score": lambda c: job(hycut.score, c.rng.permutation(c.truth) % c.k, c.truth % c.k),
    "hierarchy": on_hypergraph(hycut.hierarchy, k),
    "hierarchy, without k": on_hypergraph(hycut.hierarchy),
    "degrees": on_hypergraph(hycut.degrees, "star"),
    **{
        name: on_hypergraph(getattr(hycut, name), half)
        for name in ("cut", "volume", "conductance", "normalized_cut")
    },
    "costs.check": lambda c: job(hycut.costs.check, "star", c.hypergraph),
    "write_cost, read_cost": cost_file,
    "project": on_hypergraph(hycut.project, "star"),
    "sweep": on_hypergraph(hycut.sweep, vector),
    "spectral_cut": on_hypergraph(hycut.spectral_cut),
    "partition": on_hypergraph(hycut.partition, 8),
    "bisect": on_hypergraph(hycut.bisect),
    "bisect, star cost": on_hypergraph(hycut.bisect, "star"),
    "min_cut": on_hypergraph(hycut.min_cut, seeds, sinks),
    "min_cut, star cost": on_hypergraph(hycut.min_cut, seeds, sinks, "star"),
    "minimize_cut": on_hypergraph(hycut.minimize_cut, lambda c: 4.0 * half(c) - 2),
    "sdp_cut": on_hypergraph(hycut.sdp_cut),
    "p_laplacian.eigenpair": on_hypergraph(p_laplacian.eigenpair),
    **{
        f"p_laplacian.{name}": on_hypergraph(getattr(p_laplacian, name), vector)
        for name in ("apply", "energy", "lovasz", "rayleigh_quotient", "nodal_domains")
    },
    "p_laplacian.cheeger_bounds": on_hypergraph(p_laplacian.cheeger_bounds, vector),
    "pagerank": on_hypergraph(hycut.pagerank, seeds),
    "local_cluster": on_hypergraph(hycut.local_cluster, seeds),
    "propagate": on_hypergraph(hycut.propagate, lambda c: c.known),
    "centrality": on_hypergraph(hycut.centrality),
    "motifs": lambda c: job(builders.motifs, c.arcs, "feed-forward"),
    "meta_path": lambda c: job(builders.meta_path, c.pins, PATH),
    "embed_network": lambda c: job(hycut.embed_network, c.pins, [PATH]),
    "reactions": lambda c: job(builders.reactions, c.reactions),
    "rankings": lambda c: job(builders.rankings, c.ballots),
    "nearest_neighbors": lambda c: job(builders.nearest_neighbors, c.points),
    "subspaces": lambda c: job(builders.subspaces, c.points, 1),
    "segment": lambda c: job(lambda points: hycut.segment(points, 3, 1).distances, c.points),
}

# These take points or ballots, which have a size but none of the shapes.
SHAPELESS = {"rankings", "nearest_neighbors", "subspaces", "segment"}


def _agreement(labels, truth):
    scores = metrics.adjusted_rand_score, metrics.adjusted_mutual_info_score
    return [score(truth, labels) for score in scores]


def _ortools(c):
    if (c.hypergraph.weights != 1).any():
        raise hycut.InputError("It takes whole capacities only.")
    ends = (c.hypergraph.vertex_ids.locate(ids, "vertex") for ids in (seeds(c), sinks(c)))
    return job(min_cut.by_ortools, c.hypergraph, *ends)


def _parse(path):
    return [column.dictionary_encode() for column in csv.read_csv(path).columns]


def _eigsh(count, dtype, tol):
    def solve(incidence, weights):
        return eigsh(peers.zhou_operator(incidence, dtype, weights), count, which="LA", tol=tol)

    return lambda c: job(solve, c.hypergraph.incidence(), c.hypergraph.weights)


PEERS = {
    "read csv": lambda c: job(_parse, c.file("hypergraph.csv")),
    "cluster": lambda c: job(
        peers.expert, c.hypergraph.incidence(), c.k, weights=c.hypergraph.weights
    ),
    "embed": _eigsh(9, np.float32, 1e-4),
    "eigenpairs": _eigsh(6, np.float64, 1e-6),
    "score": lambda c: job(_agreement, c.rng.permutation(c.truth) % c.k, c.truth % c.k),
    "min_cut": _ortools,
    "nearest_neighbors": lambda c: job(neighbors.kneighbors_graph, c.points, 10, n_jobs=-1),
}

_COMMANDS = """
info hypergraph.csv
convert hypergraph.csv converted.arrow
generate --clusters {k} --vertices {each} -o generated.csv
cluster hypergraph.csv -k {k}
embed hypergraph.csv
compare hypergraph.csv -k {k}
anomalies hypergraph.csv -k {k}
score truth.csv truth.csv
hierarchy hypergraph.csv -k {k}
check-cost star hypergraph.csv
bisect hypergraph.csv
partition hypergraph.csv -k 8
spectral-cut hypergraph.csv
min-cut hypergraph.csv --source {source} --sink {sink}
sdp-cut hypergraph.csv
p-laplacian hypergraph.csv
pagerank hypergraph.csv --seed {source}
local-cluster hypergraph.csv --seed {source}
propagate hypergraph.csv known.csv --skip-unknown
centrality hypergraph.csv
motifs arcs.csv --motif feed-forward -o built.arrow
meta-path pins.csv --path paper-author-paper -o built.arrow
embed-network pins.csv --path paper-author-paper
reactions reactions.txt -o built.arrow
rankings ballots.csv --cells candidates -o built.arrow
nearest-neighbors points.csv -o built.arrow
subspaces points.csv --dimension 1 -o built.arrow
segment points.csv -k 3 --dimension 1
"""
_INPUTS = "hypergraph", "truth", "known", "arcs", "pins", "reactions", "ballots", "points"


def _run(words):
    """Returns the command's peak memory."""
    try:
        return timed_process(sys.executable, "-m", "hycut", *words, repeats=1)[1]
    except subprocess.CalledProcessError as error:
        kind = hycut.InputError if error.returncode == 2 else RuntimeError
        raise kind(error.stderr.splitlines()[-1]) from None


def _command(line, c):
    words = line.format(k=c.k, each=c.n // c.k, source=seeds(c)[0], sink=sinks(c)[0]).split()
    for word in set(words):
        if "." in word and word.partition(".")[0] in _INPUTS:
            c.file(word)
    return job(_run, words)


COMMANDS = {
    f"hycut {line.split()[0]}": job(_command, line) for line in _COMMANDS.strip().splitlines()
}
