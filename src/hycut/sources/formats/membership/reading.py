"""Finding the role of each column of a membership table, and reading them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from hycut.base.arrow import TEXT, Arrow, counting, text, to_numpy
from hycut.base.attributes import Attributes, Observations, Origin
from hycut.base.errors import InputError, quoted
from hycut.base.hypergraph import Hypergraph
from hycut.base.ids import Ids
from hycut.base.wording import plural
from hycut.sources.files.options import AmbiguousError, Column, Options, UnknownShapeError
from hycut.sources.formats.membership.pins import Pins, assemble, complete_pins
from hycut.sources.layout.header import Evidence
from hycut.sources.layout.settle import Expected
from hycut.sources.tables.asides import aside_positions, commonest_names, variables
from hycut.sources.tables.cells import Coded, encode, encode_all
from hycut.sources.tables.frames import FRAME, distinct_row_ids
from hycut.sources.tables.lists import exploded, hidden_list, holds_lists
from hycut.sources.tables.numbers import to_floats
from hycut.sources.tables.opening import open_table
from hycut.sources.tables.table import Table

_OWN_NAMES = {
    "vertex": ("vertex", "vertices", "node", "nodes"),
    "edge": ("edge", "hyperedge", "edges"),
    "weight": ("weight",),
    "pin_weight": ("pin_weight",),
}


class Loaded(NamedTuple):
    """The columns of a `table` that the options name: by role, and those set aside by position."""

    table: Table
    positions: dict[str, int]
    columns: dict[str, Arrow]
    asides: dict[int, Arrow]


def read(source: Any, options: Options) -> Hypergraph:
    """Read the columns that `options` names or, if it names none, those that hycut writes."""
    pins = read_pins(load(open_table(source, options, expected(options)), options), options, source)
    counts = map(len, (pins.vertices.distinct, pins.edges.distinct, pins.edges.codes))
    check_not_lists(pins, options, *counts)
    return assemble(pins, add_repeats=True)


def _roles(options: Options) -> dict[str, Column]:
    return {role: column for role in _OWN_NAMES if (column := getattr(options, role)) is not None}


def expected(options: Options) -> Expected:
    roles = _roles(options)
    columns = [*roles.values(), options.name, options.edge_name]
    is_whole = "vertex" in roles and ("edge" in roles or bool(options.split))
    return Expected(
        columns, None if is_whole else Evidence.NONE, 1 if len(roles) == 1 and options.split else 2
    )


def load(table: Table, options: Options) -> Loaded:
    roles = _roles(options)
    if options.vertex is None and options.edge is None:
        roles = _own_columns(table) | roles
    positions = {role: table.find(column) for role, column in roles.items()}
    if "vertex" not in positions:
        raise _unknown_shape(table)
    if positions["vertex"] == positions.get("edge"):
        raise InputError("The vertices and the edges must come from different columns.")
    if options.skip_negative and not positions.keys() & {"weight", "pin_weight"}:
        raise InputError(
            "To skip negative rows, name their column as the weight or the pin weight."
        )
    aside = aside_positions(table, options)
    loaded = table.load([*positions.values(), *aside])
    asides = dict(zip(aside, loaded[len(positions) :], strict=True))
    return Loaded(table, positions, dict(zip(positions, loaded, strict=False)), asides)


def read_pins(
    loaded: Loaded,
    options: Options,
    frame: Any = None,
    rows_before: int = 0,
    decimals: Mapping[str, str | None] = {},
) -> Pins:
    """The steps that look at one row at a time. A piece of a table has `rows_before` it.

    Its columns of numbers may have `decimals` that only the other pieces show.
    """
    table, positions, columns, asides = loaded
    splits = {"vertex": options.split, "edge": options.edge_split}
    listed = [
        role for role in splits if role in columns and (splits[role] or holds_lists(columns[role]))
    ]
    if len(listed) > 1:
        raise InputError(f"{table.name}: a row may list several vertices or edges, but not both.")
    if listed and (options.edge_name if listed == ["edge"] else options.name) is not None:
        raise InputError(
            f"{table.name}: a row that lists several {plural(*listed)} cannot name them."
        )
    if "edge" not in columns:
        if not listed or options.edge_split:
            raise _unknown_shape(table)
        n_rows = len(columns["vertex"])
        columns["edge"] = counting(n_rows, rows_before)
    rows, lists_edges = None, listed == ["edge"]
    for role in listed:
        columns[role], rows = exploded(columns[role], splits[role], table)
    vertices, edges = encode_all([columns.pop("vertex"), columns.pop("edge")])
    headers = [] if listed else _repeated_headers(table, positions, vertices, edges)
    if len(headers):
        vertices, edges = vertices.blanked(headers), edges.blanked(headers)

    def where(row: int) -> str:
        code = -1 if lists_edges else edges.codes[row]
        return table.where(row) + (
            f", edge {quoted(edges.distinct[code].as_py())}" if code >= 0 else ""
        )

    numbers = {
        role: to_floats(
            encode(column).blanked(headers).dictionary() if len(headers) else column,
            where,
            options.decimal or decimals.get(role),
        )
        for role, column in columns.items()
    }
    pins = complete_pins(
        table, vertices, edges, rows, **numbers, lists_edges=lists_edges, skip=options.skip_negative
    )
    if "edge" not in positions and table.name == FRAME:
        ids = distinct_row_ids(table, frame, n_rows)
        pins = replace(pins, edge_ids=ids.take(to_numpy(pins.edges.distinct.cast("int64")) - 1))
    headings = {role: table.names[position] for role, position in positions.items()}
    origin = Origin(headings["vertex"], headings.get("edge", ""), False, "edge" not in positions)
    aside_cells = dict(zip(asides, encode_all(asides.values()), strict=True))
    pins.skipped["the header repeated"] = len(headers)
    attributes = _attributes(table, options, pins, aside_cells, origin, listed == ["vertex"])
    return replace(pins, attributes=attributes)


def _attributes(
    table: Table,
    options: Options,
    pins: Pins,
    columns: dict[int, Coded],
    origin: Origin,
    lists_vertices: bool,
) -> Attributes:
    """The names and the profile in the table's `columns`. A row that lists vertices is an edge."""
    vertices = Ids(pins.vertices.distinct), pins.vertices.codes
    edges = pins.edge_ids or Ids(pins.edges.distinct), pins.edges.codes
    if columns and pins.rows is not None:
        rows, firsts = np.unique(pins.rows, return_index=True)
        columns = {position: cells.take(rows) for position, cells in columns.items()}
        vertices, edges = ((ids, codes[firsts]) for ids, codes in (vertices, edges))
    else:
        rows = np.arange(len(pins.edges.codes) if columns else 0)

    names: dict[str, Any] = {}
    if options.edge_name is not None:
        names["edges"] = commonest_names(*edges, columns[table.find(options.edge_name)])[0]
    if options.name is not None:
        cells = columns[table.find(options.name)]
        names["vertices"], agreement = commonest_names(*vertices, cells)
        if 2 * agreement < 1 and commonest_names(*edges, cells)[1] > 2 * agreement:
            raise InputError(
                f"{table.name}: the column {quoted(options.name)} goes with the edges, not with "
                "the vertices. Give it as --edge-name (in Python, edge_name=)."
            )
    if found := variables(table, options, columns, lambda row: table.where(int(rows[row]))):
        subjects = edges if lists_vertices else vertices
        origin = origin._replace(profile=Observations(*subjects, found, lists_vertices))
    return Attributes(**names, origin=origin)


