"""Features and further relations on the command line."""

import io
from pathlib import Path

import pandas as pd
import pytest

COLUMNS = "--vertex", "item", "--edge", "order"
SALES = """order,buyer,item,shelf
1,ann,tea,drinks
1,ann,gin,drinks
2,ann,rum,drinks
3,bob,saw,tools
3,bob,axe,tools
4,bob,awl,tools
"""
EXPECTED = {"tea": 0, "gin": 0, "rum": 0, "saw": 1, "axe": 1, "awl": 1}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sales.csv").write_text(SALES)
    Path("more.csv").write_text("order,item\n1,rum\n1,tea\n2,awl\n2,saw\n")
    rows = (
        "hot drink;tea\ndry drink;gin\ndark drink;rum\nhand tool;saw\nold tool;axe\nwee tool;awl\n"
    )
    Path("items.csv").write_text(f"Our items\nText;Item\n{rows}\ncold drink;ale\n")


def column(run, name="cluster"):
    return pd.read_csv(io.StringIO(run.out), index_col="vertex")[name].to_dict()


@pytest.mark.parametrize(
    "options", [("--feature", "shelf"), ("--relation", "buyer"), ("--relation-file", "more.csv")]
)
def test_each_source_places_the_lone_vertices(cli, options):
    run = cli("cluster", "sales.csv", *COLUMNS, "-k", 2, *options)
    assert column(run) == EXPECTED and "Weights: " in run.err


def test_a_file_of_features_adds_vertices_to_all_three_commands(cli):
    data = "sales.csv", *COLUMNS, "--features", "items.csv"
    run = cli("cluster", *data, "-k", 2)
    assert column(run) == EXPECTED | {"ale": 0}
    Path("labels.csv").write_text("vertex,label\ntea,wet\nsaw,dry\n")
    assert column(cli("propagate", *data, "--labels", "labels.csv"), "label")["ale"] == "wet"
    places = column(cli("embed", *data, "-d", 1), "x1")
    assert places["ale"] * places["tea"] > 0 > places["ale"] * places["awl"]


def test_weights_can_be_fixed(cli):
    weights = "--relation-weight", 1, "--relation-weight", 0
    run = cli("cluster", "sales.csv", *COLUMNS, "-k", 2, "--feature", "shelf", *weights)
    assert column(run) == EXPECTED | {"rum": -1, "awl": -1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--features", "items.csv", "-o", "items.csv"), "items.csv"),
        (("--relation-file", "more.csv", "-o", "more.csv"), "more.csv"),
        (("--feature", "shelves"), "Did you mean 'shelf'"),
        (("--feature", "shelf", "--split", ";"), "one vertex to a row"),
    ],
)
def test_refusals(cli, options, message):
    before = {path: path.read_text() for path in Path().iterdir()}
    run = cli("cluster", "sales.csv", *COLUMNS, *options)
    assert run.status and message in run.err
    assert before == {path: path.read_text() for path in Path().iterdir()}
