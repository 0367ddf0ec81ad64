import numpy as np
import pytest
from cost_examples import (
    FAMILIES,
    SYMMETRIC,
    X0,
    X,
    brute_degrees,
    example,
    random_hypergraph,
    subsets,
)
from polytopes import all_cuts, corners
from scipy.linalg import eigh
from scipy.optimize import minimize_scalar

import hycut
from hycut import Hypergraph, InputError, costs, p_laplacian


def case(family, seed=0):
    """A random hypergraph, its cost, each costly edge's corners and theta, and the degrees."""
    rng = np.random.default_rng([FAMILIES.index(family), seed])
    hg = random_hypergraph(rng, n=7, n_edges=10, max_size=5)
    cost, w = example(family, hg, rng)
    thetas = [max(w(e, s) for s in subsets(range(size))) for e, size in enumerate(hg.sizes)]
    edges = [(corners(hg, w, e), theta) for e, theta in enumerate(thetas) if theta]
    return hg, cost, w, edges, brute_degrees(hg, w)


def test_known_values():
    assert p_laplacian.lovasz(X, X0, "star").tolist() == [4, 2, 4, 3, 2]
    ratios = [p_laplacian.rayleigh_quotient(X, X0, p) for p in (1, 2)]
    assert ratios == pytest.approx([13 / 29, 0.470193], abs=1e-6)
    values = [p_laplacian.eigenpair(X, p, start=X0, tol=1e-7).value for p in (1, 1.5, 2, 3)]
    assert values == pytest.approx([1 / 7, 0.178400, 0.215571, 0.208255], abs=1e-6)
    assert p_laplacian.eigenpair(X, 2, "star").value == pytest.approx(0.165554, abs=1e-5)
    assert p_laplacian.rayleigh_quotient(Hypergraph([[0, 1]], weights=[10]), {0: 1}) == 2


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("p", [1, 1.4, 2, 3.5])
def test_functionals_match_their_definitions(family, p):
    hg, cost, _, edges, degrees = case(family)
    x = np.random.default_rng(0).normal(size=7)
    tops = [(ys[(ys @ x).argmax()], theta) for ys, theta in edges if (ys @ x).max() > 1e-9]
    energy = sum(theta * (y @ x / theta) ** p for y, theta in tops)
    spread = minimize_scalar(lambda t: degrees @ abs(x - t) ** p, tol=1e-12).fun
    assert p_laplacian.energy(hg, x, p, cost) == pytest.approx(energy)
    applied = sum((y @ x / theta) ** (p - 1) * y for y, theta in tops)
    assert p_laplacian.apply(hg, x, p, cost) == pytest.approx(applied, abs=1e-8)
    ratio = p_laplacian.rayleigh_quotient(hg, 1e200 * (x + 5), p, cost)
    assert ratio == pytest.approx(energy / spread)


@pytest.mark.parametrize("family", SYMMETRIC)
@pytest.mark.parametrize("p", [1, 1.5, 2, 3])
def test_eigenpairs_solve_the_equation_and_obey_cheeger(family, p):
    cp = pytest.importorskip("cvxpy")
    hg, cost, w, edges, degrees = case(family, 1)
    pair = p_laplacian.eigenpair(hg, p, cost, tol=1e-8)
    x, u = pair.vector, cp.Variable(7)
    assert degrees @ abs(x) ** p == pytest.approx(1)

    # The pull is in L_p(x) exactly if x minimises Q_p(u) / p - <pull, u>.
    pull = pair.value * degrees * np.sign(x) * abs(x) ** (p - 1)
    if p == 1:
        pull -= degrees * (x == 0) * pull.sum() / degrees[x == 0].sum()
    thetas = np.array([theta for _, theta in edges])
    lengths = cp.pos(cp.hstack([cp.max(ys @ u) / theta for ys, theta in edges]))
    problem = cp.Problem(cp.Minimize(thetas @ lengths**p / p - pull @ u), [cp.abs(u) <= 10])
    assert problem.solve("CLARABEL") == pytest.approx(pair.value * (1 / p - 1), abs=1e-6)

    masks, cuts = all_cuts(hg, w)
    smaller = np.minimum(masks @ degrees, ~masks @ degrees)
    least = (cuts[smaller > 0] / smaller[smaller > 0]).min()
    bounds = p_laplacian.cheeger_bounds(hg, x, p, cost)
    assert bounds.conductance[0] <= least <= bounds.conductance[1] + 1e-12
    assert pair.cut.conductance <= bounds.guarantee + 1e-12
    assert bounds.eigenvalue[0] <= 2 ** (p - 1) * (least / p) ** p <= bounds.eigenvalue[1] + 1e-12


