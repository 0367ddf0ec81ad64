"""Comparing the clusters on columns that took no part in finding them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.attributes import Observations, Variable
from hycut.base.id_sets import positions_in
from hycut.base.ids import Ids
from hycut.base.names import to_frame
from hycut.base.wording import counted, listing
from hycut.tasks.explanation.ties import ratio


class Statistic(NamedTuple):
    """The "mean", "total" or "share" of one column, in order of cluster.

    A share is that of one of the column's `values`, and is listed only where the value occurs.
    `rows` is how many rows are behind each figure.
    """

    column: str
    statistic: str
    clusters: Array
    values: Array
    rows: Array
    inside: Array
    overall: Array


@dataclass(frozen=True, eq=False, repr=False)
class Profile:
    """Means, totals and shares of some columns in each cluster, beside those of all the rows."""

    statistics: tuple[Statistic, ...]
    k: int
    n_rows: int

    def columns(self) -> dict[str, Array]:
        """The columns of `to_frame`, which need no pandas."""
        fields = dict(zip(Statistic._fields, zip(*self.statistics, strict=True), strict=True))
        counts = list(map(len, fields["clusters"]))
        columns = {
            "cluster": np.concatenate(fields["clusters"]),
            "column": np.array(fields["column"], object).repeat(counts),
            "statistic": np.array(fields["statistic"], object).repeat(counts),
            "value": np.concatenate(fields["values"]),
            "rows": np.concatenate(fields["rows"]),
            "in_cluster": np.concatenate(fields["inside"]),
            "overall": np.concatenate(fields["overall"]),
        }
        order = np.argsort(columns["cluster"], kind="stable")
        return {name: column[order] for name, column in columns.items()}

    def to_frame(self) -> Any:
        """A pandas frame with a row for each cluster and figure."""
        return to_frame(self.columns())

    def __repr__(self) -> str:
        names = dict.fromkeys(one.column for one in self.statistics)
        count = sum(len(one.clusters) for one in self.statistics)
        return f"Profile({counted(count, 'figure')} for {listing(names, 8)})"


def profile(observations: Observations, ids: Ids, labels: Array, k: int) -> Profile:
    """`labels` are those of `ids`. Rows about other ids are left out, even from the whole."""
    positions = positions_in(ids, observations.ids)[observations.subjects]
    known = np.flatnonzero(positions >= 0)
    # Slot 0 is for the unplaced, which count only towards the whole.
    slots, statistics = labels[positions[known]].astype(np.int64) + 1, []
    for variable in observations.variables:
        if variable.numbers is not None:
            statistics += _of_numbers(variable.name, variable.numbers[known], slots, k)
        if variable.codes is not None:
            statistics.append(_of_categories(variable, variable.codes[known], slots))
    return Profile(tuple(statistics), k, len(known))


def _of_numbers(name: str, numbers: Array, slots: Array, k: int) -> list[Statistic]:
    slots, numbers = slots[~np.isnan(numbers)], numbers[~np.isnan(numbers)]
    counts, totals = np.bincount(slots, minlength=k + 1), np.bincount(slots, numbers, k + 1)
    same = np.arange(k), np.full(k, None), counts[1:]
    mean = ratio(totals.sum(), counts.sum())
    return [
        Statistic(name, "mean", *same, ratio(totals, counts)[1:], np.full(k, mean)),
        Statistic(name, "total", *same, totals[1:], np.full(k, totals.sum())),
    ]


def _of_categories(variable: Variable, codes: Array, slots: Array) -> Statistic:
    slots, codes, width = slots[codes >= 0], codes[codes >= 0], max(len(variable.categories), 1)
    cells, counts = np.unique((slots * width + codes)[slots > 0], return_counts=True)
    order = np.lexsort((-counts, cells // width))
    (own, values), counts = np.divmod(cells[order], width), counts[order]
    inside, overall = counts / np.bincount(slots)[own], np.bincount(codes)[values] / len(codes)
    named = variable.categories.array[values].astype(object)
    return Statistic(variable.name, "share", own - 1, named, counts, inside, overall)
