"""The ways to read a table that its first rows do not contradict."""

import re
from itertools import islice, permutations
from typing import Any

from hycut.base.arrow import texts
from hycut.base.errors import quoted
from hycut.sources.files.options import Options
from hycut.sources.layout import shapes
from hycut.sources.layout.header import Evidence
from hycut.sources.layout.sample import SAMPLE_ROWS, Row, column
from hycut.sources.layout.settle import Expected
from hycut.sources.tables.lists import hidden_list, holds_lists
from hycut.sources.tables.opening import open_table
from hycut.sources.tables.table import Table, first_cells

Ways = dict[str, dict[str, Any]]

# These only decide which columns are offered.
_LIKE_EDGES = re.compile(
    r"(?i)(order|basket|invoice|transaction|group|edge|paper|doc)(?!.*(date|time))"
)
_LIKE_VERTICES = re.compile(r"(?i)product|item|sku|stock|member|user|author|vertex|node")
_AMOUNT = re.compile(r"-?\d*\.\d*[1-9]\d*|\d{4}-\d\d-\d\d[ T].*")


def readings(source: Any, options: Options) -> Ways:
    """Each way's options, the likeliest first."""
    given = [options.vertex, options.edge]
    table = open_table(source, options, Expected(given, Evidence.UNUSUAL, ragged=True))
    everything, ways = range(len(table.names)), Ways()
    if table.layout is not None:
        rows = list(table.layout.rows)
    else:
        loaded = table.load(everything)
        rows = list(map(list, zip(*map(first_cells, loaded), strict=True)))
        for i in (i for i, own in enumerate(loaded) if holds_lists(own)):
            name = table.label(i)
            ways[f"If each row is an edge, with its vertices in {quoted(name)}"] = {"vertex": name}
    cells = [[cell for i, cell in enumerate(row) if i not in table.indexes] for row in rows]
    shape = shapes.shape_of(cells)
    if ways or not rows:
        return ways
    if given != [None, None]:
        likely, others = _memberships(table, rows, options)
        return likely | others
    ways, others = _memberships(table, rows, options) if shape == "columns" else ({}, {})

    firsts = column(rows, 0)
    is_keyed = len(set(firsts)) == len(rows) > 2 and not table.indexes
    is_counted, has_words = shapes.counts_up(firsts), shapes.are_words([row[1:] for row in rows])
    is_alike = len({shapes.are_words([column(rows, i)]) for i in everything[is_keyed:]}) == 1
    if shape == "one-hot":
        ways["If each row is an edge, with a flag for each vertex"] = {"format": "one-hot"}
        ways["If each row is a vertex, with a flag for each edge"] = {
            "format": "one-hot",
            "vertex": "rows",
        }
    elif shape == "lists" or (is_alike and shapes.shares_values(rows)) or table.names == ["", ""]:
        if not (is_counted or table.indexes or shapes.are_words([firsts])) and has_words:
            way = "If each row starts with a number, and then lists the vertices of one edge"
            ways[way] = {"format": "list", "ignore": [1]}
        ways["If each row lists the vertices of one edge"] = {"format": "list"}
        if is_keyed and not (is_counted and has_words):
            ways["If each row names an edge, and then lists its vertices"] = {
                "format": "list",
                "id": 1,
            }
    if shape != "lists":
        key = (
            {"id": table.label(0)}
            if is_keyed and (is_counted or shapes.are_words([firsts]))
            else {}
        )
        ways["If each row is a vertex, described by its cells"] = {"format": "table", **key}
    return ways | dict(islice(others.items(), 2))


def _memberships(table: Table, rows: list[Row], options: Options) -> tuple[Ways, Ways]:
    """The likely pairs of columns, and those in which most rows only repeat another.

    Amounts and constants are no ids, and an edge that never recurs joins nothing.
    """
    vertex, edge = (
        None if own is None else table.find(own) for own in (options.vertex, options.edge)
    )
    unnamed = [i for i in table.indexes if table.names[i] in shapes.INDEX_NAMES]
    cells = {i: column(rows, i) for i in range(len(table.names)) if i not in unnamed}
    counts = {i: len(set(own)) for i, own in cells.items()}
    is_whole = len(rows) < SAMPLE_ROWS - 1
    ids = [i for i, own in cells.items() if own and not any(map(_AMOUNT.fullmatch, own))]
    ids = [i for i in ids if counts[i] > 1 or not is_whole or len(rows) < 3 or len(ids) < 3]
    for place, usual in enumerate((_LIKE_EDGES, _LIKE_VERTICES)):
        ids[place:] = sorted(ids[place:], key=lambda i: not usual.search(table.names[i]))
    ways, others = Ways(), Ways()
    for i in ids if vertex is None else [vertex]:
        if found := hidden_list(texts(list(dict.fromkeys(cells.get(i, ())))), True, i == vertex):
            way = f"If each row is an edge, with vertices like {quoted(found[1])}"
            ways[way] = {"vertex": table.label(i), "split": found[0]}
    for e, v in permutations(
        dict.fromkeys(ids[:3] + [i for i in (vertex, edge) if i is not None]), 2
    ):
        recurs = not is_whole or len(rows) < 3 or counts.get(e, 0) < len(cells.get(e, ()))
        if recurs and vertex in (None, v) and edge in (None, e):
            one, other = table.label(v), table.label(e)
            way = f"If each row puts a vertex {quoted(one)} in an edge {quoted(other)}"
            n_pins = len({(*row[e : e + 1], *row[v : v + 1]) for row in rows})
            (ways if 2 * n_pins > len(rows) else others)[way] = {"vertex": one, "edge": other}
    return ways, others
