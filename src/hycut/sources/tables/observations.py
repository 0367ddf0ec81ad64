"""A table about vertices or edges that comes apart from the hypergraph, to profile clusters by."""

import os
from typing import Any

import numpy as np

from hycut.base.attributes import Observations
from hycut.base.errors import InputError
from hycut.base.id_sets import positions_in
from hycut.base.ids import Ids
from hycut.base.progress import notice
from hycut.base.wording import counted
from hycut.sources.files.options import Column, Options
from hycut.sources.files.streams import File
from hycut.sources.tables.asides import variable
from hycut.sources.tables.cells import encode, encode_all
from hycut.sources.tables.frames import FRAME, row_ids
from hycut.sources.tables.opening import open_table
from hycut.sources.tables.side_files import find_text


def read_observations(source: Any, ids: Ids, key: Column | None, options: Options) -> Observations:
    """The columns `options.profile`, or else all but the `key`, in the rows about any of `ids`.

    Without a `key`, the ids are in the column "vertex" or else in a frame's index.
    """
    source = File(source, options.encoding) if isinstance(source, str | os.PathLike) else source
    table = open_table(source, options, [key, *options.profile], lambda _: True)
    keyed_by = table.matching("vertex")[:1] if key is None else [table.find(key)]
    index = getattr(getattr(source, "index", None), "names", ())
    others = [i for i, name in enumerate(table.names) if i not in keyed_by and name not in index]
    if not (chosen := list(dict.fromkeys(map(table.find, options.profile))) or others):
        raise InputError(f"{table.name} has no column to profile the clusters by.")
    loaded = table.load([*chosen, *keyed_by])
    subjects = np.full(len(loaded[0]), -1)
    if keyed_by:
        keys = encode(loaded.pop())
        subjects = np.append(find_text(ids, Ids(keys.distinct)), -1)[keys.codes]
    elif table.name == FRAME and (own := row_ids(source, len(subjects))) is not None:
        subjects = positions_in(ids, own)
    if not len(rows := np.flatnonzero(subjects >= 0)):
        raise InputError(
            f"No row of {table.name} has an id from the hypergraph, such as {ids[0]!r}. Name the "
            "column of ids with vertex= or edge=."
        )
    if n_unknown := len(subjects) - len(rows):
        notice(f"{table.name}: skipped {counted(n_unknown, 'row')} without a known id.")
    variables = (
        variable(table.label(i), cells.take(rows), lambda row: table.where(int(rows[row])), options)
        for i, cells in zip(chosen, encode_all(loaded), strict=True)
    )
    return Observations(ids, subjects[rows], tuple(variables))
