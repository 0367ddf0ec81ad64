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


NAMED = ["named.csv", "--vertex", "id", "--edge", "order", "--name", "title"]


@pytest.fixture
def named():
    edges = enumerate(line.split(",") for line in EDGES.split())
    lines = (f"{order},{id_},{id_.upper()}!,{order}\n" for order, ids in edges for id_ in ids)
    Path("named.csv").write_text("order,id,title,paid\n" + "".join(lines))


@pytest.mark.parametrize(
    "command",
    [
        "cluster -k 2",
        "anomalies -k 2 --of vertices",
        "assign --clusters old.csv",
        "bisect",
        "centrality",
        "embed",
        "hierarchy",
        "local-cluster --seed a",
        "min-cut --source a --sink f",
        "p-laplacian",
        "pagerank",
        "propagate --labels old.csv",
        "spectral-cut",
    ],
)
def test_every_table_of_vertices_has_their_names(cli, named, command):
    found = rows(cli(*command.split()[:1], *NAMED, *command.split()[1:]).out)
    assert list(found[0])[:2] == ["vertex", "name"]
    assert all(row["name"] == f"{row['vertex'].upper()}!" for row in found)


def test_results_with_names_are_read_back(cli, named):
    assert "A!; B!; C!" in cli("cluster", *NAMED, "-k", 2, "-o", "out.csv").err
    assert cli("cluster", *NAMED, "--previous", "out.csv").out == Path("out.csv").read_text()
    Path("out.csv").write_text(Path("out.csv").read_text().replace("-1", ""))
    assert "a,A!,0,1" in cli("propagate", *NAMED, "--labels", "out.csv").out
    cli("local-cluster", *NAMED, "--seed", "a", "-o", "near.csv")
    assert cli("pagerank", *NAMED, "--seed-file", "near.csv").status == 0


def test_files_for_edges_overlap_and_profile(cli, named):
    files = (
        "--edge-output e.csv --memberships m.csv --edge-memberships x.csv --profile-output p.csv"
    )
    assert cli("cluster", *NAMED, "-k", 2, "--profile", "paid", *files.split()).status == 0
    edges = "edge,cluster,share\n0,0,1\n1,0,1\n2,0,0.5\n3,1,1\n4,1,1\n5,-1,\n"
    assert Path("e.csv").read_text() == edges
    assert "2,0,0.5\n2,1,0.5\n" in Path("x.csv").read_text()
    assert [row["cluster"] for row in rows(Path("m.csv").read_text()) if row["vertex"] == "c"] == [
        "0",
        "1",
    ]
    assert "0,paid,total,,6,4,28\n" in Path("p.csv").read_text()


LIVE = ["=1+1", "+SUM(A1)", "-2|x", "@f(", "'=quoted", "=quoted", '=a,"b"']
INERT = ["-5", "@amy", "+44 20", "'tis", "a=b(c)"]


def test_formulas_are_guarded_in_results_and_read_back(cli):
    from pyarrow import parquet

    with Path("f.csv").open("w", newline="") as file:
        pins = [(id_, edge) for edge, ids in enumerate([LIVE, INERT]) for id_ in ids]
        csv.writer(file).writerows([("vertex", "edge"), *pins])
    assert "7 cells" in cli("cluster", "f.csv", "-k", 2, "-o", "out.csv").err
    written = Path("out.csv").read_text()
    assert [row["vertex"] for row in rows(written)] == [f"'{id_}" for id_ in LIVE] + INERT
    again = cli("assign", "f.csv", "out.csv")
    assert "Found 12 vertices" in again.err
    assert cli("cluster", "f.csv", "--previous", "out.csv").out == written
    cli("cluster", "f.csv", "-k", 2, "-o", "out.parquet")
    assert parquet.read_table("out.parquet")["vertex"].to_pylist() == LIVE + INERT
    assert "Found 12 vertices" in cli("assign", "f.csv", "out.parquet").err
    cli("convert", "f.csv", "g.csv")
    assert [row["vertex"] for row in rows(Path("g.csv").read_text())] == LIVE + INERT
