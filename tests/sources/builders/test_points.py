from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import hycut
from hycut.sources.builders.points import simplices
from hycut.sources.builders.points.reading import read_points

LINES = Path(__file__).parents[3] / "examples" / "lines.csv"


def neighbor_rows(points, count, **options):
    hg = hycut.builders.nearest_neighbors(points, count, **options).hypergraph
    return hg.pins.reshape(len(points), count + 1).astype(int)


@pytest.mark.parametrize("width", [1, 3, 10, 11, 40])
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "standardized"])
def test_neighbors_are_the_nearest(width, metric):
    rng = np.random.default_rng(width)
    points = rng.normal(size=(700, width)) * rng.uniform(1, 9, width)
    distances = cdist(points, points, {"standardized": "seuclidean"}.get(metric, metric))
    rows = neighbor_rows(points, 7, metric=metric)
    assert (rows[:, 0] == np.arange(700)).all()
    found = np.take_along_axis(distances, rows, axis=1)
    np.testing.assert_allclose(found, np.sort(distances)[:, :8], atol=1e-9)


@pytest.mark.parametrize("width", [2, 20])
def test_copies_of_a_point_are_its_neighbors(width):
    points = np.repeat(np.random.default_rng(0).normal(size=(3, width)), 200, axis=0)
    rows = neighbor_rows(points, 4)
    assert (rows[:, 0] == np.arange(600)).all()
    assert (rows // 200 == rows[:, :1] // 200).all()


@pytest.mark.parametrize("width", [2, 20])
def test_neighbors_ignore_units_origin_and_threads(width):
    points = np.random.default_rng(0).normal(size=(2500, width))
    with hycut.threads(1):
        expected = neighbor_rows(points, 3)
    with hycut.threads(3):
        for moved in (points * 1e200, points * 1e-200, points + 1e6):
            assert (neighbor_rows(moved, 3) == expected).all()


def test_neighbors_part_two_rings():
    angles = np.random.default_rng(0).uniform(0, 7, 600)
    points = np.column_stack([np.cos(angles), np.sin(angles)]) * np.repeat([[1], [2]], 300, axis=0)
    built = hycut.builders.nearest_neighbors(points, 15)
    labels = hycut.cluster(built.hypergraph, 2, cost=built.cost).labels
    assert (labels == np.repeat([0, 1], 300)).all()


@pytest.mark.parametrize("dimension", [1, 2, 5])
def test_costs_follow_least_squares_heights(dimension):
    points = np.random.default_rng(dimension).normal(size=(30, 8)) * 5
    points[1] = points[0]
    hg = hycut.builders.subspaces(points, dimension, n_edges=150, scale=9).hypergraph
    assert (hg.sizes == dimension + 2).all()
    costs = hg.pin_weights.reshape(150, -1)
    for edge, corners in enumerate(hg.pins.reshape(150, -1)):
        for place, corner in enumerate(corners):
            others = points[np.delete(corners, place)]
            sides, target = (others[1:] - others[0]).T, points[corner] - others[0]
            height = np.linalg.norm(sides @ np.linalg.lstsq(sides, target)[0] - target)
            assert costs[edge, place] == pytest.approx(np.exp(-(height**2) / 81), rel=1e-2)


def test_simplices_from_groups_are_distinct_and_cover_every_choice():
    labels = np.array([0, 1, 0, 1, 0, 2, 0])
    corners = simplices.in_groups(labels, 3, 3000, np.random.default_rng(0))
    assert (labels[corners[:, 0]] == labels[corners[:, 1]]).all()
    assert (np.diff(np.sort(corners)) > 0).all()
    assert len({(frozenset(row[:2]), row[2]) for row in corners.tolist()}) == (6 + 1) * 5


def test_subspace_hypergraph_parts_crossing_lines():
    points, ids = read_points(LINES)
    built = hycut.builders.subspaces(points, 1, vertices=ids)
    labels = hycut.cluster(built.hypergraph, 3, cost=built.cost).labels.reshape(3, 25)
    majorities = [np.bincount(row).argmax() for row in labels]
    assert len(set(majorities)) == 3
    assert (labels == np.array(majorities)[:, None]).mean() > 0.9


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        ([[0, 1], [1, np.nan]], {}, "Point 1 has a missing"),
        ([[0, 1], [1]], {}, "rows of real numbers"),
        ([1, 2, 3], {}, "a row of coordinates"),
        ([[0, 1], [1, 1]], {"neighbors": 2}, "too few"),
        ([[0, 1], [1, 1]], {"vertices": "aa"}, "'a' is listed twice"),
        ([[0, 1], [1, 1]], {"vertices": "a"}, "1 vertices for 2 points"),
        ([[0, 0], [1, 1]], {"metric": "cosine"}, "Point 0 is all zeros"),
        ([[0, 0], [1, 1]], {"metric": "cos"}, "Unknown metric"),
    ],
)
def test_bad_points(points, options, message):
    with pytest.raises(hycut.InputError, match=message):
        hycut.builders.nearest_neighbors(points, **{"neighbors": 1} | options)


