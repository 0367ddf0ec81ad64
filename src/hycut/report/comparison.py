"""The page's table that compares the groups on the columns of a profile."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.tasks.explanation.markup import (
    NOTABLE,
    Groups,
    cell,
    escaped,
    figure,
    group_row,
    percent,
)
from hycut.tasks.explanation.profile import Profile, Statistic

_MOST_VALUES = 3

# A value does not stand out in a group on fewer rows than this.
_LEAST_ROWS = 5


class _Column(NamedTuple):
    """The cells are those of the whole and, by cluster, of the groups."""

    heading: str
    overall: str
    cells: Mapping[int, str]


def comparison(groups: Groups, profile: Profile, clusters: Array) -> tuple[list[str], list[str]]:
    """The headings, and the rows of the whole and of the `clusters`."""
    by_column: dict[str, dict[str, Statistic]] = {}
    for one in profile.statistics:
        by_column.setdefault(one.column, {})[one.statistic] = one
    columns = [column for own in by_column.values() for column in _columns(own, clusters)]
    overall = cell("") + cell("All") + "".join(column.overall for column in columns)
    rows = [f'<tr class="whole">{overall}</tr>']
    for cluster in clusters.tolist():
        name = cell(escaped(groups.short_name(cluster)) + "; …" * ("; " in groups.name(cluster)))
        cells = (column.cells.get(cluster, cell("—")) for column in columns)
        rows.append(group_row(cluster, [name, *cells]))
    return ["Group", "What it holds", *(column.heading for column in columns)], rows


def _columns(statistics: dict[str, Statistic], clusters: Array) -> Iterator[_Column]:
    shares = statistics.get("share")
    # Two numbers are an outcome's codes, and their mean would say less than a share does.
    if shares is None or ("mean" in statistics and len(set(shares.values)) > 2):
        means, totals = statistics["mean"], statistics["total"]
        name, whole, total = escaped(means.column), means.overall[0], totals.overall[0]
        cells = {c: _compared(_amount(means.inside[c]), means.inside[c], whole) for c in clusters}
        yield _Column(f"{name}: mean", cell(_amount(whole)), cells)
        if shares is None and total > 0 <= totals.inside.min():
            parts = totals.inside / total
            cells = {
                c: cell(_amount(totals.inside[c]), parts[c], f"({percent(parts[c])})")
                for c in clusters
            }
            yield _Column(f"{name}: total", cell(_amount(total)), cells)
    if shares is None:
        return
    overall = dict(zip(shares.values, shares.overall.tolist(), strict=True))
    commonest = sorted(overall, key=overall.__getitem__, reverse=True)
    zeros = dict.fromkeys(np.intersect1d(shares.clusters, clusters).tolist(), 0.0)
    for value in commonest[1:] if len(commonest) == 2 else commonest[:_MOST_VALUES]:
        chosen, usual = shares.values == value, overall[value]
        own = zeros | dict(zip(shares.clusters[chosen], shares.inside[chosen], strict=True))
        cells = {c: _compared(percent(share), share, usual) for c, share in own.items()}
        yield _Column(f"{escaped(shares.column)}: {escaped(value)}", cell(percent(usual)), cells)
    if len(commonest) > _MOST_VALUES:
        yield _Column(f"{escaped(shares.column)}: stands out", cell(""), _standouts(shares))


def _standouts(shares: Statistic) -> dict[int, str]:
    """Each cluster's value that adds most to its divergence from the whole."""
    divergences = shares.inside * np.log(shares.inside / shares.overall)
    notable = (shares.inside > NOTABLE * shares.overall) & (shares.rows >= _LEAST_ROWS)
    order = np.lexsort((-divergences, shares.clusters))
    order = order[notable[order]]
    best = order[np.diff(shares.clusters[order], prepend=-1) > 0]
    return {
        shares.clusters[i]: cell(
            escaped(shares.values[i]),
            divergences[i],
            f"({percent(shares.inside[i])} vs {percent(shares.overall[i])})",
        )
        for i in best.tolist()
        if percent(shares.inside[i]) != percent(shares.overall[i])
    }


def _compared(text: str, value: float, whole: float) -> str:
    if whole > 0 and (value > NOTABLE * whole or value * NOTABLE < whole):
        text = f'<span class="{"high" if value > whole else "low"}">{text}</span>'
    return cell(text, value)


def _amount(value: float) -> str:
    return figure(value, ",.0f" if 999.5 <= abs(value) < 1e15 else ".3g")
