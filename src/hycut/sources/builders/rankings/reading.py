"""Reading ballots: from a table, a PrefLib file or Python lists."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from hycut.base.errors import InputError, choose, quoted
from hycut.base.ids import Ids
from hycut.base.wording import listing
from hycut.sources.builders.inputs import is_table, numbered
from hycut.sources.builders.rankings.ballots import Ballots, gathered
from hycut.sources.files.options import Column, Options


def read_ballots(data: Any, cells: str | None, count: Column | None, options: Options) -> Ballots:
    """The ballots in any of the forms that `rankings` takes."""
    if cells is not None:
        choose("cells", cells, dict.fromkeys(("candidates", "ranks")))
    if is_array := isinstance(data, np.ndarray) and data.ndim == 2:
        data = {str(place): column for place, column in enumerate(data.T, 1)}
        cells = cells or "candidates"
    if not is_table(data):
        if cells == "ranks" or count is not None or options != Options():
            raise InputError("Columns and the options for reading are for a file or a table.")
        return _from_lists(data)

    from hycut.sources.builders.rankings.preflib import is_preflib, read_preflib
    from hycut.sources.builders.rankings.table import read_table
    from hycut.sources.files.streams import File, opened
    from hycut.sources.offers import offering

    data = opened(data, options.encoding)
    if isinstance(data, File) and is_preflib(data):
        if cells or count is not None or options != Options(encoding=options.encoding):
            raise InputError(f"{data.name} is a PrefLib file, which takes no options for tables.")
        return read_preflib(data)

    def attempt(answers: Mapping[str, Any]) -> str:
        own = {name: value for name, value in answers.items() if name != "cells"}
        found = read_table(data, answers.get("cells", cells), count, replace(options, **own))
        return f"This gives the candidates {listing(found.candidates.array, 4)}."

    with offering(attempt):
        ballots = read_table(data, cells, count, options)
    if is_array and cells == "ranks":
        return ballots._replace(candidates=Ids(ballots.candidates.array.astype(np.int64) - 1))
    return ballots


def _from_lists(data: Any) -> Ballots:
    try:
        ballots = list(data)
        if {str, bytes, set, frozenset} & set(map(type, ballots)):
            raise TypeError
        lengths, items = list(map(len, ballots)), list(chain.from_iterable(ballots))
    except TypeError:
        raise InputError(
            f"Ballots are a file, a data frame, or lists of candidates, not {quoted(data)}."
        ) from None
    owners, ranks = np.repeat(np.arange(len(ballots)), lengths), np.arange(len(items))
    if {set, frozenset} & set(map(type, items)):
        places = [sorted(x, key=repr) if isinstance(x, set | frozenset) else [x] for x in items]
        ranks = np.repeat(ranks, list(map(len, places)))
        owners, items = owners[ranks], list(chain.from_iterable(places))
    candidates, codes = numbered(items)
    marks = owners, codes, ranks
    return gathered(candidates, marks, np.ones(len(ballots)), lambda row: f"Ballot {row + 1:,}")
