"""`settle`: from a sample of a text and the user's options to its `Layout`."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from hycut.base.errors import InputError, LimitError, quoted
from hycut.base.progress import notice
from hycut.base.wording import listing
from hycut.sources.files.limits import MAX_COLUMNS
from hycut.sources.files.options import Column, Options, is_position
from hycut.sources.files.streams import File
from hycut.sources.files.text import unix_lines
from hycut.sources.layout import lists, shapes, titles
from hycut.sources.layout.header import Evidence, evidence, evidence_among_ids, numbers_columns
from hycut.sources.layout.sample import KONECT, SEPARATORS, Row, first_rows, name_key, top_of

_QUOTED_CELL = re.compile(r'(?<![^\t;,|: \n])(?:"[^"]*")+(?![^\t;,|: \n])')
_COMMENT = re.compile(rf"(?m)^[ \t]*[#%]{titles.COMMENT_TAIL}$")
_STATED = re.compile(r"(?i)sep=([ !#-~\t])[,;\t ]*$", re.MULTILINE)


class Expected(NamedTuple):
    """What a reader knows of its table beforehand.

    Attributes
    ----------
    columns
        Those that the user has named. A row with all of their names is the header.
    header : Evidence, optional
        The least on which the first row is a header. By default, hycut asks if there is none.
    least_width : int
        Spaces separate the cells only if that takes them to this many.
    ragged, alike : bool
        Whether rows may have any length, and whether all columns hold ids of one kind.
    keyed : bool
        Whether each row is about another id. Rows that repeat, or have one cell, then have the
        line's number for their id, and a header that was wrongly guessed would shift them all.
    known : function, optional
        Whether any of some cells is an id that is known to be in the table.
    """

    columns: Sequence[Column | None] = ()
    header: Evidence | None = None
    least_width: int = 2
    ragged: bool = False
    alike: bool = False
    keyed: bool = False
    known: Callable[[list[str]], bool] | None = None

    def headings(self, options: Options) -> list[str]:
        """The `columns` that a header must name, unless the user says that there is none."""
        if options.header is False:
            return []
        return [str(c) for c in self.columns if c is not None and not is_position(c)]


@dataclass(frozen=True)
class Layout:
    """Where the rows lie in a text.

    Attributes
    ----------
    separator : str
        Spaces stand for any run of at least as many.
    start : int
        The byte at which the rows start, below any comments, title and header.
    names : tuple of str
        One for each column, and blank if there is no header.
    rows : tuple of lists
        The first of them.
    has_index : bool
        Whether a list's lines start with their numbers.
    padding : tuple of str
        Words that may fill up a list's short lines.
    has_floats : bool
        Whether the padding made pandas write whole numbers like 12.0.
    """

    separator: str
    start: int
    names: tuple[str, ...]
    rows: tuple[Row, ...]
    has_index: bool = False
    padding: tuple[str, ...] = ()
    has_floats: bool = False


class _Found(NamedTuple):
    """A table under one separator. `fit` is the share of its rows that bear the separator out."""

    is_named: bool
    fit: float
    separator: str
    rows: list[Row]
    lines: list[int]
    width: int
    n_titles: int


def settle(file: File, options: Options, expected: Expected) -> Layout:
    """The layout of a table."""
    top, sample, stated = _sample(file, options)
    wanted = expected.headings(options)
    found = _likeliest(file, sample, stated, wanted, expected, options.split)
    if found.width > MAX_COLUMNS:
        raise LimitError(f"{file.name} has {found.width:,} columns; the limit is {MAX_COLUMNS:,}.")
    rows, lines = found.rows, found.lines
    if found.n_titles:
        notice(f"{file.name}: skipped the title or comments above line {lines[0] + 1}.")
    has_header = True if wanted else options.header
    if has_header is None:
        seen = evidence_among_ids(rows, file) if expected.alike else evidence(rows, expected.known)
        if len(rows[0]) > 2 and not expected.alike:
            seen = max(seen, numbers_columns(rows))
        if seen == Evidence.NONE and expected.header is None:
            raise lists.header_question(f"{file.name} starts with {listing(rows[0], 8)}.")
        least = Evidence.TYPED if expected.keyed and found.width == 1 else expected.header
        has_header = seen >= (least or Evidence.NONE)
        if has_header and seen < (Evidence.TYPED if expected.columns else Evidence.NAMED):
            notice(f"{file.name}: took {listing(rows[0], 4)} for the header.")
    names = [unicodedata.normalize("NFC", cell) for cell in rows[0] * has_header]
    names = (names + [""] * found.width)[: found.width]
    below = lines[1] if lines[1:] else lines[0] + 1 + "".join(rows[0]).count("\n")
    start = _start_of_line(top, below if has_header else lines[0])
    return Layout(found.separator, start, tuple(names), tuple(rows[has_header:]))


def settle_list(file: File, options: Options) -> Layout:
    """The layout of lines that each list an edge's vertices."""
    top, whole, stated = _sample(file, options)
    sample, has_header, name = _COMMENT.sub("", whole), options.header, file.name
    if has_header is not False:
        title = titles.words_above_numbers(sample)
        if not has_header and re.search(r"[,;|\t] *\d+ *[,;|\t\n]|(?m:^\S+( \d+)+$)", title):
            raise lists.header_question(f"{name} has only numbers below {quoted(title.strip())}.")
        has_header = False if title else has_header
        if title := title or titles.phrase_above(sample, bool(has_header)):
            notice(f"{name}: skipped the title {quoted(title.strip(' ,;|' + chr(10)))}.")
            sample = "\n" * title.count("\n") + sample[len(title) :]
    found = _likeliest(file, sample, stated, [], Expected(ragged=True), keep_top=True)
    rows, lines, separator = found.rows, found.lines, found.separator
    bare = list(lists.bare_lines(sample, separator).values())
    # Quotes vouch for a name, unless every cell has them.
    bare = rows if all(set(row) == {'"'} for row in bare) and '"0"' in sample else bare
    if has_header is None and numbers_columns([rows[0], *bare[1:]]) == Evidence.TYPED:
        notice(f"{name}: took {listing(rows[0], 4)} for the numbers of the columns.")
        has_header = True
    elif has_header is None and numbers_columns(rows) > Evidence.DATA and not all(map(all, rows)):
        raise lists.header_question(f"{name} starts with {listing(rows[0], 4)}.")

    names = tuple(rows[0]) if has_header else ()
    if has_header:
        rows, bare, lines = rows[1:], bare[1:], lines[1:] or [sample.count("\n")]
        sample = "\n" * lines[0] + sample.split("\n", lines[0])[-1]
    is_literal = options.separator and options.header is False
    has_index = not is_literal and shapes.has_index(names, rows, bare)
    if has_index and options.id is None:
        notice(f"{name}: took the first column for the numbers of the lines.")
    padding = () if is_literal else shapes.padding(rows)
    if used := [gap for gap in padding if any(gap in row for row in rows)]:
        notice(f"{name}: took {listing(used)} for padding.")
    has_floats = not is_literal and shapes.has_floats(rows, padding)
    if options.separator is None:
        lists.check_format(file, whole, rows)
    is_plain = re.fullmatch(r"[\d\s]*" if separator == " " else r"[\d\n,]*", sample)
    if options.separator is None and not is_plain:
        if stated is None:
            lists.check_separator(name, sample, separator)
        if not (options.ignore or options.id or has_index or has_floats):
            lists.check_names(name, sample, separator)
            if has_header is None:
                lists.check_no_close_title(name, bare, separator)
    if has_header is None and len(rows) > 1 and len(rows[0]) > 1:
        # Only a grid of unquoted cells can show by their kind that the first are unlike the rest.
        is_grid = len(set(map(len, rows))) == 1 and '"' not in "".join(bare[0])
        if evidence_among_ids(rows, file) >= (Evidence.UNUSUAL if is_grid else Evidence.NAMED):
            raise lists.header_question(f"{name} starts with {listing(rows[0], 4)}.")
    start = _start_of_line(top, lines[0])
    return Layout(separator, start, names, tuple(rows), has_index, padding, has_floats)


