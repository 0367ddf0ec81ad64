"""What every back end must do as the CPU does."""

import numpy as np
from shapes import chain, communities

import hycut
from hycut import Hypergraph
from hycut.base.backends.choice import incidence_of

SOLVERS = ["auto", "lobpcg", "krylov-schur", "tracemin", "trust-region"]


def awkward():
    """Communities with edge and pin weights, a dangling set, strays and an isolated vertex."""
    rng = np.random.default_rng(0)
    edges = communities([120, 100, 80, 60])[0]
    edges += [[360, 361, 362], [362, 0], [363, 364], [365], []]
    pin_weights = [rng.uniform(0.5, 2, len(edge)) for edge in edges]
    return Hypergraph(edges, rng.uniform(1, 2, len(edges)), pin_weights=pin_weights)


def check_products(backend):
    for hg in (awkward(), Hypergraph([[0, 1]]), Hypergraph([range(1500), [], range(512), [3, 4]])):
        block = np.random.default_rng(1).standard_normal((hg.n_vertices, 20))
        for model in ("zhou", "clique"):
            ours, serial = hycut.laplacian(hg, model, backend=backend), hycut.laplacian(hg, model)
            assert np.allclose(ours @ block, serial @ block)
            assert np.allclose(ours @ block[:, 0], serial @ block[:, 0])


def check_components(backend):
    shuffled = np.random.default_rng(0).permutation(3000)
    hg = Hypergraph(np.delete(shuffled[chain(3000).pins].reshape(-1, 2), [700, 2000], axis=0))
    incidence = incidence_of(hg, backend)
    found = incidence.vertices.whole(incidence.components(incidence.weights > 0))
    assert np.array_equal(found, hg.components)


def check_solvers(backend):
    hg = awkward()
    expected = np.linalg.eigvalsh(hycut.laplacian(hg).toarray())[:7]
    for solver in SOLVERS:
        pairs = hycut.eigenpairs(hycut.laplacian(hg, backend=backend), 7, solver=solver)
        assert np.allclose(pairs.values, expected, atol=1e-9), solver
        residuals = hycut.laplacian(hg) @ pairs.vectors - pairs.vectors * pairs.values
        assert np.linalg.norm(residuals, axis=0).max() <= 1e-6


def check_clusters(backend):
    large = hycut.planted(clusters=4, vertices=1500)[0]
    jobs = [(awkward(), 4, "auto"), (awkward(), None, "auto"), (awkward(), 2, "auto")]
    jobs += [(large, 4, "auto"), (large, 4, "textbook"), (Hypergraph([[0, 1]]), 2, "auto")]
    # These take the search: merging a gap's clusters, many clusters, and hubs.
    many = hycut.planted(clusters=70, vertices=20)[0]
    hubs = Hypergraph([[*edge, 90 + i % 2] for i, edge in enumerate(communities([30] * 3)[0])])
    jobs += [
        (large, 3, "auto"),
        (many, None, "auto"),
        (hubs, None, "auto"),
    ]
    for hg, k, method in jobs:
        ours, serial = (hycut.cluster(hg, k, method=method, backend=b) for b in (backend, "cpu"))
        assert (ours.k, ours.unplaced, ours.method) == (serial.k, serial.unplaced, serial.method)
        assert hycut.score(ours.labels, serial.labels).ari > 0.995, (hg, k, method)
    assert np.count_nonzero(np.diff(hycut.cluster(chain(3000), 4, backend=backend).labels)) == 3


def check_embeddings(backend):
    for method in ("auto", "textbook"):
        ours, serial = (
            hycut.embed(awkward(), 3, method=method, backend=b) for b in (backend, "cpu")
        )
        assert np.allclose(ours.coordinates, serial.coordinates, atol=1e-2)


CHECKS = [check_products, check_components, check_solvers, check_clusters, check_embeddings]
