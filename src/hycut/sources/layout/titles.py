"""The lines above a table or a list that are not part of it: comments, titles and notes."""

import re
from collections import Counter
from itertools import chain

from hycut.sources.layout.sample import NUMBER, SEPARATORS, Row, pattern_of

TITLE_ROWS = 30

# After its mark, a certain comment has a space or nothing.
COMMENT_TAIL = r"[#%]*(?: [^\n]*)?"

# Above a list: a few words in one cell, set off by an empty line; or words above lines of numbers.
_PHRASE = re.compile(r'[\s,;|]*+([^\s,;|"]++(?: ++[^\s,;|"]++)++)[\t ,;|]*\n[\t ,;|]*\n')
_WORDS = re.compile(
    r'(?:[\s,;|]*+[^\s,;|\d"][^\n"]*\n){1,10}(?=[\s,;|]*\d.*\n[\s,;|]*\d[\d\s,;|]*\Z)'
)
_CELL = re.compile(r'[^\s,;|"]+')

# Kinds of character by which a title may differ from all the names.
_TRAITS = " ", r"(?m)^[A-Z]", r"(?m)^[a-z]", r"(?m)[:.]$"
# Among this many lines, one in a class of its own is seldom the first by chance.
_MANY_LINES = 20
_MAX_TITLE_LINES = 5


def commonest_width(rows: list[Row]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width))


def extent(row: Row) -> int:
    """The width without the empty cells at the end."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1]), 0)


def count_titles(rows: list[Row], lines: list[int]) -> int:
    """How many rows at the top are comments, or too narrow to belong to the table below them."""

    def is_above_number(i: int) -> bool:
        return lines[i + 1] == lines[i] + 1 and bool(NUMBER.fullmatch(rows[i + 1][-1]))

    def is_comment(i: int) -> bool:
        # A full row that ends in a number, like the rows below, is data whatever its first id.
        is_data = len(rows[i]) == len(rows[-1]) and NUMBER.fullmatch(rows[i][-1])
        return bool(re.fullmatch(f"[#%]{COMMENT_TAIL}", rows[i][0])) and not (
            is_data and is_above_number(i) and rows[i][0] != "%"
        )

    count = next((i for i in range(len(rows) - 1) if not is_comment(i)), len(rows) - 1)
    width = commonest_width(rows[(count + len(rows)) // 2 :])
    full = max(extent(row) for row in rows[count:] if len(row) == width)
    filled = [sum(map(bool, row)) for row in rows[: count + TITLE_ROWS + 1]]
    # Notes such as "Exported, 1 May" count only if an empty row sets them off.
    for i in range((start := count) + 1, len(filled)):
        if max(filled[start:i]) > 2:
            break
        if lines[i] > lines[i - 1] + 1 and max(filled[start:i]) < filled[i]:
            count = i
    while count < len(filled) - 1 and full > 1:
        row = rows[count]
        # R writes a header that lacks a cell for the names of the rows.
        like_header = 1 < filled[count] == len(row) == full - 1 and not row[0].startswith("#")
        is_narrow = len(row) < full or extent(row) == 1
        if (like_header and is_above_number(count)) or not (is_narrow or is_comment(count)):
            break
        count += 1
    return count


def words_above_numbers(sample: str) -> str:
    """The first few lines of a list, if they have words and all the others only numbers."""
    return found[0] if (found := _WORDS.match(sample)) else ""


def phrase_above(sample: str, has_header: bool) -> str:
    """A list's title, if it is not a name that recurs, names with spaces between, or the header."""
    if not (found := _PHRASE.match(sample)):
        return ""
    below = sample[found.end() :]
    line, _, rest = below.strip(" \n" + SEPARATORS).partition("\n")
    if has_header and not set(_CELL.findall(line)).isdisjoint(_CELL.findall(rest)):
        return ""
    return found[0] if found[1] not in below and any(s in below for s in SEPARATORS) else ""


def odd_top(rows: list[Row], separator: str) -> int:
    """How many of a list's `bare_lines` may be a title, though no empty line sets them off.

    No name in a title occurs again, and it differs from every line below: in its characters or,
    if it is a phrase or the lines are many, in having one cell or sharing no name.
    """
    counts = Counter(chain.from_iterable(rows))
    unique = [all(counts[cell] == 1 and '"' not in cell for cell in row) for row in rows]
    count = min([*unique, False].index(False), _MAX_TITLE_LINES, len(rows) - 2)
    for end in range(count, 0, -1):
        top, below = rows[:end], rows[end:]
        if {pattern_of(cell) for row in below for cell in row} >= set(map(pattern_of, top[-1])):
            continue
        # A quoted name may well have a space.
        names = "\n".join(cell for row in below for cell in row).replace('"', " ")
        unused = [trait for trait in _TRAITS if not re.search(trait, names)]
        foreign = all(any(re.search(t, cell) for t in unused for cell in row) for row in top)
        many, lone = len(rows) >= _MANY_LINES, all(len(row) == 1 for row in top)
        alone_in_size = lone and min(map(len, below)) > 1 and (many or " " in top[0][0])
        alone_in_names = separator == " " and many and not any(unique[end:])
        if foreign or alone_in_size or (end == 1 and alone_in_names):
            return end
    return 0
