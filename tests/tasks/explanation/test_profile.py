"""Profiles, against pandas' own grouping."""

from pathlib import Path

import numpy as np
import pytest

import hycut

pd = pytest.importorskip("pandas")

SHOP = Path(__file__).parents[3] / "examples" / "shop.csv"
COLUMNS = {"vertex": "product", "edge": "order"}


@pytest.fixture(scope="module")
def result():
    return hycut.cluster(hycut.read(SHOP, **COLUMNS, profile=["revenue", "channel"]))


def figures(profile, column, statistic):
    return profile.to_frame().query("column == @column and statistic == @statistic")


@pytest.mark.parametrize("way", ["set aside", "vertex", "edge"])
def test_means_totals_and_shares(result, way):
    lines, key = pd.read_csv(SHOP), COLUMNS.get(way, "product")
    labels = result.to_frame("edges" if way == "edge" else "vertices")
    groups = lines.groupby(lines[key].astype(str).map(labels.set_index(labels.columns[0]).cluster))
    if way == "set aside":
        profile = result.profile()
    else:
        profile = result.profile(lines, ["revenue", "channel"], **{way: key})
    means, totals = (figures(profile, "revenue", name) for name in ("mean", "total"))
    assert means.in_cluster.tolist() == pytest.approx(groups.revenue.mean())
    assert means.overall.tolist() == pytest.approx([lines.revenue.mean()] * result.k)
    assert totals.in_cluster.tolist() == pytest.approx(groups.revenue.sum())
    web = figures(profile, "channel", "share").query("value == 'web'")
    assert web.in_cluster.tolist() == pytest.approx(
        groups.channel.agg(lambda c: (c == "web").mean())
    )
    assert web.overall.iloc[0] == pytest.approx((lines.channel == "web").mean())


def test_an_outcome_takes_no_part_and_may_have_gaps():
    frame = pd.DataFrame(
        {"a": list("xxxyyy"), "b": list("uuuvvv"), "paid": [1, 1, 0, 0, None, 0]},
        index=[50, 40, 30, 20, 10, 0],
    )
    hg = hycut.read(frame, format="table", profile="paid")
    assert hg.edges.tolist() == ["a=x", "a=y", "b=u", "b=v"]
    result = hycut.cluster(hg, 2)
    for profile in result.profile(), result.profile(frame.sort_index(), "paid"):
        means = figures(profile, "paid", "mean")
        assert means[["rows", "in_cluster", "overall"]].to_numpy() == pytest.approx(
            np.array([[3, 2 / 3, 0.4], [2, 0, 0.4]])
        )


def test_row_numbers_are_not_taken_for_ids(result):
    with pytest.raises(hycut.InputError, match="vertex= or edge="):
        result.profile(pd.read_csv(SHOP))
    with pytest.raises(hycut.InputError, match="Give a table"):
        hycut.cluster(hycut.read(SHOP, **COLUMNS)).profile()


def test_a_row_that_lists_vertices_counts_once():
    table = {"items": ["a;b;c", "a;b", "x;y"], "n": [1, 2, 3], "price": [0.5, 2, 10]}
    hg = hycut.read(table, vertex="items", split=";", profile="n*price")
    totals = figures(hycut.cluster(hg, 2).profile(), "n*price", "total")
    assert totals.in_cluster.tolist() == [4.5, 30] and totals.overall.tolist() == [34.5] * 2


def test_dates_go_by_month_and_ids_have_no_mean():
    days = pd.to_datetime(["2020-01-05", "2020-01-20", "2020-02-01", "2020-02-02"])
    table = pd.DataFrame({"vertex": list("abcd"), "edge": list("xxyy"), "day": days})
    result = hycut.cluster(hycut.read(table), 2)
    found = result.profile(table.assign(ShopID=[7, 7, 8, 8]), ["day", "ShopID"]).to_frame()
    assert found.value.tolist() == ["2020-01", "7", "2020-02", "8"]


def test_an_index_of_numbers_finds_the_ids_of_a_file_but_row_numbers_go_by_position(tmp_path):
    (tmp_path / "a.csv").write_text("vertex,edge,paid\n10,x,1\n20,x,3\n30,y,5\n40,y,7\n")
    frame = pd.read_csv(tmp_path / "a.csv")
    by_id = hycut.cluster(hycut.read(tmp_path / "a.csv"), 2)
    by_row = hycut.cluster(hycut.read(tmp_path / "a.csv", format="table", ignore=[1, 3]), 2)
    for result, table in (by_id, frame.set_index("vertex")), (by_row, frame[["paid"]]):
        table = table.rename_axis(None)
        assert figures(result.profile(table, "paid"), "paid", "mean").in_cluster.tolist() == [2, 6]
