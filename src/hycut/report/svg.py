"""A picture as inline SVG, which needs no plotting library and keeps text as text."""

import html
from collections.abc import Iterator
from itertools import zip_longest

import numpy as np

from hycut.report.marks import SIDE, Dots, Picture, Rule, Shades, Text

_SHADES = 12
_BOTTOM_MARGIN = 38


def svg(picture: Picture) -> str:
    parts = "".join(_Canvas(picture).parts())
    return f'<svg viewBox="0 0 {SIDE} {SIDE}" role="img" aria-label="{picture.title}">{parts}</svg>'


class _Canvas:
    def __init__(self, picture: Picture) -> None:
        self.picture, self.left = picture, picture.margin
        self.width, self.height = SIDE - self.left, SIDE - _BOTTOM_MARGIN * bool(picture.x.label)

    def x(self, value: float) -> float:
        axis = self.picture.x
        return self.left + self.width * (value - axis.start) / (axis.end - axis.start)

    def y(self, value: float) -> float:
        axis = self.picture.y
        return self.height * (axis.end - value) / (axis.end - axis.start)

    def parts(self) -> Iterator[str]:
        yield from self._axes()
        for mark in self.picture.marks:
            match mark:
                case Dots():
                    yield from self._dots(mark)
                case Shades():
                    yield from self._shades(mark)
                case Rule():
                    yield self._rule(mark)
                case Text():
                    style = f"{mark.align}{' strong' * mark.strong}"
                    yield _text(self.x(mark.x), self.y(mark.y), mark.text, style)

    def _axes(self) -> Iterator[str]:
        x, y = self.picture.x, self.picture.y
        yield f'<rect x="{self.left:.1f}" width="{self.width:.1f}" height="{self.height}"/>'
        for at, tick in x.ticks.items():
            yield _text(self.x(at), self.height + 12, tick)
        for at, tick in y.ticks.items():
            yield _text(self.left - 5, self.y(at), tick, "right")
        yield _text(self.left + self.width / 2, SIDE - 8, x.label)
        yield f'<g transform="rotate(-90)">{_text(-self.height / 2, 8, y.label)}</g>'

    def _dots(self, dots: Dots) -> Iterator[str]:
        each = zip_longest(dots.places.tolist(), dots.colors, dots.titles, dots.clusters)
        for (x, y), fill, title, cluster in each:
            place = f'cx="{self.x(x):.1f}" cy="{self.y(y):.1f}" r="{dots.radius:.1f}"'
            group = "" if cluster is None else f' data-group="{cluster}"'
            yield f'<circle {place} fill="{fill}"{group}><title>{_escape(title)}</title></circle>'

    def _rule(self, rule: Rule) -> str:
        if rule.axis == "x":
            path = f"M{self.x(rule.at):.1f} 0v{self.height}"
        else:
            path = f"M{self.left:.1f} {self.y(rule.at):.1f}h{self.width:.1f}"
        dashes = ' stroke-dasharray="2 3"' * rule.dotted
        return f'<path stroke="{rule.color}"{dashes} d="{path}"/>'

    def _shades(self, cells: Shades) -> Iterator[str]:
        """One path for each colour and shade, with a short stroke for each cell."""
        n_rows, n_columns = cells.opacities.shape
        scale = f"scale({self.width / n_columns:.4f} {self.height / n_rows:.4f}) translate(0 .5)"
        yield f'<g transform="translate({self.left:.1f}) {scale}" shape-rendering="crispEdges">'
        shades, colors = np.ceil(cells.opacities * _SHADES), np.array(cells.colors)
        for color in np.unique(colors):
            own = shades * (colors == color)
            for shade in np.unique(own[own > 0]):
                places = np.argwhere(own == shade).tolist()
                path = "".join(f"M{column} {row}h1" for row, column in places)
                yield f'<path stroke="{color}" stroke-opacity="{shade / _SHADES:.2f}" d="{path}"/>'
        yield "</g>"


def _escape(text: str) -> str:
    return html.escape(text, quote=False)


def _text(x: float, y: float, text: str, style: str = "center") -> str:
    return text and f'<text x="{x:.1f}" y="{y:.1f}" class="{style}">{_escape(text)}</text>'
