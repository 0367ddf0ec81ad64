"""The one rule for whether a table's first row names its columns."""

import re
from collections import Counter
from collections.abc import Callable
from enum import IntEnum

from hycut.sources.files.streams import File
from hycut.sources.files.text import holds
from hycut.sources.layout.sample import NUMBER, SAMPLE_COLUMNS, Row, column, name_key, pattern_of
from hycut.sources.layout.shapes import are_words, counts_up

_SUFFIX = r"s?([ _]?id|[ _.]?\d+)?"
_HEADING = re.compile(
    r"(vert(ex|ice)|node|(hyper)?edge|label|class|cluster|group|name|weight|source|target|id|seed"
    rf"|src|dst|column|value|val){_SUFFIX}|v[_.]?\d+"
)

# These are often values too, so they count only in a row of nothing but headings.
_POSSIBLE_HEADING = re.compile(
    rf"(from|to|tail|head|prey|predator|member|item|person|team|user|order|product){_SUFFIX}"
    f"|{_HEADING.pattern}"
)


class Evidence(IntEnum):
    """How much the first row looks like a header. A reader says how much it needs."""

    DATA = 0
    NONE = 1
    UNUSUAL = 2  # unlike the cells below
    TYPED = 3  # a word above numbers, or a usual heading
    NAMED = 4  # nothing but usual headings


def evidence(rows: list[Row], known: Callable[[list[str]], bool] | None = None) -> Evidence:
    """Each column votes. A column of `known` ids that starts with one decides by itself."""
    cells = {i: (top, column(rows[1:], i)) for i, top in enumerate(rows[0][:SAMPLE_COLUMNS]) if top}
    is_keyed = len(cells) > 1 and {"vertex", "name", "id"} & set(map(name_key, rows[0]))
    for i, (top, below) in cells.items() if known and not is_keyed else ():
        if known and known([top]) and (i == min(cells) or known(below or [top])):
            return Evidence.DATA
    named = [_POSSIBLE_HEADING.fullmatch(name_key(top)) for top, _ in cells.values()]
    headings = _POSSIBLE_HEADING if len(named) > 1 and all(named) else _HEADING
    votes = [
        _vote(top, below, bool(headings.fullmatch(name_key(top)))) for top, below in cells.values()
    ]
    ayes, noes = sum(vote > Evidence.NONE for vote in votes), votes.count(Evidence.DATA)
    if ayes > 2 * noes:
        return Evidence.NAMED if min(votes) == Evidence.NAMED else min(max(votes), Evidence.TYPED)
    return Evidence.DATA if noes > 2 * ayes else Evidence.NONE


def numbers_columns(rows: list[Row]) -> Evidence:
    """The evidence that the first row is the header 0, 1, 2 that pandas gives nameless columns."""
    heads = rows[0][rows[0][0] in ("", "Unnamed: 0") :]
    if heads[:1] != ["0"] or not counts_up(heads):
        return Evidence.DATA
    if heads != rows[0] or any(are_words([column(rows[1:], i)]) for i in range(len(heads))):
        return Evidence.TYPED
    is_padded = set(map(len, rows)) == {len(heads)} and not all(map(all, rows))
    return Evidence.NONE if is_padded or len(heads) > 4 else Evidence.DATA


def evidence_among_ids(rows: list[Row], file: File) -> Evidence:
    """The same where all columns hold ids of one kind, which recur anywhere as headings do not."""
    top, below = list(filter(None, rows[0])), set().union(*rows[1:])
    if 2 * sum(cell in below for cell in top) >= len(top):
        return Evidence.DATA
    if (found := evidence(rows)) >= Evidence.TYPED or found == Evidence.DATA:
        return found
    # The sample may have missed them. A block that cuts a cell in two misses only that one.
    names = "|".join(
        re.sub(r"[^\w\x80-\U0010ffff]", lambda c: rf"\x{ord(c[0]):02x}", n) for n in top
    )
    pattern, blocks = rf'(\A|[\s,;|:"])({names})(\z|[\s,;|:"])'.encode(), file.text_blocks()
    rest = next(blocks).partition(top[-1].encode())[2]
    return (
        Evidence.DATA if holds(rest, pattern) or any(holds(b, pattern) for b in blocks) else found
    )


def _vote(top: str, below: list[str], is_heading: bool) -> Evidence:
    counts = Counter(below)
    patterns = set(map(pattern_of, counts))
    if top in counts or (pattern_of(top) in patterns and is_heading):
        return Evidence.DATA
    if is_heading:
        return Evidence.NAMED
    if below and all(map(NUMBER.fullmatch, counts)):
        return Evidence.DATA if NUMBER.fullmatch(top) else Evidence.TYPED
    if len(patterns) == 1 and len(counts) > 1:
        return Evidence.DATA if pattern_of(top) in patterns else Evidence.UNUSUAL
    # It is hardly a value where nearly all others recur, or are codes while it is a word.
    alike = sum(count == 1 for count in counts.values())
    if top.isalpha():
        alike = min(alike, sum(not re.search(r"\d", cell) for cell in below))
    return Evidence.UNUSUAL if len(below) >= 4 and alike <= len(below) // 20 else Evidence.NONE
