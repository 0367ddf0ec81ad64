"""Run under mpiexec, in an empty folder: reading, drawing and writing in parts, against serial."""

import gzip
import logging
import shlex
import warnings
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from mpi4py import MPI
from pyarrow import parquet

import hycut
from hycut import Hypergraph, InputError
from hycut.backends import Mpi
from hycut.cli.app import _app
from hycut.sources.tables import parquet as parquet_tables

COMM = MPI.COMM_WORLD
BACKEND = Mpi()
COLUMNS = {"vertex": "v", "edge": "e"}
WEIGHTED = COLUMNS | {"weight": "w", "pin_weight": "p"}

# Small files must be cut too.
parquet_tables._BATCH_ROWS = 70


def save(name, content):
    """`content` is text, bytes, or a function that writes to a path."""
    COMM.barrier()
    if COMM.rank == 0 and callable(content):
        content(name)
    elif COMM.rank == 0:
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    COMM.barrier()
    return name


def save_arrow(name, table, rows=None, **options):
    def write(path):
        with pa.ipc.new_file(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as out:
            out.write_table(table, rows)

    return save(name, write)


def pins(count=400):
    """Rows in no order, with repeats, and with edge weights on some rows only."""
    rng = np.random.default_rng(0)
    v, e = rng.integers(90, size=count), rng.integers(60, size=count)
    stated = np.isin(np.arange(count), np.unique(e, return_index=True)[1]) | (v % 2 == 0)
    w = [edge / 4 if given else None for edge, given in zip(e.tolist(), stated, strict=True)]
    return {"v": v.tolist(), "e": e.tolist(), "w": w, "p": ((v + e) % 5 / 2).tolist()}


def lines(pattern, table=None):
    rows = zip(*(table or pins()).values(), strict=True)
    return "".join(pattern.format(*("" if c is None else c for c in row)) for row in rows)


def assert_same(part, hg):
    edges = part.own_edges
    own = part.vertices, part.own_edge_ids.array, edges.sizes, edges.indices, part.own_weights
    expected = hg.vertices, hg.edges, hg.sizes, hg.pins, hg.weights
    for mine, whole in zip((*own, edges.values), (*expected, hg.pin_weights), strict=True):
        if whole is None:
            assert mine is None
        else:
            assert COMM.allreduce(mine.tolist()) == whole.tolist()
    assert (part.n_vertices, part.n_edges, part.n_pins) == (hg.n_vertices, hg.n_edges, hg.n_pins)
    assert len(part.vertices) <= -(-hg.n_vertices // COMM.size)


class Notices(logging.Handler):
    def __init__(self):
        super().__init__(logging.INFO)
        self.said = []

    def emit(self, record):
        self.said += [record.getMessage()] * ("Compiling" not in record.getMessage())


def outcome(name, **options):
    log, notices = logging.getLogger("hycut"), Notices()
    log.setLevel(logging.INFO)
    log.addHandler(notices)
    try:
        return hycut.read(name, **options), COMM.bcast(notices.said)
    except (InputError, OSError) as error:
        return f"{type(error)}: {error}", []
    finally:
        log.removeHandler(notices)


def reads_alike(name, **options):
    (part, said), (hg, expected) = (outcome(name, backend=b, **options) for b in (BACKEND, None))
    assert not isinstance(part, str), part
    assert_same(part, hg)
    assert said == expected
    return part


def fails_alike(name, words, **options):
    ours, serial = (outcome(name, backend=backend, **options)[0] for backend in (BACKEND, None))
    assert ours == serial, (ours, serial)
    assert words in ours, ours


def check_text_tables():
    part = reads_alike(save("a.csv", "v,e,w,p\n" + lines("{},{},{},{}\n")), **WEIGHTED)
    assert len(part.own_edges.indices) < 1.3 * part.n_pins / COMM.size
    untidy = "\ufeffsep=;\r\nOrders\r\n\r\nV;E;W;P\r\n" + lines(' "é;{}" ;e{} ;{};{}\r\n;;;\r\n')
    reads_alike(save("a.csv", untidy.replace(".", ",") + "x;;1;1"), **WEIGHTED)
    reads_alike(save("a.tsv", lines("{}\t{}\r") + "07\t1\r007\t1"), vertex=1, edge=2, header=False)
    reads_alike(save("a.csv", "vertex,edge\n" + lines("{},{}\n") + "last,1\n"))
    reads_alike(save("a.csv", "v\n" + lines("a{};b{}\n")), vertex="v", split=";", separator=",")
    reads_alike(save("a.csv", "v,e\n" + lines("{0},{1}|x{0}\n")), edge_split="|", **COLUMNS)
    reads_alike(save("a.csv", "v,e\na,1\nb,1\n"), **COLUMNS)
    # Only the last line shows that the points group thousands.
    grouped = "v;e;p\n" + lines("{};{};1.500\n") + "x;1;2,5\n"
    reads_alike(save("a.csv", grouped), pin_weight="p", **COLUMNS)


def check_lists():
    numbers = lines("{} {} 7\n\n")
    for text in (
        "Members\n" + numbers + "# the end\n",
        "first\nfirst\n" + numbers + "amy bob\n",
        lines("{}\n") + "1;2\n",
        "# top\n" + lines("a{},b{}\n") + "#end\n",
        "Our list\n\n" + lines("a{},b{}\n") + "#end\nx,#tag\n",
        lines("a{},b{}\r\n") + '"a1","x,""y"""',
    ):
        reads_alike(save("a.txt", text), format="list")


def check_binary_tables():
    table = pa.table(pins())
    names = pa.array([f" n{v}" if v else None for v in pins()["v"]])
    for source in (table, table.set_column(0, "v", names.dictionary_encode()), table[:2]):
        for rows in (1000, 90):
            save("a.parquet", lambda path, s=source, r=rows: parquet.write_table(s, path, r))
            reads_alike("a.parquet", **WEIGHTED)
        reads_alike(save_arrow("a.arrow", source, 150, compression="lz4"), **WEIGHTED)
    cells = pa.table({"v": lines("a{};b{}\n").split()})
    reads_alike(save("a.parquet", lambda p: parquet.write_table(cells, p)), vertex="v", split=";")
    nested = pa.table({"v": [[v, e] for v, e in zip(pins()["v"], pins()["e"], strict=True)]})
    reads_alike(save_arrow("a.arrow", nested), vertex="v")


def check_binary_form():
    weighted = hycut.read(pa.table(pins()), **WEIGHTED)
    named = Hypergraph({"x": ["b", "a"], "y": [], "z": ["a", "c"]}, vertices="cbad")
    for hg in (weighted, named, Hypergraph([[0, 1]]), Hypergraph([], vertices="ab")):
        part = reads_alike(save("a.arrow", lambda path, hg=hg: hycut.write(hg, path)))
        hycut.write(part, "b.arrow")
        assert_same(part, hycut.read("b.arrow"))
    twice = Hypergraph.from_arrays([0, 2], [0, 1], ["a", "b", "c", "a"])
    fails_alike(save("a.arrow", lambda path: hycut.write(twice, path)), "listed twice")


def check_errors():
    good = "v,e,w,p\n" + lines("{},{},{},{}\n")
    edge = pins()["e"][0]
    for last, words in {
        "1,2,3,4,5": "line 402: expected 4 cells",
        "1,2,0.5,much": "line 402, edge '2': 'much' is not a number",
        f"new,{edge},99,1": "line 402: edge",
        "1,new,,1": "line 402: edge 'new' has no weight",
        "1,new,-1,1": "not negative",
        "1,new,1,-1": "line 402 has a negative amount",
        "\0": "line 402: this is not UTF-8",
    }.items():
        fails_alike(save("a.csv", good + last), words, **WEIGHTED)
    fails_alike("a.csv", "line 402: this is not UTF-8")
    fails_alike(save("a.csv", good), "Say how to read it", weight="w")
    fails_alike("a.csv", "no column 'x'", vertex="x", edge="e")
    fails_alike("absent.csv", "No such file")
    fails_alike(save("a.csv", ""), "is empty", **COLUMNS)
    fails_alike(save("a.csv", "v,e\n"), "Is it empty?", **COLUMNS)
    listed = "v,e\n" + "".join(f"a;b{edge},{edge}\n" for edge in range(99))
    assert "has vertices like" in outcome(save("a.csv", listed), backend="mpi", **COLUMNS)[0]
    table = pa.table(pins() | {"p": [1] * 399 + [-1]})
    fails_alike(save("a.parquet", lambda p: parquet.write_table(table, p)), "row 400", **WEIGHTED)


def check_refusals_name_their_cure():
    good = "v,e\n" + lines("{},{}\n")
    mixed = Hypergraph([[1, "a"]])
    jobs = [
        (save("z.csv.gz", gzip.compress(good.encode())), COLUMNS),
        (save("u.csv", good.encode("utf-16")), COLUMNS | {"encoding": "utf-16"}),
        (save("h.json", lambda path: hycut.write(Hypergraph([[1, 2]]), path)), {}),
        (save("m.arrow", lambda path: hycut.write(mixed, path)), {}),
    ]
    if COMM.size > 1:
        jobs += [(save("q.csv", good + '"' + "1,2\n" * 900 + '",3\n'), COLUMNS)]
        jobs += [
            (
                save("q.txt", good + '"' + "1,2\n" * 900 + '",3\n'),
                {"format": "list", "header": True},
            )
        ]
    for name, options in jobs:
        with pytest.raises(InputError, match="cannot be read in parts") as caught:
            hycut.read(name, backend=BACKEND, **options)
        command = shlex.split(str(caught.value).splitlines()[-1])[1:]
        reads_alike(save(command[2], lambda _, command=command: _app(command)[0](command)))
    with pytest.raises(InputError, match="hycut convert - "):
        hycut.read("-", backend=BACKEND)


def check_planted():
    for vertices in (20, 9000):
        settings = {"clusters": 3, "vertices": vertices, "spread": 0.3, "skew": 0.5, "rng": 4}
        (part, own), (hg, labels) = (hycut.planted(backend=b, **settings) for b in (BACKEND, None))
        assert_same(part, hg)
        assert COMM.allreduce(own.tolist()) == labels.tolist()


def check_writing():
    source = save("a.csv", "v,e,w,p\n" + lines('"a,{}",{},{},{}\n'))
    parts = [(hycut.read(source, backend=b, **WEIGHTED)) for b in (BACKEND, None)]
    sparse = {"vertices": 30, "inside_edges": 3, "across_edges": 0}
    for part, hg in (parts, [hycut.planted(backend=b, **sparse)[0] for b in (BACKEND, None)]):
        for suffix in (".csv", ".tsv.gz", ".txt", ".arrow", ".parquet"):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                hycut.write(part, "ours" + suffix)
                count = len(caught)
                hycut.write(hg, serial := f"serial{COMM.rank}{suffix}")
            said = [set(str(w.message).split(";")[0].replace(",", "").split()) for w in caught]
            assert said[:count] == said[count:]
            load = parquet.read_table if suffix == ".parquet" else Path.read_bytes
            assert load(Path("ours" + suffix)) == load(Path(serial)), suffix
    hycut.write({"rank": np.full(COMM.rank, COMM.rank)}, "t.csv", backend=BACKEND)
    assert Path("t.csv").read_text().split()[1:] == [
        str(r) for r in range(COMM.size) for _ in range(r)
    ]


def check_failed_writing():
    part = hycut.planted(vertices=20, backend=BACKEND)[0]
    with pytest.raises(InputError, match="there is no folder"):
        hycut.write(part, "absent/a.csv")
    with pytest.raises(InputError, match="cannot be written in parts"):
        hycut.write(part, "a.hgr")
    for name in ("kept.csv", "kept.parquet"):
        cells = ["\udc80" if COMM.rank == COMM.size - 1 else "fine"]
        with pytest.raises(InputError, match="not valid Unicode"):
            hycut.write({"id": cells}, save(name, "as before"), backend=BACKEND)
        assert Path(name).read_text() == "as before"
    assert not list(Path().glob(".*"))


if __name__ == "__main__":
    checks = [check for name, check in list(globals().items()) if name.startswith("check_")]
    for check in checks:
        check()
    if COMM.rank == 0:
        print(f"{len(checks)} checks passed")
