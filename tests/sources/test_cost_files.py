import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from cost_examples import FAMILIES, example, random_hypergraph

import hycut
from hycut import Hypergraph, InputError, LimitError, costs
from hycut.base.hypergraph import HEAD, TAIL
from hycut.sources.cost_files import read_cost, write_cost

HG = Hypergraph({"x": list("abcd"), "y": list("cde"), ("t", 1): list("ea"), 7: list("abde")})


def saved(folder, cost, **header):
    path = folder / "cost.json"
    path.write_text(json.dumps({"format": "hycut-cost", "version": 1, "cost": cost, **header}))
    return path


def all_cuts(hg, cost):
    masks = np.arange(2**hg.n_vertices)[:, None] >> np.arange(hg.n_vertices) & 1
    return [hycut.cut(hg, mask, cost) for mask in masks.astype(bool)]


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_survives(family, tmp_path):
    rng = np.random.default_rng(11)
    hg = random_hypergraph(rng, n=6)
    cost, _ = example(family, hg, rng)
    write_cost(cost, tmp_path / "cost.json.gz", hg)
    assert b'"version": 2' in gzip.decompress((tmp_path / "cost.json.gz").read_bytes())
    assert all_cuts(hg, read_cost(tmp_path / "cost.json.gz")) == all_cuts(hg, cost)


@pytest.mark.parametrize(
    "cost",
    [
        costs.Function(lambda inside, outside: len(inside) * len(outside) + ("a" in inside)),
        costs.BySize({4: costs.Singletons([[1, 2, 2, 3], [4, 3, 3, 3]])}, costs.Cardinality([2])),
        costs.BySize({4: costs.Table({0: 1, (1, 2): 2}, 4)}, costs.DeltaLinear(np.inf)),
        costs.PerEdge(["star", "clique", costs.Table([5]), costs.WeightedStar(fraction=0.3)]),
    ],
)
def test_saved_costs_follow_their_edges(cost, tmp_path):
    write_cost(cost, tmp_path / "cost.json", HG)
    backwards = Hypergraph({e: HG.members(e) for e in HG.edges[::-1]}, vertices=HG.vertices)
    again = read_cost(tmp_path / "cost.json")
    assert all_cuts(backwards, again) == pytest.approx(all_cuts(HG, cost))


def test_many_tables_are_packed_exactly(tmp_path):
    tables = np.random.default_rng(12).random((12_000, 7))
    tables[5, 2] = np.nan
    write_cost(
        costs.PerEdge([costs.Table(tables)], [0] * 12_000, edges=range(12_000)), tmp_path / "c"
    )
    again = read_cost(tmp_path / "c")
    assert np.array_equal(again.costs[0].values, tables, equal_nan=True)
    assert again.edges.array.tolist() == list(range(12_000))
    assert (tmp_path / "c").stat().st_size < 1.8 * tables.nbytes


# By edge: the costs of parting the first vertex, the first two and the first three of four.
VERSION_1 = {
    "all-or-nothing": (1, 1, 1),
    "clique": (1, 4 / 3, 1),
    "star": (1, 2, 1),
    "delta": (1, 1.5, 1),
    "named delta": (1, 1.25, 1),
    "alpha": (0.75, 1, 0.75),
    "cap": (1, 2.5, 2.5),
    "fraction": (1, 2, 2),
    "product": (9, 21, 24),
    "directed": (0, 1, 0),
    "by r": (2, 3, 2),
    "by k": (4, 5, 6),
    "masks": (1, 3, 7),
    "all masks": (1, 3, 7),
    "gaps": (3, np.nan, 3),
    "splits": (1, 8, 2),
    "pins": (1, 10 / 3, 4),
    "singletons": (1, 8 / 3, 3),
    "sized": (1, 2, 1),
    "other size": (1, 4 / 3, 1),
    "9": (21, 23, 27),
    "8": (1, 2, 1),
    "7": (11, 13, 17),
    "unnamed": (1, 4 / 3, 1),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_keeps_its_meaning(encoding, tmp_path):
    stored = Path(__file__).parent / "stored" / "cost-version-1.json"
    (path := tmp_path / "cost.json").write_text(stored.read_text(), encoding)
    count = len(VERSION_1)
    hg = Hypergraph.from_arrays(
        4 * np.arange(count + 1),
        np.arange(4 * count),
        range(4 * count),
        list(VERSION_1),
        pin_weights=[1, 2, 3, 4] * count,
        directions=[HEAD, TAIL, HEAD, TAIL] * count,
    )
    bound = costs.bind(hg, read_cost(path))
    for edge, (name, expected) in enumerate(VERSION_1.items()):
        tallies = np.cumsum([costs.share(bound, edge, 4 * edge + pin) for pin in range(3)])
        found = [costs.value(bound, edge, size, tally) for size, tally in enumerate(tallies, 1)]
        assert found == pytest.approx(expected, nan_ok=True), name


def test_version_2_keeps_its_meaning():
    cost = read_cost(Path(__file__).parent / "stored" / "cost-version-2.json")
    for order in ("abc", "cba"):
        hg = Hypergraph({"e": list(order)})
        assert [hycut.cut(hg, [vertex], cost) for vertex in "abc"] == [3, 1, 1]


def test_a_projected_motif_is_saved_as_its_graph(tmp_path):
    built = hycut.builders.motifs([(0, 1), (1, 2), (2, 0)], "cycle")
    write_cost(built.cost, tmp_path / "cost.json", built.hypergraph)
    assert read_cost(tmp_path / "cost.json") == costs.AllOrNothing()


@pytest.mark.parametrize(
    ("cost", "message"),
    [
        (3, "A cost is a name"),
        ({"family": "tabel"}, "Did you mean 'table'"),
        ({"family": "alpha"}, "missing required field `alpha`"),
        ({"family": "alpha", "alpha": "0.3"}, "must be a number"),
        ({"family": "star", "delta": 2}, "unknown field `delta`"),
        ({"family": "table", "values": [1, "1", True]}, "got `str` - at `..values.1.`"),
        ({"family": "table", "values": [[1], [1, 2]]}, "differ in length"),
        ({"family": "table", "values": [[1]], "rows": [0.5]}, "integers"),
        ({"family": "table", "values": {"type": "int64", "shape": [1], "base64": "A"}}, "base64"),
        ({"family": "table", "values": {"type": "int64", "shape": [9], "base64": ""}}, "shape"),
        ({"family": "table", "size": 3, "splits": [{"set": [0], "cost": 1}] * 2}, "twice"),
        ({"family": "table", "size": 41, "splits": []}, r"2\^40 splits"),
        ({"family": "by-size", "sizes": {"four": "star"}}, "Expected `int`"),
        ({"family": "per-edge", "edges": {"x": "stra"}}, "at cost > edge 'x': Unknown cost"),
        ({"family": "per-edge", "costs": ["star"], "edges": [[1]]}, "Expected `int . str`"),
    ],
)
def test_mistakes_are_placed(cost, message, tmp_path):
    with pytest.raises(InputError, match=rf"cost\.json.*{message}"):
        read_cost(saved(tmp_path, cost))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: not JSON"),
        ("[1]", "not a cost file"),
        ('{"a": 1, "a": 2}', "'a' is given twice"),
        ('{"format": "hycut-cost", "version": 3}', "needs a later hycut"),
        ("[" * 100_000, "nests too deeply"),
    ],
    ids=range(5),
)
def test_other_files_are_refused(text, message, tmp_path):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_cost(tmp_path / "other.json")


