"""Tables that come in several files, and the share of a table that one process reads."""

import glob
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple


def is_paths(source: Any) -> bool:
    """Whether `source` is a path, or a list of them."""
    some = source if isinstance(source, list | tuple) else [source]
    return bool(some) and all(isinstance(one, str | os.PathLike) for one in some)


def paths_in(source: Any) -> list[Path]:
    """The files of a folder, a pattern or a list, in order; or else just the path.

    Spark and its kin start the names of their own files and folders with "_" or ".".
    """
    if isinstance(source, list | tuple):
        return [path for one in source for path in paths_in(one)]
    if (path := Path(source)).is_dir():
        inside = (one for one in sorted(path.rglob("*")) if one.is_file())
        return [one for one in inside if all(p[0] not in "_." for p in one.relative_to(path).parts)]
    matches = [] if path.exists() else sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207
    return paths_in(matches) or [path]


class Share(NamedTuple):
    """Number `place` of `total` equal shares of a table's rows."""

    place: int = 0
    total: int = 1

    def pieces(self, count: int) -> Iterator[tuple[int, Callable[[int], range]]]:
        """Of `count` pieces, those in this share, and for each which of so many rows are."""
        start, stop = self.place * count, (self.place + 1) * count
        for piece in range(start // self.total, -(-stop // self.total)):
            low, high = (
                max(start - piece * self.total, 0),
                min(stop - piece * self.total, self.total),
            )

            def rows(size: int, low: int = low, high: int = high) -> range:
                return range(size * low // self.total, size * high // self.total)

            yield piece, rows
