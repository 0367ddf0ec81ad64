"""What a file's name says about it."""

import re
from pathlib import Path

from hycut.base.errors import InputError
from hycut.base.output import FilePath

_CONTAINER_OF_SUFFIX = {
    ".parquet": "parquet",
    ".pq": "parquet",
    ".arrow": "arrow",
    ".arrows": "arrow",
    ".feather": "arrow",
    ".ipc": "arrow",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".arff": "arff",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}
_FORMAT_OF_SUFFIX = {
    ".hgr": "hmetis",
    ".hmetis": "hmetis",
    ".mtx": "matrix-market",
    ".mm": "matrix-market",
    ".mmio": "matrix-market",
    ".json": "hif",
    ".hif": "hif",
    ".graph": "metis",
    ".metis": "metis",
    ".gmt": "gmt",
    ".arff": "table",
    ".npz": "npz",
}
CODEC_OF_SUFFIX = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".zstd": "zstd"}
_SIMPLICES = re.compile(r"(?is)(.*)(nverts|simplices)(\.txt(?:\.gz|\.bz2|\.zstd?)?)")


def unpacked_name(path: FilePath) -> Path:
    """The name without a final ``.gz`` or the like."""
    path = Path(path)
    return path.with_suffix("") if path.suffix.lower() in CODEC_OF_SUFFIX else path


def suffix_of(path: FilePath) -> str:
    """The extension of the `unpacked_name`, in lower case."""
    return unpacked_name(path).suffix.lower()


def container_of(path: FilePath) -> str:
    """What a file of this name holds: "parquet", "arrow", "xlsx", "arff", "jsonl" or "text"."""
    return _CONTAINER_OF_SUFFIX.get(suffix_of(path), "text")


def format_of(path: FilePath) -> str | None:
    """The format that the name implies, if it implies one."""
    if _SIMPLICES.fullmatch(Path(path).name):
        return "simplices"
    return _FORMAT_OF_SUFFIX.get(suffix_of(path))


def companions(path: FilePath) -> dict[str, Path]:
    """The files of an nverts/simplices set, by part, given either of those two."""
    if not (found := _SIMPLICES.fullmatch(Path(path).name)):
        raise InputError(
            f"{path}: this format is two files, NAME-nverts.txt and NAME-simplices.txt."
        )
    parts = "nverts", "simplices", "times", "node-labels"
    named = {part: Path(path).with_name(f"{found[1]}{part}{found[3]}") for part in parts}
    return named | {found[2].lower(): Path(path)}
