"""Each step of the search prices splits as the original hypergraph does, and never worsens one."""

import numpy as np
import pytest
from cost_examples import SYMMETRIC, example, random_hypergraph

import hycut
from hycut.costs import bind
from hycut.models.multilevel.grouping import Rule, grouped
from hycut.models.multilevel.levels import contracted, finest, spread
from hycut.tasks.bisection.corridor import best_in_corridor
from hycut.tasks.bisection.moves import refine
from hycut.tasks.bisection.multilevel import multilevel_split


@pytest.fixture(params=SYMMETRIC)
def case(request):
    rng = np.random.default_rng(SYMMETRIC.index(request.param))
    hg = random_hypergraph(rng, n=150, n_edges=250, max_size=7)
    cost = example(request.param, hg, rng)[0]
    bound = bind(hg, cost)
    return finest(bound), bound, rng, lambda s: hycut.conductance(hg, spread(s, bound), cost)


def test_coarse_splits_have_their_true_conductance(case):
    level, bound, rng, measure = case
    groups = np.arange(len(level.volumes))
    for _ in range(3):
        n = len(level.volumes)
        joined = grouped(
            level,
            np.zeros(n),
            Rule(lambda own: own.volumes, level.volumes.sum() / 5, lambda own: own.volumes),
            rng,
        )
        level, groups = contracted(level, bound, joined), joined[groups]
        assert len(level.volumes) < n
        splits = np.array([rng.permutation(len(level.volumes)) % 2 for _ in range(3)], np.uint8)
        before = [measure(sides[groups]) for sides in splits]
        scores = refine(level, bound, splits, 10)
        assert scores == pytest.approx([measure(sides[groups]) for sides in splits])
        assert (scores <= np.add(before, 1e-12)).all()


def test_a_cycle_is_no_worse_than_its_parents(case):
    level, bound, rng, measure = case
    none = np.empty((0, len(level.volumes)), np.uint8)
    scores, parents = zip(
        *(multilevel_split(level, bound, none, 30, rng, int) for _ in range(2)), strict=True
    )
    score, sides = multilevel_split(level, bound, np.array(parents), 30, rng, int)
    assert score == pytest.approx(measure(sides))
    assert score <= min(scores) + 1e-12
    assert 30 <= sides.sum() <= len(sides) - 30


def test_moves_within_edges_too_large_to_track():
    rng = np.random.default_rng(0)
    hg = random_hypergraph(rng, n=300, n_edges=40, max_size=200)
    for cost in ("star", "clique", "weighted-star"):
        bound, splits = bind(hg, cost), (np.arange(300) % 2).astype(np.uint8)[None]
        before = hycut.conductance(hg, splits[0] > 0, cost)
        (score,) = refine(finest(bound), bound, splits, 1)
        assert score == pytest.approx(hycut.conductance(hg, splits[0] > 0, cost))
        assert score < before


def test_corridor_takes_each_weak_link_from_the_split_that_has_it():
    """Two paths, each with one light edge. Each split finds it on one path only."""
    edges = [[v, v + 1] for v in range(199) if v != 99]
    hg = hycut.Hypergraph(edges, [0.1 if v in (39, 139) else 1 for v, _ in edges])
    bound, place = bind(hg), hg.vertices % 100
    splits = [place < np.repeat(ends, 100) for ends in ([40, 46], [46, 40])]
    splits = [sides.view(np.uint8) for sides in splits]
    score = hycut.conductance(hg, splits[0] > 0)
    assert np.array_equal(best_in_corridor(finest(bound), bound, splits, score), place < 40)
