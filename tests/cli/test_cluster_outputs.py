"""What `hycut cluster` writes, and where it refuses to."""

import csv
import io
from pathlib import Path

import pytest

COMMAND = "cluster", "in.txt", "--format", "list", "-k", 2
EDGES = "a,b,c\na,b\nc,d\nd,e,f\ne,f\nalone\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text(EDGES)
    Path("old.csv").write_text("vertex,cluster\na,0\nf,1\n")


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_other_outputs_leave_the_default_one_alone(cli):
    plain = cli(*COMMAND).out
    assert plain == "vertex,cluster\na,0\nb,0\nc,0\nd,1\ne,1\nf,1\nalone,-1\n"
    assert cli(*COMMAND, "--table", "t.csv", "--report", "r.html").out == plain


def test_confidence(cli):
    Path("in.txt").write_text(EDGES + "a,c\nb,c\nd,e\nd,f\na,b,g\nb,c,g\nd,e,h\ne,f,h\nx,a\nx,f\n")
    by_vertex = {row["vertex"]: row for row in rows(cli(*COMMAND, "--confidence").out)}
    a, torn, alone = by_vertex["a"], by_vertex["x"], by_vertex["alone"]
    assert float(a["confidence"]) > 0.8 > float(torn["confidence"]) > 0.2
    assert a["runner_up"] == by_vertex["f"]["cluster"]
    assert (alone["confidence"], alone["runner_up"]) == ("", "-1")


def test_table(cli):
    first, second = rows(cli(*COMMAND, "-o", "out.csv", "--table", "-").out)
    assert (first["size"], float(first["conductance"])) == ("3", pytest.approx(1 / 6))
    assert first["central_vertices"] == "a; b; c" and second["characteristic_edges"] == "4; 5"


def test_lower_bound_is_said_for_two_clusters_under_a_cost(cli):
    assert "bound" not in cli(*COMMAND).err
    assert "0.1667; the lower bound for any split is 0.07" in cli(*COMMAND, "--cost", "star").err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--report in.txt", "also an input"),
        ("--table in.txt", "also an input"),
        ("--previous old.csv --table old.csv", "also an input"),
        ("--cost old.csv --report old.csv", "also an input"),
        ("-o x.csv --table ./X.csv", "--output and --table would both go"),
        ("--table x --report x", "--table and --report would both go"),
        ("--report -", "both go to standard output"),
        ("--report nowhere/r.html", "no folder"),
    ],
)
def test_outputs_are_checked_before_the_work(cli, options, message):
    before = {path: path.read_text() for path in Path().iterdir()}
    status, out, err = cli(*COMMAND, *options.split())
    assert (status, out) == (2, "") and message in err and "Read" not in err
    assert {path: path.read_text() for path in Path().iterdir()} == before