def test_a_small_file_cannot_claim_much_memory(tmp_path):
    wide = {"family": "table", "size": 20, "splits": []}
    with pytest.raises(LimitError, match="declares"):
        read_cost(saved(tmp_path, {"family": "per-edge", "costs": [wide] * 1000}))


def test_a_function_needs_its_hypergraph(tmp_path):
    with pytest.raises(InputError, match=r"write_cost\(cost, path, hypergraph\)"):
        write_cost(costs.Cardinality(min), tmp_path / "cost.json")
    assert not list(tmp_path.iterdir())


def test_check_cost_command(cli, tmp_path):
    path = saved(tmp_path, {"family": "singletons", "values": [1, 1, 3]})
    alone = cli("check-cost", path)
    assert (alone.status, alone.out.splitlines()[:2]) == (0, ["symmetric: yes", "submodular: no"])
    (edges := tmp_path / "edges.txt").write_text("amy,bob,cy\ncy,dee,eve\n")
    named = cli("check-cost", path, edges, "--format", "list").out
    assert "w({'amy'}) + w({'bob'}) = 2 is less than" in named
    assert "clipped: 2 pairs, of total weight 1\ncertified: no" in named
    assert "distortion: 1\n" in cli("check-cost", "alpha:0.3", edges, "--format", "list").out
    for arguments in (["stra"], ["star"], [tmp_path / "absent.json"], [path, "--method", "x"]):
        assert cli("check-cost", *arguments).status == 2


@pytest.mark.parametrize("symmetric", [True, False])
def test_a_saved_function_follows_its_vertices_when_rows_are_shuffled(tmp_path, symmetric):
    rng = np.random.default_rng(0)
    edges = {f"e{e}": rng.choice(12, rng.integers(1, 6), False).tolist() for e in range(20)}
    hg = hycut.Hypergraph(edges)
    cost = costs.Function(lambda a, b: sum(a) * sum(b) + 1 + (not symmetric) * max(a))
    write_cost(cost, path := tmp_path / "cost.json", hg)
    shuffled = hycut.Hypergraph({e: rng.permutation(edges[e]).astype(str) for e in sorted(edges)})
    write_cost(read_cost(path), again := tmp_path / "again.json", shuffled)
    for side in (hg.vertices[rng.random(hg.n_vertices) < 0.5].tolist() for _ in range(5)):
        expected = hycut.cut(hg, side, cost)
        assert hycut.cut(shuffled, list(map(str, side)), read_cost(path)) == expected
        assert hycut.cut(hg, side, read_cost(again)) == expected


def test_a_function_of_sizes_or_positions_is_saved_for_any_hypergraph(tmp_path):
    by_position = costs.Function(lambda a, b: len(a) * len(b), by_position=True)
    for cost in (costs.Cardinality(lambda s, k: s * (k - s)), by_position):
        write_cost(cost, path := tmp_path / "cost.json", hycut.Hypergraph({"x": range(4)}))
        assert hycut.cut(hycut.Hypergraph({"y": list("abcd")}), ["a", "c"], read_cost(path)) == 4


def test_a_python_file_as_a_cost_is_told_the_way(cli, tmp_path):
    status, _, err = cli("check-cost", tmp_path / "mine.py:f")
    assert status == 2 and "write_cost" in err
