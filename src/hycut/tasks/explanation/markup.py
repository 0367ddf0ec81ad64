"""A clustering's groups as HTML, for notebooks and for the report."""

import html
import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from hycut.base.arrays import Array
from hycut.base.names import display_names
from hycut.base.wording import counted, plural
from hycut.tasks.clustering.result import Clustering
from hycut.tasks.explanation.figures import highest
from hycut.tasks.explanation.naming import (
    NOTABLE,
    Vocabulary,
    cluster_name,
    shown,
    telling_edges,
    telling_features,
    vocabulary,
)

PALETTE = (
    "#2563b8", "#e07b12", "#1d9a6c", "#d13b4b", "#8455c7", "#17a5c4", "#a8870b", "#d65db1",
    "#8a5a3c", "#6a9a1f", "#4f7f8f", "#f0846e", "#7d8ff0", "#e0b400", "#0c6b5a", "#9c2a6b",
    "#5fc49a", "#b9a0e0", "#c49a6c", "#41519c",
)  # fmt: skip
GREY = "#8b929c"

_NOTEBOOK_ROWS = 20
_N_TRAITS = 4


def color(cluster: int) -> str:
    return GREY if cluster < 0 else PALETTE[cluster % len(PALETTE)]


def escaped(name: Hashable, *limit: int) -> str:
    """`shown`, safe in an element."""
    return html.escape(shown(name, *limit), quote=False)


def chips(names: Iterable[Hashable]) -> str:
    """Ids or names, each set off from its neighbours."""
    return " ".join(f"<code>{escaped(name)}</code>" for name in names)


def figure(value: float | None, form: str = ".3g") -> str:
    """A number for a table, or a dash if there is none."""
    return "—" if value is None or math.isnan(value) else format(value, form)


def percent(share: float) -> str:
    """Never rounded to none or all, unless it is."""
    if 0 < share < 0.001 or 0.995 <= share < 1:
        return "&lt;0.1%" if share < 0.5 else "&gt;99%"
    return figure(share, ".1%" if 0 < share < 0.0095 else ".0%")


def times(lift: float) -> str:
    """A lift, with as many decimals as tell it from chance."""
    return figure(lift, ".2f" if lift < 2 else ".1f" if lift < 10 else ",.0f")


def cell(content: str, key: float | None = None, note: str = "") -> str:
    """A table's cell, with the number that it sorts by and a remark in small print."""
    sorts = "" if key is None or math.isnan(key) else f' data-key="{key:.7g}"'
    return f"<td{sorts}>{content}{note and f' <small>{note}</small>'}</td>"


def group_row(cluster: int, cells: Iterable[str]) -> str:
    """A row that starts with the cluster's number and has its colour."""
    start = f'<tr data-group="{cluster}" style="--color:{color(cluster)}">'
    return f"{start}{cell(str(cluster), cluster)}{''.join(cells)}</tr>"


def table(headings: Sequence[str], rows: Iterable[str], name: str) -> str:
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    # Notebooks would otherwise typeset whatever lies between two dollar signs in the ids.
    classes, body = f"{name} tex2jax_ignore mathjax_ignore", "\n".join(rows)
    return f'<table class="{classes}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


