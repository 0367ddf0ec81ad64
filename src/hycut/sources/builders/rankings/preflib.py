"""PrefLib's files of orders: .soc, .soi, .toc and .toi."""

import re
import unicodedata

import numpy as np

from hycut.base.errors import InputError, quoted
from hycut.base.ids import Ids
from hycut.sources.builders.rankings.ballots import Ballots, gathered
from hycut.sources.files.names import suffix_of
from hycut.sources.files.streams import File
from hycut.sources.files.text import first_mismatch, line_at

_KINDS = "soc", "soi", "toc", "toi"
_NUMBER = rb"[ \t]*\d{1,10}[ \t]*"
_PLACE = rb"(?:%b|[ \t]*\{%b(?:,%b)*\}[ \t]*)" % (_NUMBER, _NUMBER, _NUMBER)
_LINE = rb"(?:%b:(?:%b(?:,%b)*)?)?[ \t]*(?:[\r\n]|$)" % (_NUMBER, _PLACE, _PLACE)
_HEADER = re.compile(rb"(?:[ \t]*(?:#[^\r\n]*)?[\r\n])*+")


def is_preflib(file: File) -> bool:
    """By the file's name, or by its header."""
    named = suffix_of(file.inner_name)[1:] in _KINDS
    return named or bool(re.search(rb"(?m)^\W*# *(FILE NAME|DATA TYPE):", file.start[:256]))


def read_preflib(file: File) -> Ballots:
    """Candidates go by their names, if the header gives them distinct ones, or else by number."""
    data = file.text() + b"\n"
    start = match.end() if (match := _HEADER.match(data)) else 0
    header = unicodedata.normalize("NFC", data[:start].decode())
    lines = (line.strip("# \t").partition(":") for line in header.splitlines())
    fields = {" ".join(key.upper().split()): value.strip() for key, _, value in lines}
    if (kind := fields.get("DATA TYPE", "toi").lower()) not in _KINDS:
        raise InputError(f"{file.name} holds {quoted(kind)} data, not one of {', '.join(_KINDS)}.")
    if line := first_mismatch(data, _LINE, start):
        raise InputError(
            f"{file.name}, line {line:,}: expected a count and an order, as in '13: 1,{{4,3}},2'."
        )

    text = np.frombuffer(data, np.uint8, offset=start)
    digits = (text >= ord("0")) & (text <= ord("9"))
    starts = np.flatnonzero(digits & ~np.append(False, digits[:-1]))
    numbers = np.array(re.sub(rb"\D+", b" ", data[start:]).split(), np.int64)
    heads = starts.searchsorted(np.flatnonzero(text == ord(":"))) - 1
    if not len(heads):
        raise InputError(f"{file.name} holds no ballots.")
    marks = np.delete(np.arange(len(numbers)), heads)
    ballots, counts = heads.searchsorted(marks) - 1, numbers[heads]
    # Tied candidates take the place of their opening brace as their rank.
    opening, closing = (np.flatnonzero(text == ord(brace)) for brace in "{}")
    opened = opening.searchsorted(starts[marks])
    tied = opened > closing.searchsorted(starts[marks])
    ranks = np.where(tied, np.append(0, opening)[opened], starts[marks])

    def where(ballot: int) -> str:
        return f"{file.name}, line {line_at(data, start + int(starts[heads[ballot]])):,}"

    stated = fields.get("NUMBER VOTERS", "")
    if stated.isdecimal() and stated.lstrip("0") != str(counts.sum()):
        raise InputError(
            f"{file.name} has {counts.sum():,} voters, but its header says {quoted(stated)}. "
            "Is it cut off? If not, correct the line NUMBER VOTERS."
        )
    named = (re.fullmatch(r"ALTERNATIVE NAME (\d{1,10})", key) for key in fields)
    names = dict(sorted((int(key[1]), fields[key[0]]) for key in named if key))
    known = np.array([*names], np.int64) if names else np.unique(numbers[marks])
    if (unknown := ~np.isin(numbers[marks], known)).any():
        mark = int(unknown.argmax())
        number = numbers[marks[mark]]
        raise InputError(f"{where(ballots[mark])}: the header names no alternative {number}.")
    distinct = len(set(names.values()) - {""}) == len(known)
    candidates = Ids(names.values() if distinct else map(str, known.tolist()))
    return gathered(candidates, (ballots, known.searchsorted(numbers[marks]), ranks), counts, where)