def _sample(file: File, options: Options) -> tuple[bytes, str, str | None]:
    """The first bytes, their text, and the separator if the user or the file states it."""
    top = top_of(file)
    sample = unix_lines(top).decode()
    if line := _STATED.match(sample):
        return top, sample[line.end() :], options.separator or line[1]
    return (
        top,
        sample,
        file.separator or options.separator or (" " if KONECT.match(sample) else None),
    )


def _start_of_line(data: bytes, line: int) -> int:
    return max((end.end() for end in islice(re.finditer(rb"\r\n?|\n|$", data), line)), default=0)


def _likeliest(
    file: File,
    sample: str,
    stated: str | None,
    wanted: list[str],
    expected: Expected,
    split: str | None = None,
    keep_top: bool = False,
) -> _Found:
    """The table under the separator that fits best. `split` is inside cells, so it comes last."""

    def best(separators: Sequence[str]) -> _Found:
        tried = (_table(sample, s, wanted, expected, keep_top) for s in separators)
        if not (tables := [one for one in tried if one]):
            raise InputError(f"{file.name} is empty.")
        return max(tables, key=lambda one: one[:2])

    if stated:
        return best([stated])
    bare = _QUOTED_CELL.sub("", _COMMENT.sub("", sample) if expected.ragged else sample)
    if keep_top and re.fullmatch(r"[\d\s]*", bare) and re.search(r"\d[ \t]+\d", bare):
        return best([" "])
    present = [s for s in SEPARATORS if s in bare]
    if keep_top and not present and " " not in bare and "::" not in bare:
        # Single names show no separator, so look further down.
        later = (s for block in file.text_blocks() for s in SEPARATORS if s.encode() in block)
        present = [next(later, " ")]
    if split and split in present:
        present = [*(s for s in SEPARATORS if s != split), split]
    found = best(present or [","])
    weaker = [s for s in (" ", "  ", "::") if s in bare and (not found.fit or s == "::")]
    if wanted and not found.is_named:
        weaker = list(dict.fromkeys([*weaker, " ", "  "]))
    if not weaker or found.is_named or (keep_top and present):
        return found
    other = best(weaker[:1] if keep_top else weaker)
    if expected.keyed and (other.fit < 1 or len(set(map(tuple, other.rows))) < len(other.rows)):
        return found
    # A lone word right above the rows is no title, but the heading of cells that have spaces.
    if other.n_titles == other.lines[0] == 1 and re.match(r"\w+\n", sample) and not other.is_named:
        return found
    least = max(found.fit, 0 if keep_top else 0.5)
    is_better = other.fit > least and other.width >= expected.least_width > 1
    is_free = not found.fit or other.separator == "::"
    return other if other.is_named or (is_better and is_free) else found


