"""Balanced partitions, against brute force and sums written out in full."""

import itertools
import math
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from cost_examples import SYMMETRIC, example, random_hypergraph

import hycut
from hycut.costs import bind
from hycut.models.multilevel.levels import finest
from hycut.models.partitioning.packing import repacked
from hycut.models.partitioning.refinement import Objective, Refiner


def connectivity(hg, labels):
    edges = np.split(hg.pins, hg.offsets[1:-1])
    return sum(
        w * max(len(set(labels[own])) - 1, 0) for own, w in zip(edges, hg.weights, strict=True)
    )


def objective(hg, labels, cost):
    if cost is None:
        return connectivity(hg, labels)
    return sum(hycut.cut(hg, labels == block, cost) for block in set(labels)) / 2


def grid(side):
    cells = np.arange(side * side).reshape(side, side)
    pairs = [np.c_[own[:-1].ravel(), own[1:].ravel()] for own in (cells, cells.T)]
    return hycut.Hypergraph(np.vstack(pairs).tolist())


@pytest.mark.parametrize("k", [2, 5, 40])
@pytest.mark.parametrize("name", [None, *SYMMETRIC])
def test_the_gains_of_moves_add_up_to_the_true_objective(name, k):
    rng = np.random.default_rng(k)
    hg = random_hypergraph(rng, n=260, n_edges=400, max_size=7)
    cost = name and example(name, hg, rng)[0]
    bound, start = bind(hg, cost or "all-or-nothing"), rng.integers(k, size=260).astype(np.uint32)
    limits, goal = np.full(k, 260 // k + 2.0), Objective(bound, cost is None)
    refiner = Refiner(finest(bound, np.ones(260)), goal, np.full(260, -1), limits, rng)
    (excess, value), labels = refiner.refined(start)
    assert excess == 0 and np.bincount(labels).max() <= limits[0]
    assert value == pytest.approx(objective(hg, labels, cost))
    assert value < objective(hg, start, cost)


@pytest.mark.parametrize("cost", [None, "all-or-nothing", "star", "clique"])
def test_small_cases_are_nearly_always_optimal(cost):
    ratios, choices = [], set(itertools.permutations([0, 0, 0, 1, 1, 2, 2]))
    for seed in range(8):
        hg = random_hypergraph(np.random.default_rng(seed), n=7, n_edges=10, max_size=4)
        least = min(objective(hg, np.array(labels), cost) for labels in choices)
        found = hycut.partition(hg, 3, cost=cost)
        assert found.objective == pytest.approx(objective(hg, found.labels, cost))
        ratios += [found.objective / least]
    assert np.mean(ratios) < 1.02


@pytest.mark.parametrize(("k", "straight"), [(2, 40), (4, 80), (16, 240)])
def test_a_grid_is_cut_nearly_straight(k, straight):
    assert hycut.partition(grid(40), k).connectivity <= 1.15 * straight


def test_planted_blocks_are_found_under_a_cost():
    hg, truth = hycut.planted(clusters=7, vertices=300)
    for cost in None, "star":
        found = hycut.partition(hg, 7, cost=cost)
        assert hycut.score(found, truth).ari > 0.9
        assert found.objective <= objective(hg, truth, cost)


@pytest.mark.parametrize("seed", range(40))
def test_the_balance_and_the_fixed_vertices_hold(seed):
    rng = np.random.default_rng(seed)
    n, k, imbalance = rng.choice([30, 300, 900]), rng.integers(1, 12), rng.choice([0, 0.03, 2])
    hg = random_hypergraph(rng, n=n, n_edges=rng.choice([1, n // 4, 2 * n]), max_size=6)
    weights = [np.ones(n), rng.integers(0, 3, n), rng.integers(1, 4, n) * rng.integers(1, 3, n)][
        seed % 3
    ]
    fixed = np.where(rng.random(n) < 0.05 * (seed % 2) * (n > 30), rng.integers(k, size=n), -1)
    found = hycut.partition(hg, k, imbalance=imbalance, fixed=fixed, vertex_weights=weights)
    loads, share = np.bincount(found.labels, weights), math.ceil(weights.sum() / k)
    assert set(found.labels) == set(range(k)) and loads.max() <= (1 + imbalance) * share
    assert np.array_equal(found.labels[fixed >= 0], fixed[fixed >= 0])
    assert found.block_weights.tolist() == loads.tolist()
    assert found.imbalance == pytest.approx(loads.max() / share - 1)
    assert found.objective == pytest.approx(connectivity(hg, found.labels))


def test_fractional_weights_are_balanced_in_any_unit():
    found = hycut.partition(grid(20), 4, vertex_weights=np.full(400, 1 / 400))
    assert np.bincount(found.labels).max() <= 103


def test_tight_packings_are_found():
    chain = hycut.Hypergraph([[i, i + 1] for i in range(34)])
    assert hycut.partition(chain, 14, vertex_weights=[5] * 14 + [4] * 7 + [3] * 14).imbalance == 0
    pair = hycut.Hypergraph([[0, 1]])
    assert (
        hycut.partition(pair, 2, imbalance=0.15, vertex_weights=[115, 85], fixed={}).objective == 1
    )


def test_packing_agrees_with_brute_force():
    for seed in range(60):
        weights = np.random.default_rng(seed).integers(1, 20, 7).astype(float)
        limit, ways = math.ceil(weights.sum() / 3), itertools.product(range(3), repeat=7)
        is_possible = any(np.bincount(way, weights).max() <= limit for way in ways)
        found = repacked(weights, np.zeros(7, np.uint32), np.zeros(7, bool), 3, float(limit))
        assert found.is_impossible == (found.blocks is None) == (not is_possible)
        assert not is_possible or np.bincount(found.blocks, weights).max() <= limit


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"vertex_weights": {"c": 9, "a": 1, "b": 1}},
            "Vertex 'c' weighs 9, and a block may weigh only 6",
        ),
        ({"vertex_weights": [4, 4, 4]}, "There is no way to fit vertex 'c'"),
        ({"fixed": [0, 0, 0]}, "block 0 weigh 3.*vertex 'c'"),
        ({"fixed": {"b": 2}}, "'b' is fixed to block 2"),
        ({"fixed": {"z": 0}}, "'z'"),
        ({"fixed": [0.5, 0, 0]}, "numbers of blocks"),
        ({"vertex_weights": [0, 0, 0]}, "positive"),
        ({"vertex_weights": {"a": 1}}, "3"),
        ({"imbalance": -1}, "0 or more"),
        ({"k": 4}, "only 3 vertices"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(hycut.InputError, match=message):
        hycut.partition(hycut.Hypergraph([["a", "b", "c"]]), **{"k": 2} | options)


def test_threads_change_nothing():
    hg, found = grid(70), []
    for count in 1, 2, 3:
        with hycut.threads(count):
            found += [hycut.partition(hg, 6).labels]
    assert np.array_equal(found[0], found[1]) and np.array_equal(found[0], found[2])


def test_memory_does_not_grow_with_k():
    hg, peaks = grid(60), []
    for k in 2, 16, 400:
        tracemalloc.start()
        with hycut.threads(1):
            hycut.partition(hg, k)
        peaks += [tracemalloc.get_traced_memory()[1]]
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_the_command_and_its_score(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.hgr").write_text("3 5 11\n5 1 2\n1 2 3\n5 3 4\n3\n1\n1\n1\n2\n")
    Path("in.fix").write_text("1\n-1\n-1\n-1\n-1\n")
    command = "partition", "in.hgr", "-k", 2, "--fixed", "in.fix"
    run = cli(*command, "--partition-file", "blocks.txt")
    assert run.out == "vertex,block\n1,1\n2,1\n3,0\n4,0\n5,0\n" and "Connectivity: 1." in run.err
    cli(*command, "-o", "in.part.2")
    assert Path("blocks.txt").read_text() == Path("in.part.2").read_text() == "1\n1\n0\n0\n0\n"
    Path("blocks.csv").write_text(run.out)
    for name in "in.part.2", "blocks.csv":
        assert "connectivity,1\nimbalance,0\n" in cli("score", name, "--hypergraph", "in.hgr").out
    assert cli(*command, "--partition-file", "in.fix").status


@pytest.mark.parametrize("ids", ["012345", "abcdef", "654321"])
def test_files_of_one_column_go_by_number_or_else_by_position(cli, tmp_path, monkeypatch, ids):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text("{0},{1},{2}\n{2},{3}\n{3},{4},{5}\n".format(*ids))
    Path("in.fix").write_text("1\n-1\n-1\n-1\n-1\n0\n")
    command = "partition", "in.txt", "--format", "list", "-k", 2, "--fixed", "in.fix"
    cli(*command, "-o", "in.part")
    assert Path("in.part").read_text().split() == list("111000")
    assert "connectivity,1\n" in cli("score", "in.part", "--hypergraph", *command[1:4]).out
    Path("in.fix").write_text("1\n-1\n0\n")
    assert "3 lines for 6 vertices" in cli(*command).err