def _repeated_headers(
    table: Table, positions: dict[str, int], vertices: Coded, edges: Coded
) -> Any:
    """Files joined end to end repeat their header: the names occur together, and only so."""
    found = []
    for role, cells in (("vertex", vertices), ("edge", edges)):
        name = text(table.names[positions[role]])
        code = pc.index(cells.distinct, name).as_py() if cells.distinct.type == TEXT else -1
        found.append(np.flatnonzero(cells.codes == code) if code >= 0 else np.empty(0, int))
    return found[0] if np.array_equal(found[0], found[1]) else []


def check_not_lists(
    pins: Pins, options: Options, n_vertices: int, n_edges: int, n_rows: int
) -> None:
    """Ask about ids that look like lists, unless an option has said what they are."""
    for role, ids, option, n_others in (
        ("vertices", pins.vertices.distinct, "split", n_edges),
        ("edges", pins.edges.distinct, "edge_split", n_vertices),
    ):
        # With one vertex to each edge nothing is connected, so the cells can only be lists.
        must_be = role == "vertices" and n_others == n_rows
        may_be_our_own = options.vertex is None  # in which every cell is one name
        if getattr(options, option) is not None or (may_be_our_own and not must_be):
            continue
        if found := hidden_list(ids, n_others == n_rows, any_will_do=must_be):
            instead = {other: "" for other in ("split", "edge_split") if getattr(options, other)}
            raise AmbiguousError(
                f"{pins.name} has {role} like {quoted(found[1])}.",
                {
                    f"If such a cell lists several {role}": {option: found[0]} | instead,
                    "If it is one name": {option: ""},
                },
            )


def _own_columns(table: Table) -> dict[str, Column]:
    found = {
        role: [table.names[i] for name in names for i in table.matching(name)]
        for role, names in _OWN_NAMES.items()
    }
    if len(found["vertex"]) != 1 or len(found["edge"]) != 1:
        return {}
    return {role: names[0] for role, names in found.items() if names}


def _unknown_shape(table: Table) -> UnknownShapeError:
    return UnknownShapeError(
        f"{table.name} has the columns {table.listing()}. Say how to read it.", {}
    )
