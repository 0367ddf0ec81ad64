"""Signs that the lines of a list hold more than vertices. Each is a question for the user."""

import re

from hycut.base.errors import quoted
from hycut.base.wording import listing
from hycut.sources.files.names import format_of
from hycut.sources.files.options import AmbiguousError
from hycut.sources.files.streams import File
from hycut.sources.layout.sample import KONECT, SEPARATORS, Row
from hycut.sources.layout.shapes import is_one_hot
from hycut.sources.layout.titles import odd_top

_FRACTION = re.compile(r"-?\d*\.\d+(e-?\d+)?")
_SPELT = {" ": "space", "\t": "tab"}


def bare_lines(sample: str, separator: str) -> dict[int, Row]:
    """The cells of the lines that have any, by line from 1. A quoted name is a bare quote."""
    lines = re.sub('"[^"]*"', lambda found: '"' + "\n" * found[0].count("\n"), sample)
    between = None if separator == " " else separator
    return {
        number: cells
        for number, line in enumerate(lines.split("\n", 1000)[:1000], 1)
        if (cells := [*filter(None, map(str.strip, line.split(between)))])
    }


def header_question(finding: str) -> AmbiguousError:
    return AmbiguousError(
        f"{finding} Is that a header?",
        {"If it is a header": {"header": True}, "If it is data": {"header": False}},
    )


def check_format(file: File, sample: str, rows: list[Row]) -> None:
    """Stop at what is plainly in another format, whose other cells would become vertices."""
    format, kind = format_of(file.inner_name), KONECT.match(sample)
    if kind and (kind[1] == "bip" or max(map(len, rows), default=0) > 2):
        format = "konect"
    elif len(rows) > 2 and is_one_hot(rows[1:]):
        format = "one-hot"
    elif format != "gmt" and (format != "metis" or len(set(map(len, rows))) == 1):
        return
    raise AmbiguousError(
        f"{file.name} looks like the format {format!r}. If it is a list, give its separator.",
        {"To read it in that format": {"format": format}},
    )


def check_separator(name: str, sample: str, separator: str) -> None:
    """Lines of any length cannot vouch for a separator by their regularity."""
    lines = list(map(str.strip, re.sub('"[^"]*"', "x", sample).split("\n")))
    counts = {s: sum(s in line for line in lines) for s in (*SEPARATORS, separator)}
    rival = max(";|\t", key=counts.__getitem__)
    if sum(" " in line and separator not in line for line in lines) >= counts[separator] > 0:
        rival, finding = " ", f"{quoted(separator)} on some lines and only spaces on others"
    # Names such as "Lee, A" put a comma on more lines than their separator.
    elif separator == "," and 4 * counts[rival] > counts[separator]:
        finding = f"both {quoted(rival)} and ','"
    else:
        return
    spelt = (_SPELT.get(s, s) for s in (rival, separator))
    choices = {f"For {s!r}": {"separator": s} for s in spelt}
    raise AmbiguousError(f"{name} has {finding}. What separates the vertices?", choices)


def check_names(name: str, sample: str, separator: str) -> None:
    """Stop at cells that are hardly names. Quoted ones are taken as they stand."""
    lines = bare_lines(sample, separator)
    found = _doubt(lines)
    # A spreadsheet that has a whole line in one cell saves it in quotes, or with an end mark.
    if not found and all(len(row) == 1 for row in lines.values()):
        found = _at(
            sample,
            r"\w[\t ,;|\u00a0\u3000\u3001\uff0c\uff1b]+\w",
            "this is one name, and no line has two.",
        )
    if not found and separator == " " and '"' not in sample:
        found = _at(sample, "\u00a0", "a no-break space would be part of a name.")
    if found:
        raise AmbiguousError(
            f"{name}, line {found[0]:,}: {found[1]} A line should hold only vertices.",
            {"To take every cell for a name": {"separator": _SPELT.get(separator, separator)}},
        )


def _at(sample: str, pattern: str, finding: str) -> tuple[int, str] | None:
    found = re.search(pattern, sample)
    return found and (sample.count("\n", 0, found.start()) + 1, finding)


def check_no_close_title(name: str, rows: list[Row], separator: str) -> None:
    if not (count := odd_top(rows, separator)):
        return
    start = f"{name} starts with {listing([cell for row in rows[:count] for cell in row], 4)}"
    if count == 1:
        raise header_question(f"{start}, which is unlike its other lines.")
    raise AmbiguousError(
        f"{start}, which are unlike its other lines. If they are a title, put '# ' before each.",
        {"If they are vertices": {"header": False}},
    )


def _doubt(rows: dict[int, Row]) -> tuple[int, str] | None:
    cells = [(number, cell) for number, row in rows.items() for cell in row]
    if len(rows) < 2:
        return None
    first, lasts = min(rows), [row[-1] for row in rows.values()]
    if rows[first][0].startswith("```"):
        return first, f"{quoted(rows[first][0])} is Markdown."
    marks = [place for row in rows.values() for place, cell in enumerate(row) if cell[0] in "#%"]
    if rows[first][0][0] in "#%" and not any(marks) and 2 * len(marks) <= len(rows):
        return first, f"{quoted(rows[first][0])} may be a comment, but has no space after its mark."
    if all(last.endswith(("]", "}", ")")) for last in lasts) and any(
        cell == "{}" or (cell.startswith(("[", "{", "(")) and cell[-1] not in "]})")
        for _, cell in cells
    ):
        return first, f"the brackets in {quoted(lasts[0])} would be part of a name."
    if 2 * sum(cell.isdecimal() for _, cell in cells) >= len(cells):
        for number, cell in cells:
            if re.fullmatch(r"\d+\.0|\d+([\s,;|]+\d+)+|[#%].*", cell):
                return number, f"{quoted(cell)} stands among whole numbers."
    fractions = [(number, cell) for number, cell in cells if _FRACTION.fullmatch(cell)]
    n_last = sum(bool(_FRACTION.fullmatch(last)) for last in lasts)
    if 0 < len(fractions) == n_last == len(lasts) - sum(map(str.isdecimal, lasts)):
        return fractions[0][0], f"{quoted(fractions[0][1])} looks like a weight, not a name."
    return None
