"""Bytes in and out: paths and standard streams, compression, and decoding."""

import codecs
import contextlib
import gzip
import io
import os
import re
import struct
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import pyarrow as pa

from hycut.base.errors import HycutError, InputError, quoted
from hycut.base.output import FilePath, atomic_path
from hycut.base.wording import listing
from hycut.sources.files.limits import check_expansion
from hycut.sources.files.names import CODEC_OF_SUFFIX, container_of, suffix_of
from hycut.sources.files.parts import Share, is_paths, paths_in
from hycut.sources.files.text import line_at

_PACKING_OF_START = {rb"\x1f\x8b": "gzip", rb"BZh\d(1AY|\x17rE)": "bz2", rb"\(\xb5/\xfd": "zstd"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_CONTAINER_OF_START = {
    rb"PAR1\x15": "parquet",
    rb"ARROW1\0\0|\xff{4}": "arrow",
    rb"PK\x03\x04": "xlsx",
    rb"(?i)\W{0,3}(\s*%[^\r\n]*[\r\n])*\s*@relation\s": "arff",
    rb'\W{0,3}\s*\{\s*"[^\r\n]*\}\s*[\r\n]\s*\{': "jsonl",
}
_DAMAGE = (
    *(pa.ArrowException, OSError, ValueError, OverflowError, struct.error),
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),
)
BLOCK_BYTES = 2**18


class File:
    """An input: a path, "-" for standard input, or `data` under a name. A pipe is read only once.

    One process may read only a `share` of the rows. In text, it then has `lines_before` it. Text
    that was made from a workbook has a known `separator`.
    """

    share, lines_before = Share(), 0
    separator: str | None = None

    def __init__(self, source: FilePath, encoding: str | None = None, data: bytes | None = None):
        self.path, self.encoding, self._held = Path(source), encoding, data
        self.name = "Standard input" if os.fspath(source) == "-" else os.fspath(source)
        if data is None and not (self.path.is_file() and os.fspath(source) != "-"):
            self._held = sys.stdin.buffer.read() if str(source) == "-" else self.path.read_bytes()
        self.size = self.path.stat().st_size if self._held is None else len(self._held)
        with self._open() as stream:
            start = stream.read(8)
        self.packing = next((v for k, v in _PACKING_OF_START.items() if re.match(k, start)), None)
        self.inner_name = str(self.path)
        if start.startswith(b"PK\x03\x04") and suffix_of(source) != ".npz":
            self._find_zipped()

    def _open(self) -> IO[bytes]:
        return self.path.open("rb") if self._held is None else io.BytesIO(self._held)

    def _find_zipped(self) -> None:
        with intact(self.name, "a zip archive or a workbook"), zipfile.ZipFile(self._open()) as own:
            names = own.namelist()
        if not any(name.lower().startswith("xl/") for name in names):
            names = [name for name in names if not re.search(r"(^|/)(\.|__MACOSX|$)", name)]
            if len(names) != 1:
                raise InputError(f"{self.name} should hold one file, not {listing(names) or 0}.")
            self.packing, self.inner_name = "zip", names[0]

    def _blocks(self) -> Iterator[bytes]:
        """The bytes, unpacked, some at a time."""
        with self._open() as stream, intact(self.name, f"a {self.packing or 'readable'} file"):
            unpacked, size = stream, 0
            if self.packing == "zip":
                unpacked = zipfile.ZipFile(stream).open(self.inner_name)  # noqa: SIM115
            elif self.packing:
                unpacked = pa.CompressedInputStream(stream, self.packing)
            while block := unpacked.read(BLOCK_BYTES):
                check_expansion(self.name, self.size, size := size + len(block))
                yield block

    @cached_property
    def start(self) -> bytes:
        """The first bytes, unpacked."""
        return next(self._blocks(), b"")[: 2**14]

    @cached_property
    def container(self) -> str:
        """One of those of `container_of`, by the first bytes or else by the name."""
        found = (kind for start, kind in _CONTAINER_OF_START.items() if re.match(start, self.start))
        return next(found, None) or container_of(self.inner_name)

    def data(self) -> bytes:
        """All the bytes, unpacked."""
        return gathered(self._blocks())

    def buffer(self) -> Any:
        """All the bytes as an Arrow buffer, memory-mapped where that is possible."""
        if self._held is not None or self.packing or not self.start:
            return arrow_owned(self.data())
        with pa.memory_map(os.fsencode(self.name)) as mapped:
            return mapped.read_buffer()

    def text(self) -> bytes:
        """All of `text_blocks`."""
        return gathered(self.text_blocks())

    def text_blocks(self) -> Iterator[bytes]:
        """The text as valid UTF-8 without a byte-order mark, some at a time."""
        done = 0
        try:
            for block in self._decoded():
                if (position := block.find(b"\0")) >= 0:
                    raise self._not_text(done, block[:position])
                yield block if done else block.removeprefix(codecs.BOM_UTF8)
                done += 1
        except LookupError:
            raise InputError(f"Unknown encoding {quoted(self.encoding)}.") from None
        except UnicodeError as error:
            good = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            raise self._not_text(done, good) from None

    def _decoded(self) -> Iterator[bytes]:
        encoding = self.encoding or "UTF-8"
        "".encode(encoding)  # unlike the decoder, this refuses a codec that is not for text
        return map(str.encode, codecs.iterdecode(self._blocks(), encoding))

    def _not_text(self, n_blocks: int, more: bytes) -> InputError:
        before = gathered(chain(islice(self._decoded(), n_blocks), [more]))
        return InputError(
            f"{self.name}, line {self.lines_before + line_at(before, len(before)):,}: this "
            f"is not {self.encoding or 'UTF-8'} text. Save it as UTF-8, or name its encoding, as "
            "in --encoding cp1252 or utf-16 (in Python, encoding=). Unpack any archive but zip, "
            "gzip, bz2 and zstd, and save an old workbook as xlsx."
        )


