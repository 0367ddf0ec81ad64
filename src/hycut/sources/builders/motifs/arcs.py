"""A table of arcs: one row for each, with its source and its target."""

from typing import Any

import numpy as np

from hycut.base.arrays import Array
from hycut.base.errors import InputError
from hycut.base.ids import Ids
from hycut.base.progress import notice
from hycut.base.wording import counted
from hycut.sources.files.options import AmbiguousError, Column, Options
from hycut.sources.layout.header import Evidence
from hycut.sources.layout.sample import name_key
from hycut.sources.layout.settle import Expected
from hycut.sources.tables.cells import encode_all, stacked
from hycut.sources.tables.opening import open_table

_USUAL_NAMES = (
    ("source", "target"),
    ("from", "to"),
    ("tail", "head"),
    ("src", "dst"),
    ("prey", "predator"),
)


def read_arcs(
    data: Any, source: Column | None, target: Column | None, options: Options
) -> tuple[Ids, Array, Array]:
    """The ids, and the positions among them of each arc's ends."""
    if (source is None) != (target is None):
        raise InputError("Name both the source and the target column, or neither.")
    table = open_table(data, options, Expected((source, target), Evidence.NONE, alike=True))
    if source is not None and target is not None:
        places = [table.find(source), table.find(target)]
        if places[0] == places[1]:
            raise InputError("The source and the target must be two different columns.")
    else:
        places = _usual_columns(list(map(name_key, table.names))) or [*range(len(table.names))]
    loaded = dict(zip(places, encode_all(table.load(places)), strict=True))
    places = [place for place in places if len(loaded[place].distinct)]
    if not places:
        raise InputError(f"{table.name} holds no arcs.")
    if len(places) < 2:
        raise InputError(f"{table.name} needs two columns, for each arc's source and target.")
    if len(places) > 2:
        first, second = map(table.label, places[:2])
        raise AmbiguousError(
            f"{table.name} has {len(places)} columns. Which are the ends of each arc?",
            {"If they are the first two": {"source": first, "target": second}},
        )

    tails, heads = (loaded[place] for place in places)
    if not (whole := (tails.codes >= 0) & (heads.codes >= 0)).all():
        if halves := np.count_nonzero((tails.codes >= 0) != (heads.codes >= 0)):
            notice(f"{table.name}: skipped {counted(int(halves), 'row')} with only one end.")
        tails, heads = tails.take(whole), heads.take(whole)
    both = stacked([tails, heads]).ascending_if_whole()
    return Ids(both.distinct), both.codes[: len(tails.codes)], both.codes[len(tails.codes) :]


def _usual_columns(keys: list[str]) -> list[int]:
    for names in _USUAL_NAMES:
        if set(names) <= set(keys):
            return list(map(keys.index, names))
    return []
