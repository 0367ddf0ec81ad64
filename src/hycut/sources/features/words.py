"""Edges for a column of short texts: one for each word."""

from typing import Any

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from hycut.base.arrays import offsets_of
from hycut.base.arrow import TEXT, Arrow, matches, to_numpy, with_nulls
from hycut.sources.tables.cells import Coded, encode
from hycut.sources.tables.numbers import NO_NUMBER

_BETWEEN_WORDS = r"[^\pL\pM\pN_]+"


def is_text(cells: Coded, n_vertices: int) -> bool:
    """Whether the cells are phrases, and too many different ones to be categories."""
    values = cells.distinct
    if values.type != TEXT or len(values) ** 2 <= n_vertices:
        return False
    return bool(matches(values, rf"\pL.*{_BETWEEN_WORDS}.*\pL").mean() > 0.5)


def word_edges(cells: Coded) -> tuple[Any, Arrow]:
    """A matrix of rows x words, and the words in lower case. The likes of "n/a" have none."""
    cells = cells.mapped(with_nulls(cells.distinct, matches(cells.distinct, NO_NUMBER)))
    spaced = pc.replace_substring_regex(pc.utf8_lower(cells.distinct), _BETWEEN_WORDS, " ")
    lists = pc.split_pattern(spaced, " ")
    words = encode(pc.list_flatten(lists))
    # The last row is for the empty cells, and the last column for the empty words.
    offsets = offsets_of(np.append(to_numpy(pc.list_value_length(lists)), 0))
    shape = len(offsets) - 1, len(words.distinct) + 1
    pins = np.ones(len(words.codes), bool), words.codes % shape[1], offsets
    return sparse.csr_array(pins, shape=shape)[:, :-1][cells.codes], words.distinct