class Parts(NamedTuple):
    """Several `files` that make one table, in a `folder` if that was given."""

    name: str
    files: list[File]
    folder: Path | None


def opened(source: Any, encoding: str | None) -> Any:
    """The `File` or the `Parts` that paths stand for. Anything else is returned as it is."""
    if not is_paths(source):
        return source
    is_list = isinstance(source, list | tuple)
    folder = Path(source) if not is_list and Path(source).is_dir() else None
    if not (files := [File(path, encoding) for path in paths_in(source)]):
        raise InputError(f"There is no file to read in {source}.")
    if len(files) == 1 and (folder is None or files[0].container != "parquet"):
        return files[0]
    name = f"{files[0].name} and the other parts" if is_list else os.fspath(source)
    return Parts(name, [file for file in files if file.size] or files, folder)


def arrow_owned(data: bytes) -> Any:
    """A copy for Arrow's readers, whose threads may let go of their input after they have returned.

    To let go of Python's memory they would need the interpreter, and abort if it were exiting.
    """
    buffer = pa.allocate_buffer(len(data))
    memoryview(buffer).cast("B")[:] = data
    return buffer


def gathered(blocks: Iterable[bytes]) -> bytes:
    """Like `bytes.join`, in half the memory."""
    whole = io.BytesIO()
    whole.writelines(blocks)
    return whole.getvalue()


class _Terminal:
    """Standard output with control characters escaped, so that users' ids cannot steer it."""

    def write(self, data: Any) -> None:
        shown = _CONTROL.sub(lambda found: ascii(found[0])[1:-1], bytes(data).decode())
        sys.stdout.buffer.write(shown.encode())


@contextlib.contextmanager
def writing(path: FilePath | None) -> Iterator[Any]:
    """A binary stream to `path`, all or nothing, compressed if so named.

    None and "-" stand for standard output.
    """
    if path is None or os.fspath(path) == "-":
        sys.stdout.flush()
        yield _Terminal() if sys.stdout.isatty() else sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with atomic_path(path) as temporary, temporary.open("wb") as stream:
        codec = CODEC_OF_SUFFIX.get(Path(path).suffix.lower())
        if codec is None:
            yield stream
            return
        # Arrow's gzip has only its slowest level. With no name or time, the bytes repeat.
        packed = gzip.GzipFile("", "wb", 3, stream, mtime=0) if codec == "gzip" else None
        with packed or pa.CompressedOutputStream(stream, codec) as target:
            yield target


@contextlib.contextmanager
def intact(name: str, kind: str, *errors: type[Exception]) -> Iterator[None]:
    """Turn a library's complaints about a binary file into one error that names the file."""
    try:
        yield
    except HycutError:
        raise
    except _DAMAGE + errors as error:
        reason = " ".join(str(error).split())[:200].rstrip(".")
        raise InputError(f"{name} is damaged, cut off or not {kind}: {reason}.") from None
