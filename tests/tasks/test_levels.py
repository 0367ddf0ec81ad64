"""The nested clusterings around a result."""

import csv
import io
import pickle
from itertools import pairwise

import numpy as np
import pytest
from shapes import ari, blocks, on_range

import hycut


def check_nested(result):
    levels = result.levels
    assert sum(level is result for level in levels) == 1
    assert len(levels) <= 12
    for level in levels:
        assert np.array_equal(level.labels < 0, result.labels < 0)
        assert np.array_equal(np.bincount(level.labels + 1)[1:], level.sizes)
        assert level.sizes.all() and len(level.sizes) == level.k
    for coarse, fine in pairwise(levels):
        assert coarse.k < fine.k
        assert len(set(zip(fine.labels, coarse.labels, strict=True)) - {(-1, -1)}) == fine.k


@pytest.fixture(scope="module")
def two_scales():
    """Three towns of ten streets each, and a vertex in no edge."""
    rng = np.random.default_rng(0)
    return on_range(blocks([40] * 30, 0.05, rng)[0] + blocks([400] * 3, 0.05, rng)[0], 1201)


@pytest.mark.parametrize("k", [None, 1, 3, 30])
def test_both_scales_are_among_the_levels(two_scales, k):
    result = hycut.cluster(two_scales, k)
    check_nested(result)
    for size in 40, 400:
        best = max(ari(level, np.arange(1200) // size) for level in result.levels)
        assert best > (0.9 if k else 0.95)


def test_noise_has_one_level():
    result = hycut.cluster(on_range(blocks([1000], 0, np.random.default_rng(0))[0], 1000))
    assert result.levels == (result,)


@pytest.mark.parametrize("seed", range(25))
def test_any_small_result_has_nested_levels(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([4, 12, 60]))
    edges = [rng.choice(n, rng.integers(1, 5)) for _ in range(rng.integers(1, 3 * n))]
    hg = on_range([*edges, [0, 1], [2, 3]], n)
    for options in {}, {"k": 3}, {"k": 2, "method": "textbook"}, {"k": 2, "cost": "star"}:
        result = hycut.cluster(hg, **options)
        check_nested(result)
        assert np.array_equal(np.isnan(result.confidence), result.labels < 0)


def test_a_result_pickles_with_its_levels(two_scales):
    result = hycut.cluster(two_scales)
    ks = [level.k for level in result.levels]
    assert [level.k for level in pickle.loads(pickle.dumps(result)).levels] == ks


def test_the_command_writes_them(cli, two_scales, tmp_path):
    hycut.write(two_scales, tmp_path / "in.hgr")
    outcome = cli("cluster", tmp_path / "in.hgr", "--levels")
    columns = {
        name: cells for name, *cells in zip(*csv.reader(io.StringIO(outcome.out)), strict=True)
    }
    result = hycut.cluster(two_scales)
    assert list(columns)[2:] == [f"level_{i + 1}" for i in range(len(result.levels))]
    chosen = f"level_{result.levels.index(result) + 1}"
    assert columns[chosen] == columns["cluster"] and chosen in outcome.err
    assert columns["level_1"] == result.levels[0].labels.astype(str).tolist()
