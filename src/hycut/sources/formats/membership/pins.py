"""From columns of ids and weights to checked pins, and from those to a hypergraph."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hycut.base.arrays import Array
from hycut.base.attributes import Attributes
from hycut.base.errors import InputError, quoted
from hycut.base.hypergraph import Hypergraph
from hycut.base.ids import Ids
from hycut.base.progress import notice
from hycut.base.wording import counted
from hycut.sources.files.options import AmbiguousError
from hycut.sources.tables.cells import Coded, Where
from hycut.sources.tables.table import Table

_FOR_RETURNS = " --skip-negative leaves out such rows, and quantities go with --pin-weight."


@dataclass(frozen=True)
class Pins:
    """The complete pins of the table `name`, in its order, with the numbers on their rows.

    `where` names the row and the edge of a pin, and `rows` has the row of each, unless every row
    is one. `edge_ids` replaces the distinct values of `edges`, if it is given. `skipped` counts
    rows by what they had, and `negative` has the first with a negative pin weight and their number.
    """

    name: str
    vertices: Coded
    edges: Coded
    weight: Array | None
    pin_weight: Array | None
    where: Where
    rows: Array | None
    edge_ids: Ids | None = None
    attributes: Attributes | None = None
    skipped: Counter[str] = field(default_factory=Counter)
    negative: tuple[str, int] = "", 0


def from_cells(
    table: Table,
    vertices: Coded,
    edges: Coded,
    rows: Array | None = None,
    weight: Array | None = None,
    pin_weight: Array | None = None,
) -> Hypergraph:
    """The hypergraph with a pin for each cell of `vertices`.

    The other columns have a cell for each row of the table. `rows` gives the row of each pin,
    unless there is one pin to a row.
    """
    return assemble(complete_pins(table, vertices, edges, rows, weight, pin_weight))


def complete_pins(
    table: Table,
    vertices: Coded,
    edges: Coded,
    rows: Array | None,
    weight: Array | None = None,
    pin_weight: Array | None = None,
    lists_edges: bool = False,
    skip: bool | None = None,
) -> Pins:
    """Without the pins that lack an id. `skip` says whether negative weights go too, if it may."""
    n_skipped = 0
    if rows is not None or min(vertices.codes.min(initial=0), edges.codes.min(initial=0)) < 0:
        by_pin, by_row = (edges, vertices) if lists_edges else (vertices, edges)
        rows = np.arange(len(by_row.codes)) if rows is None else rows
        complete = (by_pin.codes >= 0) & (by_row.codes >= 0)[rows]
        skipped = by_row.codes >= 0
        skipped[rows[by_pin.codes >= 0]] = True
        rows = rows[complete]
        skipped[rows] = False
        n_skipped, by_pin, by_row = int(skipped.sum()), by_pin.take(complete), by_row.take(rows)
        vertices, edges = (by_row, by_pin) if lists_edges else (by_pin, by_row)
        weight, pin_weight = (None if w is None else w[rows] for w in (weight, pin_weight))
    counts, negatives = Counter({"an empty id": n_skipped}), ("", 0)

    def where(pin: int) -> str:
        edge = quoted(edges.distinct[edges.codes[pin]].as_py())
        return f"{table.where(pin if rows is None else int(rows[pin]))}: edge {edge}"

    signs = [values < 0 for values in (weight if skip else None, pin_weight) if values is not None]
    if signs and skip is not None:
        negative = np.logical_or.reduce(signs)
        rows = np.arange(len(negative)) if rows is None else rows
        if negative.any():
            count = counts["a negative weight"] = len(np.unique(rows[negative]))
            negatives = negatives if skip else (table.where(int(rows[negative][0])), count)
            kept = np.flatnonzero(~negative)
            vertices, edges, rows = vertices.take(kept), edges.take(kept), rows[kept]
            weight, pin_weight = (None if w is None else w[kept] for w in (weight, pin_weight))

    for values in (weight, pin_weight):
        if values is not None and (wrong := (values < 0) | np.isinf(values)).any():
            pin = int(wrong.argmax())
            raise InputError(
                f"{where(pin)} has weight {values[pin]:g}; weights must be finite and not negative."
                + _FOR_RETURNS * bool(skip is False and values[pin] < 0)
            )
    if pin_weight is not None and (blank := np.isnan(pin_weight)).any():
        raise InputError(f"{where(int(blank.argmax()))} has a pin with no weight.")
    return Pins(
        table.name,
        vertices,
        edges,
        weight,
        pin_weight,
        where,
        rows,
        skipped=counts,
        negative=negatives,
    )


def announce(name: str, skipped: Counter[str], negative: tuple[str, int]) -> None:
    """Say which rows `Pins` has left out, or ask about those that it should not have."""
    if negative[1]:
        raise AmbiguousError(
            f"{negative[0]} has a negative amount, as a return or a refund would. The table has "
            f"{counted(negative[1], 'row')} like that, and a weight cannot be negative.",
            {"To leave those rows out": {"skip_negative": True}},
        )
    for reason, count in (+skipped).items():
        notice(f"{name}: skipped {counted(count, 'row')} with {reason}.")


def assemble(pins: Pins, add_repeats: bool = False) -> Hypergraph:
    announce(pins.name, pins.skipped, pins.negative)
    vertices, edges = pins.vertices.ascending_if_whole(), pins.edges
    extras: dict[str, Any] = {"pin_weights": pins.pin_weight, "attributes": pins.attributes}
    extras["add_repeats"] = add_repeats
    if pins.weight is not None:
        extras["weights"], fault = edge_weights(pins.weight, edges.codes, len(edges.distinct))
        if fault:
            raise InputError(f"{pins.where(fault[0])} {fault[1]}")
    ids = vertices.distinct, pins.edge_ids or edges.distinct
    try:
        if (edges.codes[1:] < edges.codes[:-1]).any():
            return Hypergraph.from_pairs(vertices.codes, edges.codes, *ids, **extras)
        changes = np.ones(len(edges.codes) + 1, bool)
        np.not_equal(edges.codes[1:], edges.codes[:-1], out=changes[1:-1])
        offsets = np.flatnonzero(changes)
        return Hypergraph.from_arrays(offsets, vertices.codes, *ids, copy=False, **extras)
    except InputError as error:
        raise type(error)(f"{pins.name}: {error}") from None


def edge_weights(given: Array, edges: Array, count: int) -> tuple[Array, tuple[int, str] | None]:
    """One weight for each of `count` edges, which any or all of its rows may give.

    With them comes the first row that is at fault, if one is, and what is wrong with it.
    """
    stated = np.flatnonzero(~np.isnan(given))[::-1]
    weights = np.full(count, np.nan)
    weights[edges[stated]] = given[stated]
    expected = weights[edges]
    if (blank := np.isnan(expected)).any():
        return weights, (int(blank.argmax()), "has no weight.")
    if (differs := (given != expected) & ~np.isnan(given)).any():
        pin = int(differs.argmax())
        return weights, (
            pin,
            f"has conflicting weights, {expected[pin]:.15g} and {given[pin]:.15g}. "
            "For a weight on each row, use --pin-weight (in Python, pin_weight=) instead.",
        )
    return weights, None
