"""The report's pictures as Matplotlib functions.

Each takes a `Clustering`, draws on `ax` or on a new figure, and returns the axes.

Examples
--------
>>> import hycut
>>> from matplotlib.figure import Figure
>>> result = hycut.cluster(hycut.planted(clusters=3, vertices=100).hypergraph, 3)
>>> spectrum(result, Figure().subplots()).get_ylabel()
'Eigenvalue'
"""

import textwrap
from typing import Any

import numpy as np

from hycut.base.errors import require
from hycut.report import pictures
from hycut.report.marks import CHARACTER, Dots, Picture, Rule, Shades, Text, Tile
from hycut.report.treemap import tiles
from hycut.tasks.clustering.result import Clustering, check_clustering
from hycut.tasks.explanation.grid import grid
from hycut.tasks.explanation.layout import layout
from hycut.tasks.explanation.markup import Groups
from hycut.tasks.explanation.tree import tree_of

__all__ = ["embedding", "incidence", "spectrum", "treemap"]

_POINTS = 7

# These settings keep users' ids from being typeset as mathematics.
_LETTERING = {"parse_math": False, "usetex": False, "size": _POINTS}
_BACKDROP = {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.8, "linewidth": 0}


def spectrum(result: Clustering, ax: Any = None) -> Any:
    """The lowest eigenvalues, with a line after the k-th and dotted ones after its runners-up."""
    ax = _axes(result, ax)
    return _draw(pictures.spectrum(result, pictures.eigenvalues(result)), ax)


def embedding(result: Clustering, ax: Any = None) -> Any:
    """A map of up to 1,500 vertices, placed by the company they keep and coloured by cluster."""
    ax = _axes(result, ax)
    ax.set_aspect("equal")
    return _draw(pictures.embedding(Groups(result), layout(result.explanation)), ax)


def incidence(result: Clustering, ax: Any = None) -> Any:
    """The incidence matrix, with vertices across and edges down, both in order of their cluster.

    Below the dotted line are the edges that have no majority in one cluster.
    """
    ax = _axes(result, ax)
    return _draw(pictures.incidence(result, grid(result.explanation)), ax)


def treemap(result: Clustering, ax: Any = None) -> Any:
    """The clusters as named tiles of their size or, if they are many, families of them."""
    ax, tree = _axes(result, ax), tree_of(result, finer=False)
    ax.set(xlim=(0, 1), ylim=(1, 0), xticks=[], yticks=[], frame_on=False)
    for tile in tiles(Groups(result), tree, tree.roots[-1]):
        _draw_tile(tile, ax)
    return ax


def _axes(result: Clustering, ax: Any) -> Any:
    check_clustering(result)
    if ax is None:
        ax = require("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]
    return ax


def _draw(picture: Picture, ax: Any) -> Any:
    x, y = picture.x, picture.y
    for mark in picture.marks:
        match mark:
            case Dots():
                area = 2.5 * mark.radius**2
                ax.scatter(*mark.places.T, s=area, c=mark.colors, alpha=0.8, linewidths=0, zorder=3)
            case Shades():
                colors = require("matplotlib.colors", "plot").to_rgba_array(mark.colors)
                image = np.tile(colors, (len(mark.opacities), 1, 1))
                image[..., 3] = mark.opacities
                extent = x.start, x.end, y.start, y.end
                ax.imshow(image, extent=extent, aspect="auto", interpolation="nearest")
            case Rule():
                line = ax.axvline if mark.axis == "x" else ax.axhline
                line(mark.at, color=mark.color, linewidth=1, linestyle=":" if mark.dotted else "-")
            case Text():
                style = {"color": "black", "bbox": _BACKDROP, "zorder": 4} if mark.strong else {}
                ax.text(*mark[:3], ha=mark.align, va="center", **_LETTERING, **style)
    ax.set_xticks(list(x.ticks), list(x.ticks.values()))
    ax.set_yticks(list(y.ticks), list(y.ticks.values()))
    ax.set(xlim=x[:2], ylim=y[:2], xlabel=x.label, ylabel=y.label)
    return ax


def _draw_tile(tile: Tile, ax: Any) -> None:
    left, top, width, height = tile.box
    patch = require("matplotlib.patches", "plot").Rectangle(
        (left, top), width, height, facecolor=(tile.color, 0.3), edgecolor="white", linewidth=2
    )
    ax.add_patch(patch)
    # The axes' size in lines of text.
    across, down = ax.bbox.size * 72 / ax.figure.dpi / _POINTS
    n_columns, n_lines = int((width * across - 1) / CHARACTER), int((height * down - 1) / 1.2)
    if n_columns > 6 and n_lines > 0:
        text = f"{tile.detail.partition(':')[0].removeprefix('Group ')}: {tile.heading}"
        lines = textwrap.wrap(text, n_columns, max_lines=n_lines, placeholder="…")
        corner = left + 0.5 / across, top + 0.5 / down
        ax.text(*corner, "\n".join(lines), va="top", **_LETTERING)
