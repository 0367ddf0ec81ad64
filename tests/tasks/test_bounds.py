"""Every lower bound, against exact arithmetic, where the weights lie far apart."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

import hycut

N = 7
PRICES = {
    "all-or-nothing": lambda s, size: int(0 < s < size),
    "star": lambda s, size: min(s, size - s),
}
SLACK = 1 + Fraction(1, 10**12)


def case(seed):
    rng = np.random.default_rng(seed)
    edges = [[v, int(rng.integers(v))] for v in range(1, N)]
    edges += [rng.permutation(N)[: rng.integers(2, 6)].tolist() for _ in range(rng.integers(4))]
    scale = rng.choice([8, 17, 30])
    weights = rng.uniform(1, 2, len(edges)) * 10.0 ** (scale * rng.integers(-1, 2, len(edges)))
    return hycut.Hypergraph(edges, weights), list(zip(edges, map(Fraction, weights), strict=True))


def splits():
    return (set(own) for size in range(1, N) for own in itertools.combinations(range(N), size))


def cut(edges, side, cost):
    return sum(weight * PRICES[cost](len(side & set(own)), len(own)) for own, weight in edges)


def least_conductance(edges, cost):
    def volume(side):
        return sum(
            w * PRICES[cost](len(own) // 2, len(own)) * len(side & set(own)) for own, w in edges
        )

    everyone = set(range(N))
    return min(cut(edges, s, cost) / min(volume(s), volume(everyone - s)) for s in splits())


@pytest.mark.parametrize("cost", PRICES)
@pytest.mark.parametrize("function", ["bisect", "heuristic", "spectral_cut", "sdp_cut"])
@pytest.mark.filterwarnings("ignore::hycut.HycutWarning")
def test_bounds_on_conductance(function, cost, monkeypatch):
    if function == "heuristic":
        monkeypatch.setattr("hycut.tasks.bisection.exact.MAX_VERTICES", 0)
    if function == "sdp_cut":
        pytest.importorskip("scs")
    for seed in range(6 if function == "sdp_cut" else 60):
        hg, edges = case(seed)
        found = getattr(hycut, function.replace("heuristic", "bisect"))(hg, cost)
        least = least_conductance(edges, cost)
        assert found.lower_bound <= least * SLACK, seed
        assert function != "bisect" or (found.optimal and found.conductance <= least * SLACK), seed


@pytest.mark.parametrize("cost", PRICES)
@pytest.mark.parametrize("method", ["flow", "descent"])
def test_bounds_on_a_cut(method, cost):
    for seed in range(60):
        hg, edges = case(seed)
        least = min(cut(edges, side, cost) for side in splits() if 0 in side and N - 1 not in side)
        try:
            found = hycut.min_cut(hg, [0], [N - 1], cost=cost, method=method)
        except hycut.ConvergenceError as error:
            found = error.partial
        assert found.lower_bound <= least * SLACK, seed


def test_the_sdp_solver_does_not_swallow_an_interrupt(monkeypatch):
    scs = pytest.importorskip("scs")
    monkeypatch.setattr(scs.SCS, "solve", lambda *_, **__: {"info": {"status_val": -5}})
    with pytest.raises(KeyboardInterrupt):
        hycut.sdp_cut(hycut.Hypergraph([[0, 1, 2, 3], [0, 1, 2], [2, 3, 4, 5], [4, 5, 6], [5, 6]]))