def test_explosive_requests_are_refused():
    with pytest.raises(hycut.LimitError, match="Ask for fewer"):
        hycut.builders.nearest_neighbors(np.zeros((100_000, 1)), 50_000)
    with pytest.raises(hycut.LimitError, match="Reduce them"):
        hycut.builders.nearest_neighbors(np.zeros((800_000, 11)))
    with pytest.raises(hycut.LimitError, match="use segment"):
        hycut.builders.subspaces(np.eye(9), 3, n_edges=10**11)
    with pytest.raises(hycut.LimitError, match="nearest neighbours"):
        hycut.builders.subspaces(np.eye(50), 40)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("name,x,y\na,1.5,2\nb,3,-4\n", "ab"),
        ("Survey\n\nName;X;Y;\na;1,5;2;\n;;;\nb;3;-4;\n", "ab"),
        ("a,1.5,2\nb,3,-4\n", "ab"),
        ("x,ID,y\n1.5,7,2\n3,8,-4\n", "78"),
        (",x,y\n0,1.5,2\n1,3,-4\n", "01"),
        ("x,y\n1.5,2\n3,-4\n", "12"),
        ("1.5e+00 2e+00\n3e+00 -4e+00\n", "12"),
    ],
)
def test_files_of_points(tmp_path, text, ids):
    (path := tmp_path / "points.csv").write_text(text)
    points, found = read_points(path)
    assert (points.tolist(), found.array.tolist()) == ([[1.5, 2], [3, -4]], list(ids))


def test_one_coordinate_under_a_heading_of_two_words(tmp_path):
    (path := tmp_path / "points.csv").write_text("Body mass\n1.5\n2\n")
    assert read_points(path)[0].tolist() == [[1.5], [2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,kind\n1,2,cat\n3,4,dog\n", "'kind' holds words"),
        ("x,y\n1,2\n3,\n5,6\n", "line 3: column 'y' is empty"),
        ("x,y\n1,2\n3,oops\n5,6\n", "line 3: 'oops' is not a number"),
        ("name,x\na,1\n,2\n", "line 3: the point has no id"),
        ("name,x\na,1\na,2\n", "listed twice"),
        ("name,x\na,1\nb,2\nTotal,4\n", "line 4: 'Total' looks like a summary"),
        ("name,x\n", "no coordinates"),
    ],
)
def test_bad_files_of_points(cli, tmp_path, text, message):
    (path := tmp_path / "points.csv").write_text(text)
    outcome = cli("nearest-neighbors", path, "-n", 1)
    assert outcome.status == 2
    assert message in outcome.err


@pytest.mark.parametrize("suffix", ["csv", "arrow", "json"])
def test_written_hypergraph_and_cost_cluster_alike(cli, tmp_path, suffix):
    output = tmp_path / f"out.{suffix}"
    assert cli("subspaces", LINES, "-d", 1, "-o", output).status == 0
    later = cli("cluster", output, "-k", 3, "--cost", tmp_path / "out-cost.json")
    direct = cli("subspaces", LINES, "-d", 1, "-k", 3)
    first, second = (dict(row.split(",") for row in o.out.split()[1:]) for o in (later, direct))
    pairs = [(first[name], second[name]) for name in second]
    assert sum(sorted(map(pairs.count, set(pairs)))[-3:]) >= 73


def test_builder_commands_guard_files(cli, tmp_path):
    def refusal(*arguments):
        outcome = cli("subspaces", LINES, "-d", 1, *arguments)
        assert outcome.status == 2
        return outcome.err

    (kept := tmp_path / "own-cost.json").write_text("mine")
    assert "exists already" in refusal("-o", tmp_path / "own.csv")
    assert "needs a file" in refusal()
    assert "loses what the cost needs" in refusal("-o", tmp_path / "a.txt")
    assert "both go to" in refusal("-o", tmp_path / "a.json", "--cost-output", tmp_path / "a.json")
    assert "no cost file" in refusal("-k", 2, "--cost-output", tmp_path / "a.json")
    assert [*tmp_path.iterdir()] == [kept]
    assert kept.read_text() == "mine"
    (copy := tmp_path / "lines.csv").write_bytes(LINES.read_bytes())
    assert "also an input" in cli("nearest-neighbors", copy, "-o", copy).err
    assert cli("nearest-neighbors", copy, "-n", 2).out.splitlines()[:2] == ["vertex,edge", "a1,a1"]
