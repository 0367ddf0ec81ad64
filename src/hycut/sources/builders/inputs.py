"""What the builders' readers share: telling tables from Python objects, and numbering ids."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from hycut.base.arrays import Array
from hycut.base.ids import Ids, number


def is_table(data: Any) -> bool:
    """Whether `data` is a path, a data frame or a dict of columns."""
    kinds = "collect_schema", "columns", "get_fragments"
    return isinstance(data, str | os.PathLike | dict) or any(hasattr(data, kind) for kind in kinds)


def numbered(ids: Array | Sequence[Any]) -> tuple[Ids, Array]:
    """The distinct ids, and the position of each among them. Integers never leave their array."""
    if not isinstance(ids, np.ndarray) or ids.dtype.kind not in "iu":
        distinct, codes = number(ids.tolist() if isinstance(ids, np.ndarray) else ids)
    elif ids.size and ids.min() >= 0 and ids.max() < 2 * ids.size:
        seen = np.bincount(ids.astype(np.intp, copy=False)) > 0
        distinct, codes = np.flatnonzero(seen), (np.cumsum(seen) - 1).astype(np.uint32)[ids]
    else:
        distinct, codes = np.unique(ids, return_inverse=True)
    return Ids(distinct), codes