def test_a_graph_has_its_linear_eigenpair_from_any_start():
    rng = np.random.default_rng(0)
    ends = np.array([[i, (i + step) % 30] for i in range(30) for step in (1, rng.integers(2, 5))])
    weights, adjacency = rng.uniform(0.1, 3, 60), np.zeros((30, 30))
    np.add.at(adjacency, tuple(ends.T), weights)
    degrees = np.diag((adjacency + adjacency.T).sum(axis=1))
    values, vectors = eigh(degrees - adjacency - adjacency.T, degrees)
    hg = Hypergraph(ends.tolist(), weights=weights, vertices=range(31))
    pair = p_laplacian.eigenpair(hg, start=rng.normal(size=31), tol=1e-12)
    assert pair.value == pytest.approx(values[1])
    assert abs(pair.vector) == pytest.approx([*abs(vectors[:, 1]), 0], abs=1e-4)
    assert p_laplacian.nodal_domains(hg, pair.vector, weak=True).count == 2


@pytest.mark.parametrize("p", [1.001, 1.05, 10, 50])
@pytest.mark.parametrize("weight", [1e-100, 1e100])
def test_extreme_exponents_and_weights(p, weight):
    hg = Hypergraph.from_arrays(X.offsets, X.pins, range(7), weights=np.full(5, weight))
    pair = p_laplacian.eigenpair(hg, p, start=X0)
    assert 2 ** (p - 1) / (7 * p) ** p <= pair.value < p_laplacian.rayleigh_quotient(X, X0, p)


@pytest.mark.parametrize("p", [1.1, 1.3, 2])
def test_a_weak_link_between_heavy_edges(p):
    hg = Hypergraph([[0, 1, 2], [1, 2], [2, 3, 4], [4, 5, 6], [3, 6]], weights=[9, 2, 0.01, 4, 1])
    step = [1, 1, 1, 0, 0, 0, 0]
    pair = p_laplacian.eigenpair(hg, p, start=step)
    assert pair.value <= p_laplacian.rayleigh_quotient(hg, step, p) * (1 + 1e-5)


def test_free_splits_part_domains_and_components():
    two_links = costs.Function(lambda s, e: float((0 in s) != (2 in s)) + ((1 in s) != (3 in s)))
    hg = Hypergraph([[0, 1, 2, 3]], vertices=range(5))
    domains = p_laplacian.nodal_domains(hg, [1, 1, 1, -1, 1], two_links)
    assert domains.positive.tolist() == [0, 1, 0, -1, -1]
    assert domains.negative.tolist() == [-1, -1, -1, 2, -1]
    assert p_laplacian.nodal_domains(hg, [1, 1, 1, -1, 1]).count == 2
    pair = p_laplacian.eigenpair(hg, 1.5, two_links)
    assert (pair.value, pair.cut.cut, len(pair.cut.members)) == (0, 0, 2)


def test_stopping_short_keeps_the_lowest_iterate():
    with pytest.raises(hycut.ConvergenceError, match="after 5 steps") as caught:
        p_laplacian.eigenpair(X, start=X0, max_steps=5)
    assert 0.215571 < caught.value.partial.value < 0.470193


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: p_laplacian.eigenpair(X, 0.5), "p must be a number at least 1"),
        (lambda: p_laplacian.eigenpair(X, start=np.ones(7)), "start must differ"),
        (lambda: p_laplacian.eigenpair(Hypergraph([[0], [1]])), "positive degree"),
        (lambda: p_laplacian.energy(X, {0: np.inf}), "inf at vertex 0"),
        (lambda: p_laplacian.eigenpair(case("directed")[0], 2, "directed"), "symmetric"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("p", [1.5, 2, 3])
def test_a_long_path_has_the_eigenvalue_of_an_interval(p):
    n, pi_p = 20_000, 2 * np.pi / (p * np.sin(np.pi / p))
    path = hycut.Hypergraph(np.c_[np.arange(n - 1), np.arange(1, n)].tolist())
    found = hycut.p_laplacian.eigenpair(path, p, max_steps=100)
    assert found.value == pytest.approx((p - 1) * (pi_p / n) ** p / 2, rel=1e-3, abs=0)


def test_command(cli, tmp_path):
    (tmp_path / "x.txt").write_text("a,b,c,d\na,b,c\nc,d,e,f\ne,f,g\nf,g\n")
    status, out, err = cli("p-laplacian", tmp_path / "x.txt", "--format", "list", "-p", 1.5)
    assert (status, out.splitlines()[0]) == (0, "vertex,value,domain,side")
    assert "Eigenvalue 0.1784" in err
    assert "conductance 0.1429" in err
