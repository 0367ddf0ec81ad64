"""Clustering with no options given, beside Louvain and Leiden, on real data and on communities."""

import random
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import peers
from harness import DATA, connected, load, main, table, timed, timed_process
from scipy import sparse

import hycut

SEEDS = range(3)

# The defaults were chosen without a look at the accuracy on these.
HELD_OUT = (
    "contact-workplace-2015", "re0", "cora-graph", "internet-as", "dblp-coauthorship",
    "search-snippets", "dermatology", "splice", "senate-bills",
)  # fmt: skip
DEVELOPMENT = (
    "contact-hospital", "contact-workplace-2013", "contact-high-school", "classic3", "cstr", "tr41",
    "webkb4", "email-eu-core", "football", "polblogs", "freebase-movies", "pubmed-cocitation",
    "google-news-titles", "audiology", "credit-a", "lymph", "pendigits", "cora-coauthorship",
    "cora-cocitation", "zoo", "mushroom", "20news-w100", "walmart-trips", "mathoverflow-answers",
)  # fmt: skip

# The vertices, the least and greatest size of a community, and the share of edges that is noise.
COMMUNITIES = [(20_000, 200, 3000, 0.2), (20_000, 200, 3000, 0.4), (100_000, 20, 1000, 0.2)]
COMMUNITIES += [(200_000, 20, 300, 0.4)]
MILLION = 1_000_000, 20, 5000, 0.2

LARGE_PINS, MOST_PAIRS = 90_000, 20_000_000


