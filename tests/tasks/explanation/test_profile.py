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