def _table(
    sample: str, separator: str, wanted: list[str], expected: Expected, keep_top: bool
) -> _Found | None:
    if not (by_line := first_rows(sample, separator)):
        return None
    lines, rows, keys = list(by_line), list(by_line.values()), set(map(name_key, wanted))
    widest = max(map(len, rows))
    first = 0
    if not keep_top:
        even = [row + [""] * (widest - len(row)) for row in rows] if expected.ragged else rows
        first = titles.count_titles(even, lines)
    if expected.alike:
        below = {cell for row in rows[first:] for cell in row}
        first = next((i for i in range(first) if below.issuperset(rows[i])), first)
    top = rows[: first + titles.TITLE_ROWS]
    naming = [i for i, row in enumerate(top) if keys and keys <= set(map(name_key, row))]
    first = naming[0] if naming and first not in naming else first
    rows, lines = rows[first:], lines[first:]
    # Rows may all end in a separator that the header lacks, or the other way round.
    width = titles.commonest_width(rows[1:] or rows)
    if not titles.extent(rows[0]) <= width or any(any(row[len(rows[0]) :]) for row in rows):
        width = len(rows[0])
    fitting = sum(len(row) > 1 if expected.ragged else len(row) == width > 1 for row in rows)
    width = max(map(len, rows)) if expected.ragged else width
    return _Found(bool(naming), fitting / len(by_line), separator, rows, lines, width, first)
