"""Raw exports: display names, repeated lines, returns, a frame's index and sparse counts."""

import json

import numpy as np
import pytest

import hycut
from hycut import InputError

SALES = """order,code,title,units
1,a,Tea,1
1,a,tea?,1
1,b,,1
2,b,,1
2,b,,3
2,a,Tea,2
3,c,damaged,-1
3,a,,-2
4,c,Cup,5
"""


@pytest.fixture
def sales(tmp_path):
    (tmp_path / "sales.csv").write_text(SALES)
    return lambda **options: hycut.read(tmp_path / "sales.csv", vertex=2, edge="order", **options)


def test_the_commonest_name_is_kept_through_edits_and_files(sales, tmp_path):
    hg = sales(name="title")
    assert hg.names.tolist() == ["Tea", None, "damaged"] and sales().names is None
    assert hg.remove(vertices=["a"]).add([["d", "c"]]).names.tolist() == [None, "damaged", None]
    for name in "a.arrow", "a.json":
        hycut.write(hg, tmp_path / name)
        assert hycut.read(tmp_path / name).names.tolist() == hg.names.tolist()


@pytest.mark.parametrize(
    ("field", "values", "used"),
    [("name", "xxx", True), ("Label", "xyz", True), ("label", "xxx", False), ("age", "xyz", False)],
)
def test_names_that_a_file_carries_are_used_but_not_its_classes(tmp_path, field, values, used):
    nodes = [{"node": i, "attrs": {field: value}} for i, value in enumerate(values)]
    pins = [{"edge": 0, "node": i} for i in range(3)]
    (tmp_path / "a.json").write_text(json.dumps({"nodes": nodes, "incidences": pins}))
    names = hycut.read(tmp_path / "a.json").names
    assert names.tolist() == list(values) if used else names is None


def test_returns_are_counted_and_repeated_lines_add_up(sales):
    with pytest.raises(InputError, match=r"(?s)line 8 .* 2 rows .*skip_negative=True"):
        sales(pin_weight="units")
    hg = sales(pin_weight="units", skip_negative=True, name="title")
    assert hg.incidence().toarray().tolist() == [[2, 2, 0], [1, 4, 0], [0, 0, 5]]
    assert hg.edges.tolist() == ["1", "2", "4"] and hg.names[2] == "Cup"
    with pytest.raises(InputError, match="name their column"):
        sales(skip_negative=True)


@pytest.mark.parametrize("kind", ["default", "shuffled", "text", "float", "dates", "two levels"])
def test_results_join_back_to_a_frame(kind):
    pd = pytest.importorskip("pandas")
    index = {
        "default": range(4),
        "shuffled": [2, 0, 7, 1],
        "text": [" a", "a", "1", "é"],
        "float": [0.5, 2.0, 1.0, 3.0],
        "dates": pd.date_range("2020-01-01", periods=4, name="day"),
        "two levels": pd.MultiIndex.from_product([["x", "y"], [1, 2]], names=["p", "q"]),
    }[kind]
    frame = pd.DataFrame({"a": list("xyxy"), "b": list("uvuv")}, index=index)
    hg = hycut.read(frame, format="table")
    assert hg.vertices.tolist() == frame.index.tolist() and hg.n_edges == 4
    clusters = hycut.cluster(hg, 2).to_frame().set_index("vertex").cluster
    assert clusters.reindex(frame.index.to_flat_index()).tolist() == [0, 1, 0, 1]
    baskets = frame.assign(items=[["p"], [], ["p", "q"], ["q"]])
    assert hycut.read(baskets, vertex="items").edges.tolist() == frame.index.delete(1).tolist()


def test_a_repeated_index_keeps_its_rows_apart():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"a": list("xyx")}, index=[0, 1, 0])
    assert hycut.read(frame, format="table").vertices.tolist() == ["0", "1", "0 (2)"]


@pytest.mark.parametrize("spelling", ["counts", "booleans", "words"])
def test_sparse_columns_do_not_drown_in_their_zeros(spelling):
    rng, truth = np.random.default_rng(1), np.arange(2000) % 3
    rates = np.where(np.arange(36) % 3 == truth[:, None], 0.6, 0.05)
    counts = rng.poisson(rates * rng.lognormal(size=(2000, 1)) * rng.lognormal(size=36))
    cells = {"counts": counts, "booleans": counts > 0, "words": np.where(counts, "Yes", "No")}
    table = {f"w{i}": column for i, column in enumerate(cells[spelling].T)}
    hg = hycut.read(table, format="table")
    rare = np.flatnonzero((counts > 0).mean(axis=0) < 0.5)
    first = hg.edges[[edge.startswith((f"w{rare[0]} ", f"w{rare[0]}=")) for edge in hg.edges]]
    assert hg.members(*first).tolist() == np.flatnonzero(counts[:, rare[0]]).tolist()
    result = hycut.cluster(hg)
    assert result.k == 3 and hycut.score(result, truth).ami > 0.6
    assert hycut.read(table, format="table", bins=0).n_pins == counts.size


def test_a_few_columns_of_mostly_zeros_keep_their_values():
    table = {"region": [0] * 9 + [1, 2, 3], "kind": ["a", "b"] * 6}
    assert hycut.read(table, format="table").n_edges == 6


def test_names_of_the_edges():
    table = {"who": list("aaabbb"), "code": [1, 2, 3] * 2, "title": ["Tea", "Cup", "Pot"] * 2}
    hg = hycut.read(table, vertex="who", edge="code", edge_name="title")
    assert hycut.cluster(hg, 1).to_frame("edges").name.tolist() == ["Tea", "Cup", "Pot"]
    with pytest.raises(InputError, match="--edge-name"):
        hycut.read(table, vertex="who", edge="code", name="title")


def test_a_dense_table_keeps_its_zeros():
    table = {"a": [1, 1, 0, 0], "b": [0, 1, 1, 1], "rare": [0, 0, 0, 1]}
    assert hycut.read(table, format="table").n_pins == 12
