"""The spectrum, the map and the incidence matrix of a clustering, each described once."""

from typing import Literal

import numpy as np

from hycut.base.arrays import Array, generator
from hycut.base.names import display_names
from hycut.base.threads import serial_blas
from hycut.report.marks import (
    CHARACTER,
    FONT,
    SIDE,
    Axis,
    Dots,
    Picture,
    Rule,
    Shades,
    Text,
)
from hycut.tasks.clustering.result import Clustering
from hycut.tasks.eigenmaps.spectra import Spectra
from hycut.tasks.eigenmaps.toning import toned_core
from hycut.tasks.explanation.grid import Grid
from hycut.tasks.explanation.layout import Layout
from hycut.tasks.explanation.markup import GREY, PALETTE, Groups, color
from hycut.tasks.explanation.naming import shown

# More eigenvalues than this would take as long to find as the clustering did.
_MOST_EIGENVALUES = 29
_MOST_RUNNERS_UP = 3

_MOST_ROW_NAMES, _LONGEST_NAME = 30, 18

# A cluster's label goes where it is densest, as judged at this distance.
_REACH = 0.15
_MOST_NAMED = 12


def eigenvalues(result: Clustering) -> Array:
    """The low end of the spectrum, to beyond the k-th if that is cheap. It may be empty."""
    if len(result.eigenvalues) > result.k or result.k > _MOST_EIGENVALUES:
        return result.eigenvalues
    graph, projected, _ = result.explanation.stack
    with serial_blas():
        core = toned_core(graph, result.k, projected)
        if core.n_components > result.k:
            return np.zeros(result.k + 1)
        return Spectra(core, generator(None)).plain(max(result.k, 3)).values


def spectrum(result: Clustering, values: Array) -> Picture:
    """The eigenvalues by rank, with a line after the k-th and dotted ones after its runners-up."""
    k, count = result.k, len(values)
    ranks, levels = np.arange(1, count + 1), _round_steps(values.max(initial=0) or 1.0)
    ticks = [1, *(r for r in _round_steps(max(count, 6)) if 1 < r <= count)]
    x = Axis(0.5, 1.03 * count + 0.6, "Rank", {rank: f"{rank:.0f}" for rank in ticks})
    y = Axis(-0.03 * levels[-1], levels[-1], "Eigenvalue", {v: f"{v:.3g}" for v in levels})
    colors = np.where(ranks <= k, PALETTE[0], GREY).tolist()
    titles = [f"{rank}: {value:.3g}" for rank, value in enumerate(values, 1)]
    radius = float(np.clip(130 / max(count, 1), 2, 4))
    marks: list[Dots | Rule | Text] = [Dots(np.c_[ranks, values], colors, radius, titles)]
    if k <= count:
        align: Literal["left", "right"] = "right" if 2 * k > count else "left"
        marks += [Rule("x", k + 0.5, PALETTE[0], dotted=False)]
        marks += [Text(k + 0.5, 0.05 * levels[-1], f" k = {k} ", align, strong=True)]
    if not count:
        marks += [Text((x.start + x.end) / 2, 0.5, "The method needed no eigenvalues")]
    runners_up = result.candidates[1 : 1 + _MOST_RUNNERS_UP]
    marks += [Rule("x", other.k + 0.5) for other in runners_up if other.k < count]
    return Picture("The lowest eigenvalues", x, y, marks, margin=60)


def embedding(groups: Groups, layout: Layout) -> Picture:
    """The vertices of `layout` in their clusters' colours, with each cluster named if it fits."""
    clusters = groups.result.labels[layout.vertices]
    names = display_names(groups.result.hypergraph, "vertex", layout.vertices)
    numbers = clusters.tolist()
    titles = [f"{shown(name)}, in group {c}" for name, c in zip(names, numbers, strict=True)]
    radius = float(np.clip(55 / np.sqrt(len(names)), 2, 4.5))
    dots = Dots(layout.places, list(map(color, numbers)), radius, titles, numbers)
    shown_clusters = groups.order[np.isin(groups.order, clusters)] if groups.result.k > 1 else ()
    centres = {int(c): _densest(layout.places[clusters == c]) for c in shown_clusters}
    axis = Axis(-0.06, 1.06)
    return Picture("A map of the groups", axis, axis, [dots, *_labels(groups, centres, axis)])


def _densest(places: Array) -> Array:
    crowds = np.exp(-(((places[:200, None] - places) / _REACH) ** 2).sum(axis=2)).sum(axis=1)
    return places[crowds.argmax()]


def _labels(groups: Groups, centres: dict[int, Array], axis: Axis) -> list[Text]:
    """Every cluster gets its number, and the largest get a name too while none would be hidden."""
    line = FONT * (axis.end - axis.start) / SIDE

    def placed(cluster: int, text: str) -> tuple[float, float, float]:
        half_width, (x, y) = CHARACTER * line * len(text) / 2, centres[cluster]
        return min(max(x, axis.start + half_width), axis.end - half_width), y + line, half_width

    texts = {cluster: str(cluster) for cluster in centres}
    for cluster in list(centres)[:_MOST_NAMED]:
        longer = f"{cluster}: {shown(groups.short_name(cluster), _LONGEST_NAME)}"
        x, y, reach = placed(cluster, longer)
        others = (placed(*other) for other in texts.items() if other[0] != cluster)
        if all(
            abs(y - v) > 1.1 * line or abs(x - u) > reach + half + line for u, v, half in others
        ):
            texts[cluster] = longer
    return [Text(*placed(*own)[:2], own[1], strong=True) for own in texts.items()]


def incidence(result: Clustering, grid: Grid) -> Picture:
    """The `grid`, with a dotted line above the edges that have no majority in one cluster."""
    marks: list[Shades | Rule | Text] = [Shades(grid.shades, list(map(color, grid.clusters)))]
    marks += [Rule("y", grid.mixed_from)] * (grid.mixed_from < 1)
    edges = grid.edges if len(grid.edges) <= _MOST_ROW_NAMES else grid.edges[:0]
    names = [shown(name, _LONGEST_NAME) for name in display_names(result.hypergraph, "edge", edges)]
    marks += [Text(-0.01, (i + 0.5) / len(names), name, "right") for i, name in enumerate(names)]
    x = Axis(0, 1, "Vertices, by cluster", _numbered_columns(grid))
    y = Axis(1, 0, "" if names else "Edges, by cluster")
    margin = 6 + CHARACTER * FONT * max(map(len, names), default=3)
    return Picture("The incidence matrix, ordered by cluster", x, y, marks, margin)


def _numbered_columns(grid: Grid) -> dict[float, str]:
    """The middle of each cluster's columns, for as many clusters as have room for a number."""
    found, free_from = {}, -1.0
    for cluster, middle in enumerate(((grid.bounds[:-1] + grid.bounds[1:]) / 2).tolist()):
        half_width = 0.008 + 0.012 * len(str(cluster))
        if middle - half_width >= free_from:
            found[middle], free_from = str(cluster), middle + half_width
    return found


def _round_steps(end: float) -> list[float]:
    """At most six equal, round steps from 0 to `end` or just past it."""
    steps = 10 ** np.floor(np.log10(end / 6)) * np.array([1, 2, 5, 10])
    step = steps[steps * 6 >= end][0]
    return (step * np.arange(np.ceil(end / step - 1e-9) + 1)).tolist()
