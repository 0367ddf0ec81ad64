"""Every reader settles a file's layout alike, so a clean file and its messy forms agree."""

import bz2
import gzip

import numpy as np
import pytest
from shapes import edges_of

import hycut
from hycut.base.ids import Ids
from hycut.sources.builders.motifs.arcs import read_arcs
from hycut.sources.builders.points.reading import read_points
from hycut.sources.files.options import AmbiguousError, Options
from hycut.sources.tables.labels import read_labels
from hycut.sources.tables.side_files import read_seeds

RNG = np.random.default_rng(0)
PEOPLE = ["ana", "ben", "cy", "dov", "éa", "fay", "gus", "hal"]
TEAMS = [("person", "team"), *zip(PEOPLE, ["red", "blue"] * 4, strict=True)]
ARCS = [("source", "target"), *(RNG.choice(PEOPLE, 2, replace=False) for _ in range(20))]
BALLOTS = [("first", "second", "third"), *(RNG.permutation(PEOPLE[:3]) for _ in range(20))]
POINTS = [("name", "x", "y"), *((name, *RNG.integers(99, size=2)) for name in PEOPLE)]
FLAGS = [("name", *"abc"), *((name, *RNG.integers(2, size=3)) for name in PEOPLE)]
LISTS = [RNG.choice(PEOPLE, 2 + i % 3, replace=False) for i in range(20)]


def hypergraph(**options):
    return lambda path: edges_of(hycut.read(path, **options))


def ranked(path):
    built = hycut.builders.rankings(path)
    return [hycut.cut(built.hypergraph, {name}, built.cost) for name in PEOPLE[:3]]


READERS = {
    "memberships": (TEAMS, hypergraph(vertex=1, edge=2)),
    "named memberships": (TEAMS, hypergraph(vertex="person", edge="team")),
    "table": (TEAMS, hypergraph(format="table", id=1)),
    "one-hot": (FLAGS, hypergraph(format="one-hot")),
    "list": (LISTS, hypergraph(format="list")),
    "labels": (TEAMS, lambda path: read_labels(path, Ids(PEOPLE))),
    "seeds": ([("vertex",), *zip(PEOPLE[:4])], lambda path: read_seeds(path, Ids(PEOPLE), None)),
    "arcs": (ARCS, lambda path: read_arcs(path, None, None, Options())),
    "ballots": (BALLOTS, ranked),
    "points": (POINTS, read_points),
}


def saved(rows, rng=None):
    """The bytes of the rows, with each kind of mess at random if there is an `rng`."""

    def pick(*choices):
        return choices[0 if rng is None else rng.integers(len(choices))]

    separator, cell = pick(",", ";", "\t", "|"), pick("{}", '"{}"', " {} ")
    end = pick("", separator * (len(rows[0]) > 1))
    lines = [separator.join(map(cell.format, row)) + end for row in rows]
    lines.insert(3, pick("", "  ", separator * (len(rows[0]) - 1) + end))
    top = pick([], [""], ["Export of 3 May", ""], ["# Made by our shop"])
    text = pick("", "\ufeff") + pick("\n", "\r\n", "\r").join(
        top + lines + pick([""], [], [""] * 3)
    )
    return pick(bytes, gzip.compress, bz2.compress)(text.encode())


def plain(value):
    if isinstance(value, Ids):
        return value.array.tolist()
    if hasattr(value, "__dataclass_fields__"):
        value = tuple(vars(value).values())
    if isinstance(value, tuple):
        return list(map(plain, value))
    return getattr(value, "tolist", lambda: value)()


@pytest.mark.parametrize("reader", READERS)
def test_mess_changes_nothing(tmp_path, reader):
    (rows, read), path = READERS[reader], tmp_path / "in.csv"
    path.write_bytes(saved(rows))
    expected = plain(read(path))
    for seed in range(40):
        path.write_bytes(saved(rows, np.random.default_rng(seed)))
        assert plain(read(path)) == expected, seed


@pytest.mark.parametrize("reader", ["memberships", "table", "labels", "arcs"])
def test_person_and_team_are_headings_to_all(tmp_path, reader):
    path = tmp_path / "in.csv"
    path.write_bytes(saved(TEAMS))
    found = repr(plain(READERS[reader][1](path)))
    assert "'ana'" in found
    assert "'person'" not in found
    with pytest.raises(AmbiguousError, match="header"):
        hycut.read(path, format="list")


def test_an_everyday_word_is_no_heading_by_itself(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text("person\nplace\nplace\n")
    assert "'person'" in repr(plain(read_labels(path, Ids(["1", "2", "3"]))))
    path.write_text("head,1.5,2.5\nneck,3.5,4\narm,5,6\n")
    assert len(read_points(path)[0]) == 3
    path.write_text("amy,member\nbob,admin\ncy,admin\n")
    with pytest.raises(AmbiguousError, match="header"):
        hycut.read(path, vertex=1, edge=2)


def test_spaces_separate_a_list_but_not_one_column(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text("amy\nbob\ncyd\namy bob\namy cyd\nbob cyd\n")
    assert hycut.read(path, format="list").n_vertices == 3
    path.write_text("city\nNew York\nSan Jose\nNew York\n")
    hg = hycut.read(path, format="table", header=True)
    assert hg.edges.tolist() == ["city=New York", "city=San Jose"]


def test_a_table_under_the_numbers_of_its_columns(tmp_path):
    path = tmp_path / "in.csv"
    path.write_bytes(saved([("", 0, 1, 2), *((i, i % 2, 1, i % 3) for i in range(9))]))
    hg = hycut.read(path, format="table")
    assert (hg.vertices.tolist(), hg.n_edges) == (list("012345678"), 6)