def communities(n, least, most, noise):
    """Sizes of communities, degrees and sizes of edges follow power laws. A tenth of pins stray."""
    rng = np.random.default_rng(0)
    sizes = rng.uniform(most**-0.5, least**-0.5, n // least) ** -2
    truth = np.repeat(np.arange(len(sizes)), sizes.astype(int))[:n]
    running = np.append(0, np.minimum(1 + rng.pareto(1.8, n), 100).cumsum())
    bounds = running[truth.searchsorted(np.arange(truth[-1] + 2))]

    def draw(low, high):
        return (running.searchsorted(rng.uniform(low, high), "right") - 1).clip(0, n - 1)

    edge_sizes = np.minimum(1 + rng.zipf(2.2, 2 * n), 30)
    homes = truth[draw(np.zeros(2 * n), running[-1])].repeat(edge_sizes)
    at_home = (rng.random(2 * n) >= noise).repeat(edge_sizes) & (rng.random(len(homes)) >= 0.1)
    pins = draw(bounds[homes] * at_home, np.where(at_home, bounds[homes + 1], running[-1]))
    order = rng.permutation(n)
    hg = hycut.Hypergraph.from_arrays(np.append(0, edge_sizes.cumsum()), order[pins], range(n))
    return tidied(hg, truth[order.argsort()])


def tidied(hg, truth):
    """The largest component without its one-vertex edges, and its classes."""
    hg, truth = connected(hg, truth)
    return hg.restrict(edges=hg.sizes > 1), truth


def labelled_set(name):
    return tidied(*load(name if (DATA / name).is_dir() else f"labelled/{name}"))


def pairs_of(incidence, as_cliques):
    """A graph's size, its pairs and their weights."""
    if as_cliques:
        graph = sparse.triu(peers.clique_matrix(incidence)).tocoo()
        return incidence.shape[0], graph.row, graph.col, graph.data
    graph = incidence.tocoo()
    return sum(graph.shape), graph.row, graph.col + graph.shape[0], graph.data


def has_few_pairs(incidence):
    return (incidence.sum(axis=0) ** 2).sum() / 2 <= MOST_PAIRS


def networkit(incidence, as_cliques):
    import networkit

    n, *ends, weights = pairs_of(incidence, as_cliques)
    ends = tuple(end.astype(np.uint64) for end in ends)
    graph = networkit.GraphFromCoo((weights, ends) if as_cliques else ends, n, weighted=as_cliques)
    found = networkit.community.PLM(graph, refine=True).run().getPartition().getVector()
    return np.array(found[: incidence.shape[0]])


def leiden(incidence, seed=0):
    import igraph

    random.seed(seed)
    n, *ends, weights = pairs_of(incidence, has_few_pairs(incidence))
    found = igraph.Graph(n, np.column_stack(ends)).community_leiden("modularity", weights.tolist())
    return np.array(found.membership[: incidence.shape[0]])


LOUVAINS = {
    "NetworKit, bipartite": partial(networkit, as_cliques=False),
    "scikit-network": partial(peers.louvain, k=None),
    "NetworKit, cliques": partial(networkit, as_cliques=True),
}


def louvains(incidence):
    """The time and the labels of each."""
    names = list(LOUVAINS)[: 2 + has_few_pairs(incidence)]
    return {name: timed(partial(LOUVAINS[name], incidence), 3, 1.0) for name in names}


def ours(incidence, k=None):
    return hycut.cluster(hycut.Hypergraph.from_incidence(incidence), k).labels


def ami(labels, truth):
    return hycut.score(labels, truth).ami


def accuracy():
    """Mean AMI over the seeds. Leiden runs once."""
    row = table("data set", "classes", "k chosen", "no k", "Leiden", "true k", "best level")
    means = {}
    for name in DEVELOPMENT + HELD_OUT:
        hg, truth = labelled_set(name)
        k, results = len(np.unique(truth)), [hycut.cluster(hg, rng=seed) for seed in SEEDS]
        means[name] = [
            np.mean([ami(result.labels, truth) for result in results]),
            ami(leiden(hg.incidence()), truth),
            np.mean([ami(hycut.cluster(hg, k, rng=seed).labels, truth) for seed in SEEDS]),
            np.mean([max(ami(one.labels, truth) for one in result.levels) for result in results]),
        ]
        chosen = ", ".join(str(result.k) for result in results)
        row(name, k, chosen, *(f"{mean:.3f}" for mean in means[name]))
    for title, names in {"development": DEVELOPMENT, "held out": HELD_OUT, "all": means}.items():
        mean = np.mean([means[name] for name in names], axis=0)
        row(f"**{title}, {len(names)} sets**", "", "", *(f"{value:.3f}" for value in mean))


def speed():
    """From an incidence matrix to labels, building the graph or the hypergraph included."""
    row = table("input", "pins", "hycut s", "with k", "fastest Louvain s", "ratio")
    inputs = {name: partial(labelled_set, name) for name in DEVELOPMENT + HELD_OUT}
    inputs |= {f"communities{shape}": partial(communities, *shape) for shape in COMMUNITIES}
    ratios = {}
    for name, draw in inputs.items():
        hg, truth = draw()
        if hg.n_pins >= LARGE_PINS:
            incidence, k = hg.incidence(), len(np.unique(truth))
            free, given = (timed(partial(ours, incidence, asked), 5, 2.0)[0] for asked in (None, k))
            rival = min(seconds for seconds, _ in louvains(incidence).values())
            ratios[name] = rival / free
            row(name, f"{hg.n_pins:,}", *(f"{x:.3f}" for x in (free, given, rival, rival / free)))
    real = [ratio for name, ratio in ratios.items() if not name.startswith("communities")]
    for title, values in {"real sets": real, "all": list(ratios.values())}.items():
        row(f"**geometric mean, {title}**", "", "", "", "", f"{np.exp(np.log(values).mean()):.2f}")


def planted_communities():
    row = table("communities", "true k", "chosen", "AMI", "best Louvain", "Leiden")
    for shape in COMMUNITIES:
        hg, truth = communities(*shape)
        result, incidence = hycut.cluster(hg), hg.incidence()
        rival = max(ami(labels, truth) for _, labels in louvains(incidence).values())
        scores = ami(result.labels, truth), rival, ami(leiden(incidence), truth)
        row(shape, len(np.unique(truth)), result.k, *(f"{score:.3f}" for score in scores))


def million():
    """Whole processes, each of which loads the incidence matrix and saves its labels."""
    hg, truth = communities(*MILLION)
    row = table("method", "seconds", "peak MiB", "clusters", "AMI")
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "pins.npz"), Path(folder, "labels.npy")
        sparse.save_npz(source, hg.incidence(), compressed=False)
        for method in "hycut", "hycut 2", "hycut 5000", *list(LOUVAINS)[:2]:
            command = sys.executable, __file__, "--run", method, source, target
            seconds, peak = timed_process(*command, repeats=1)
            labels = np.load(target)
            row(method, round(seconds, 1), round(peak), len(np.unique(labels)), ami(labels, truth))


def run(method, source, target):
    k = int(method.removeprefix("hycut") or 0) if method.startswith("hycut") else None
    np.save(target, LOUVAINS.get(method, partial(ours, k=k or None))(sparse.load_npz(source)))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--run"]:
        run(*sys.argv[2:])
    else:
        ours(communities(*COMMUNITIES[0])[0].incidence())  # compiles, or loads the compiled code
        main(accuracy, speed, planted_communities, million)
