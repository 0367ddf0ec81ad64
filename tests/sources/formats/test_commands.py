import gzip
import os
import shlex
import subprocess
import sys

import numpy as np
import pytest
from pyarrow import parquet

import hycut
from hycut.base.ids import Ids
from hycut.cli.outputs import write_result

pytestmark = pytest.mark.filterwarnings("default::hycut.HycutWarning")

ORDERS = "order id,$(product)\nA,tea\nA,café\nB,café\nB,=1+1\n"
COLUMNS = "--vertex", "$(product)", "--edge", "order id"


@pytest.fixture
def orders(tmp_path):
    (path := tmp_path / "my orders.csv").write_text(ORDERS, "utf-8")
    return path


def test_info(cli, orders):
    status, out, _ = cli("info", orders, *COLUMNS)
    facts = dict(map(str.strip, line.split("  ", 1)) for line in out.splitlines())
    assert status == 0
    assert facts["Vertices"] == "3 ('tea', 'café', '=1+1')"
    assert facts["Edges per vertex"] == "1 to 2, median 1, mean 1.33"
    assert facts["Components"] == "1, the largest of size 3"


def test_the_suggested_commands_run(cli, orders, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["hycut", "info", str(orders)])
    status, _, err = cli("info", orders)
    commands = [shlex.split(line) for line in err.splitlines() if line.startswith("    hycut ")]
    assert status == 2
    assert "'order id', '$(product)'" in err
    assert commands[0][-4:] == list(COLUMNS)
    assert "This gives 3 vertices, 2 edges and 4 pins. Edge 'A' holds 'tea', 'café'." in err
    assert [cli(*command[1:]).status for command in commands] == [0] * 3


def test_convert(cli, orders, tmp_path):
    assert cli("convert", orders, tmp_path / "a.arrow", *COLUMNS).status == 0
    assert cli("convert", tmp_path / "a.arrow", "-o", tmp_path / "a.json").status == 0
    status, out, err = cli("convert", tmp_path / "a.json", "--to", "list")
    assert (status, out) == (0, "tea,café\ncafé,=1+1\n")
    assert "leaves out this hypergraph's edge ids" in err


def test_convert_never_replaces_an_input(cli, orders, tmp_path):
    assert "also an input" in cli("convert", orders, orders, *COLUMNS).err
    assert orders.read_text("utf-8") == ORDERS
    assert cli("convert", orders, tmp_path / "a-nverts.txt", *COLUMNS).status == 0
    assert (
        "also an input"
        in cli("convert", tmp_path / "a-nverts.txt", tmp_path / "a-node-labels.txt").err
    )


@pytest.mark.parametrize(
    ("module", "command"),
    [
        ("xlsxwriter", "cluster absent.csv -o a.xlsx"),
        ("xlsxwriter", "cluster absent.csv --table a.xlsx"),
        ("xlsxwriter", "convert absent.csv a.xlsx"),
        ("xlsxwriter", "motifs absent.csv -o a.xlsx"),
        ("python_calamine", "propagate absent.csv --labels a.xlsx"),
        ("scs", "sdp-cut absent.csv"),
        ("cupy", "cluster absent.csv --backend cuda"),
    ],
)
def test_a_missing_extra_comes_before_the_work(cli, tmp_path, monkeypatch, module, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, module, None)
    status, _, err = cli(*command.split())
    assert status == 2
    assert f"needs {module}" in err
    assert 'pip install ".[' in err


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.hgr").write_text("old")
    with pytest.raises(hycut.InputError, match="whole weights"):
        hycut.write(hycut.Hypergraph([[1, 2]], [0.5]), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


RESULT = {
    "vertex": Ids(["007", 'a,"b"', "=1+1", "é\x1b[2J"]),
    "cluster": np.array([0, 1, -1, 0]),
    "score": [0.5, None, 2, 1e-9],
}
CSV = 'vertex,cluster,score\n007,0,0.5\n"a,""b""",1,\n\'=1+1,-1,2\né\x1b[2J,0,1e-9\n'


def test_result_tables(tmp_path, capfd, monkeypatch):
    write_result(RESULT, tmp_path / "a.CSV.gz")
    assert gzip.decompress((tmp_path / "a.CSV.gz").read_bytes()).decode() == CSV
    write_result(RESULT, tmp_path / "a.parquet")
    assert parquet.read_table(tmp_path / "a.parquet")["score"].to_pylist() == RESULT["score"]
    write_result(RESULT, None)
    assert capfd.readouterr().out == CSV
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    write_result(RESULT, None)
    assert capfd.readouterr().out == CSV.replace("\x1b", "\\x1b")


def test_workbook_cells_stay_text(tmp_path):
    calamine = pytest.importorskip("python_calamine")
    write_result(RESULT, tmp_path / "a.xlsx")
    book = calamine.load_workbook(tmp_path / "a.xlsx")
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[:2] for row in rows[1:4]] == [["007", 0], ['a,"b"', 1], ["=1+1", -1]]


def test_no_heavy_imports_in_an_ascii_locale(orders, tmp_path):
    script = """if True:
        import sys
        from hycut.cli.app import run
        csv, folder, *columns = sys.argv[1:]
        assert run(["convert", csv, folder + "/a.parquet", *columns]) == 0
        assert run(["convert", folder + "/a.parquet", folder + "/a.arrow"]) == 0
        assert run(["convert", folder + "/a.arrow", folder + "/a.txt"]) == 0
        assert run(["convert", csv, folder + "/b.txt", "--format", "table", "--header"]) == 0
        assert run(["convert", folder + "/a.txt", "--format", "list"]) == 0
        assert not {"pandas", "scipy.sparse"} & set(sys.modules)
    """
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", script, orders, tmp_path, *COLUMNS]
    done = subprocess.run(command, capture_output=True, env=os.environ | ascii_locale)
    assert done.returncode == 0, done.stderr.decode()
    assert done.stdout.decode() == "vertex,edge\ntea,1\ncafé,1\ncafé,2\n=1+1,2\n"