class Groups:
    """A clustering in an analyst's words, where a cluster is a group.

    Attributes
    ----------
    vertices, edges : str
        What they are called, in the plural.
    order : array
        The clusters from the largest down.
    """

    def __init__(self, result: Clustering) -> None:
        self.result, self.explanation = result, result.explanation
        self.words: Vocabulary = vocabulary(result.hypergraph)
        self.vertices, self.edges = plural(self.words.vertex), plural(self.words.edge)
        self.order = highest(result.sizes, result.k)
        self._names: dict[int, str] = {}

    def name(self, cluster: int) -> str:
        if cluster not in self._names:
            self._names[cluster] = cluster_name(self.explanation, cluster, self.words)
        return self._names[cluster]

    def short_name(self, cluster: int) -> str:
        return self.name(cluster).partition("; ")[0]

    def headline(self) -> str:
        """Such as "101 animals in 7 groups"."""
        placed = counted(self.result.sizes.sum(), self.words.vertex)
        return f"{placed} in {counted(self.result.k, 'group')}"

    def verdict(self) -> str:
        """How the groups compare with chance."""
        if self.result.k == 1:
            return f"The {self.vertices} were not divided." + (
                " They show no clearer groups than random data would."
                * bool(self.result.candidates)
            )
        if (
            self.result.relations
            and self.explanation.stack.graph is not self.result.hypergraph
            and not self.result.lift >= NOTABLE
        ):
            counting = [escaped(one.name) for one in self.result.relations if one.weight]
            return f"The groups go by: {', '.join(counting)}."
        if math.isnan(self.result.lift):
            return f"Each {self.words.vertex} is a group of its own."
        return (
            f"{self.vertices.capitalize()} of one group {self.keep_company} "
            f"<strong>{times(self.result.lift)} times</strong> as often as they would by chance."
        ) + " That is little more, so the groups are only tendencies." * (
            self.result.lift < NOTABLE
        )

    @property
    def keep_company(self) -> str:
        return "appear together" if self.words.edge == "edge" else f"share {self.edges}"

    def headings(self) -> list[str]:
        of_edges = [] if self.words.edges_describe else [f"{self.edges.capitalize()} led"]
        return ["Group", "What it holds", self.vertices.capitalize(), *of_edges, "Against chance"]

    def rows(self, most_members: int = 0) -> Iterator[str]:
        """One for each group, largest first. In all, up to `most_members` are folded into them."""
        result, (inside, by_chance, total) = self.result, self.explanation.cluster_ties
        n_placed, n_members = result.sizes.sum(), _fair_share(result.sizes, most_members)
        led = np.bincount(result.edge_labels + 1, minlength=result.k + 1)[1:]
        for cluster in self.order.tolist():
            size, lift = int(result.sizes[cluster]), result.lifts[cluster]
            cells = [
                cell(self._description(cluster) + self._members(cluster, n_members)),
                cell(f"{size:,}", size, percent(size / n_placed)),
            ]
            if not self.words.edges_describe:
                cells += [
                    cell(
                        f"{led[cluster]:,}", led[cluster], percent(led[cluster] / max(led.sum(), 1))
                    )
                ]
            if math.isnan(lift):
                cells += [cell("—")]
            else:
                shares = (percent(ties[cluster] / total[cluster]) for ties in (inside, by_chance))
                cells += [cell(f"&times;{times(lift)}", lift, " vs ".join(shares))]
            yield group_row(cluster, cells)

    def _description(self, cluster: int) -> str:
        first, mark, rest = (
            html.escape(p, quote=False) for p in self.name(cluster).partition("; ")
        )
        name = f'<span class="name"><strong>{first}</strong>{mark}{rest}</span>'
        traits = []
        if self.words.edges_describe:
            traits += [
                trait
                for trait in telling_edges(self.explanation, cluster, _N_TRAITS)
                if self.words.edges_are_values or trait[1] > NOTABLE * trait[2]
            ]
        traits += telling_features(self.explanation, cluster, _N_TRAITS)
        items = (
            f'<li><span>{escaped(edge)}</span> <i style="--here:{here:.0%};--all:{whole:.0%}"></i>'
            f"{percent(here)} <small>vs {percent(whole)} of all</small></li>"
            for edge, here, whole in traits
        )
        return name + f"<ul>{''.join(items)}</ul>" * bool(traits)

    def _members(self, cluster: int, count: int) -> str:
        if not count:
            return ""
        size, central = self.result.sizes[cluster], self.explanation.central(cluster, count)
        which = "All" if size <= count else f"The most typical {count:,} of"
        names = chips(display_names(self.result.hypergraph, "vertex", central))
        summary = f"{which} {counted(size, self.words.vertex)}"
        return f"<details><summary>{summary}</summary>{names}</details>"


def _fair_share(sizes: Array, total: int) -> int:
    """The most that may be taken from each of `sizes`, if the sum is to stay within `total`."""
    ascending = np.sort(sizes)
    shares = (total - (ascending.cumsum() - ascending)) // np.arange(len(sizes), 0, -1)
    return int(np.minimum(shares, ascending).max())


def for_notebook(result: Clustering) -> str:
    """A summary and the largest groups."""
    groups = Groups(result)
    summary = f"<p><strong>{groups.headline()}.</strong> {groups.verdict()}</p>"
    rows = table(groups.headings(), islice(groups.rows(), _NOTEBOOK_ROWS), "groups")
    rest = f"<p>These are the largest {_NOTEBOOK_ROWS}.</p>" * (result.k > _NOTEBOOK_ROWS)
    return f"<div>{summary}{rows}{rest}</div>"
