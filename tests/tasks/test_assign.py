"""Putting new data in existing clusters."""

from pathlib import Path

import numpy as np
import pytest

import hycut
from hycut import Hypergraph, InputError


@pytest.mark.parametrize("as_mapping", [False, True])
def test_new_vertices_and_edges_find_their_planted_clusters(as_mapping):
    hg, truth = hycut.planted("P1", clusters=5, vertices=200)
    is_old, is_early = np.arange(1000) % 10 > 0, np.arange(hg.n_edges) % 2 == 0
    result = hycut.cluster(hg.restrict(is_old, is_early), 5)
    known = dict(zip(result.hypergraph.vertices.tolist(), result.labels.tolist(), strict=True))
    found = hycut.assign(known if as_mapping else result, hg.restrict(edges=~is_early))
    assert (found.labels[is_old] == result.labels).all()
    assert found.is_new[~is_old].all() and hycut.score(found.labels, truth).ari > 0.98
    pure = found.edge_memberships.max(axis=1).toarray() == 1
    firsts = found.labels[found.hypergraph.pins[found.hypergraph.offsets[:-1]]]
    assert pure.mean() > 0.8 and (found.edge_labels == firsts)[pure].all()


def test_one_known_companion_is_enough_and_numbers_are_kept():
    week = Hypergraph([["a", "x"], ["y", "z"], ["c"]])
    found = hycut.assign({"a": 7, "b": 7, "c": 2, "y": -1}, week)
    assert found.labels.tolist() == [7, 7, -1, -1, 2]
    assert found.edge_labels.tolist() == [7, -1, 2] and found.memberships.shape == (5, 8)


def test_edges_match_by_id_unless_they_are_only_numbered():
    teams = [["a", "b", "c"], ["d", "e", "f"]]
    named = hycut.cluster(Hypergraph({"red": teams[0], "blue": teams[1]}), 2)
    assert hycut.assign(named, Hypergraph({"blue": ["new"]})).labels.tolist() == [1]
    numbered = hycut.cluster(Hypergraph(teams), 2)
    assert hycut.assign(numbered, Hypergraph([["new"], ["a"]])).labels.tolist() == [-1, 0]


def people(count, seed):
    rng = np.random.default_rng(seed)
    truth = rng.integers(2, size=count)
    columns = {name: rng.normal(3 * truth) / 7 for name in ("age", "age at entry", "a=b")}
    columns |= {f"n{i}": rng.poisson(0.05 + 0.4 * (truth == i % 2)) for i in range(4)}
    return columns | {"club": np.array(["x", "y"])[truth]}, truth


def test_new_rows_get_the_old_ranges_and_do_not_inherit_by_row_number():
    (old, old_truth), (new, truth) = people(400, 0), people(100, 1)
    result = hycut.cluster(hg := hycut.read(old, format="table"), 2)
    again = hycut.read(old, format="table", like=hg)
    assert (again.incidence() != hg.incidence()).nnz == 0
    assert (hycut.assign(result, again).labels == result.labels).all()
    found = hycut.assign(result, hycut.read(new, format="table", like=hg))
    assert hycut.score([*result.labels, *found.labels], [*old_truth, *truth]).ari > 0.95
    with pytest.raises(InputError, match="like="):
        hycut.assign(result, hycut.read(new, format="table"))
    with pytest.raises(InputError, match="no column for 'club="):
        hycut.read({name: new[name] for name in list(new)[:-1]}, format="table", like=hg)


def test_numbers_match_their_text_and_strangers_are_refused():
    assert hycut.assign({1: 0, 2: 1}, Hypergraph([["2", "1.0"]])).labels.tolist() == [1, 0]
    with pytest.raises(InputError, match="shares no vertex"):
        hycut.assign({1: 0, 2: 1}, Hypergraph([["01", "x"]]))


def test_rows_that_list_vertices_never_match_by_their_number():
    old = hycut.read({"items": [["a", "b"]] * 3 + [["x", "y"]] * 3}, vertex="items")
    week = hycut.read({"items": [["new", "other"], [], ["x", "more"]]}, vertex="items")
    assert hycut.assign(hycut.cluster(old, 2), week).labels.tolist() == [-1, -1, 1, 1]


def test_values_match_when_pandas_has_made_them_floats():
    old = hycut.read({"a": ["1", "2"], "a=b": ["3", "4"]}, format="table")
    new = hycut.read({"a": ["2.0", None], "a=b": ["4.0", "3.0"]}, format="table", like=old)
    assert new.incidence().toarray().tolist() == [[0, 1, 0, 1], [0, 0, 1, 0]]


def test_command(cli, tmp_path):
    examples = Path(__file__).parents[2] / "examples"
    options = "--vertex", "product", "--edge", "order", "--name", "description"
    cli("cluster", examples / "shop.csv", *options, "-o", groups := tmp_path / "groups.csv")
    week = examples / "shop-next-week.csv"
    done = cli("assign", week, "--clusters", groups, *options, "--edge-output", tmp_path / "e.csv")
    before = {line.split(",")[1]: line for line in groups.read_text().splitlines()}
    header, *lines = done.out.splitlines()
    assert header == "vertex,name,cluster,is_new"
    assert all(line[:-6] in before.values() for line in lines if line.endswith(",false"))
    assert f"Mallet,{before['Dome tent'][-1]},true" in done.out
    assert len((tmp_path / "e.csv").read_text().splitlines()) == 41
