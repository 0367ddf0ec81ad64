"""One rank's share of a file."""

import codecs
import contextlib
import mmap
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from hycut.base.backends.mpi.collectives import pooled
from hycut.base.errors import InputError, quoted
from hycut.base.output import FilePath
from hycut.sources.files.parts import Share, paths_in
from hycut.sources.files.streams import BLOCK_BYTES, File
from hycut.sources.files.text import line_at, unpadded, with_one_byte_between
from hycut.sources.layout.settle import Layout
from hycut.sources.tables.delimited import open_quote

_LINE_END = re.compile(rb"\r\n?|\n")


class UnsplittableError(InputError):
    """The input can only be read whole. The message says why, and has no full stop.

    `suffix` is that of a file to convert it to.
    """

    def __init__(self, reason: str, suffix: str = ".arrow") -> None:
        super().__init__(reason)
        self.suffix = suffix


class FilePart(File):
    """A `File` whose readers see only this rank's rows. Use it inside `together`."""

    def __init__(self, source: FilePath, encoding: str | None, comm: Any) -> None:
        path, self.comm = Path(source), comm
        if os.fspath(source) == "-":
            raise UnsplittableError("Standard input is a stream")
        if paths_in(path) != [path] or (path.exists() and not path.is_file()):
            raise UnsplittableError(f"{path} is a stream, or several files")
        super().__init__(source, encoding)
        self.share, self._span = Share(comm.rank, comm.size), range(self.size)
        if len(set(pooled(comm, (self.size, self.start)))) > 1:
            raise InputError(f"{self.name} is not the same file on every machine.")
        if reason := self._obstacle():
            raise UnsplittableError(f"{self.name} {reason}")

    def _obstacle(self) -> str | None:
        if self.packing or self.container in ("xlsx", "arff", "jsonl"):
            return f"is a {self.packing or self.container} file"
        if self.container == "arrow" and self.start.startswith(b"\xff\xff\xff\xff"):
            return "is an Arrow stream"
        with contextlib.suppress(LookupError):
            if self.encoding and codecs.lookup(self.encoding).name != "utf-8":
                return f"has the encoding {quoted(self.encoding)}"
        return None

    def take_lines(self, settle: Callable[[File], Layout]) -> Layout:
        """Keep to this rank's share of the rows, whose layout the first rank settles for all."""
        comm = self.comm
        layout = pooled(comm, settle(self) if comm.rank == 0 else None)[0]
        with self._open() as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:

            def cut(rank: int) -> int:
                # The layout's bytes do not count a byte-order mark.
                end = _LINE_END.search(data, max(self.size * rank // comm.size, layout.start + 3))
                return end.end() if end else self.size

            self._span = range(comm.rank and cut(comm.rank), cut(comm.rank + 1))
        own = self.data()
        self.lines_before = sum(pooled(comm, line_at(own, len(own)) - 1)[: comm.rank])
        layout = replace(layout, start=0) if comm.rank else layout
        own = own.removeprefix(codecs.BOM_UTF8)
        rows, separator = with_one_byte_between(own[layout.start :], layout.separator)
        # A rank cannot tell a stray quote from a cell that goes on in the next rank's lines.
        if comm.size > 1 and (line := open_quote(unpadded(rows, separator), separator, True)):
            line += self.lines_before + line_at(own, layout.start) - 1
            raise UnsplittableError(
                f"{self.name} has a quoted line break or a stray quote on line {line:,}"
            )
        return layout

    def _blocks(self) -> Iterator[bytes]:
        with self._open() as stream:
            stream.seek(self._span.start)
            while block := stream.read(min(BLOCK_BYTES, self._span.stop - stream.tell())):
                yield block
