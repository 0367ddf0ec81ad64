"""What a picture is made of. `svg` draws these for the page, and `plots` with Matplotlib."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from hycut.base.arrays import Array
from hycut.tasks.explanation.markup import GREY

# Sizes are in pixels of a square picture with this side, which is about a phone's width.
SIDE = 400

# The size of the lettering, and the mean width of a character as a share of that.
FONT, CHARACTER = 11, 0.62


class Axis(NamedTuple):
    """It runs from `start` at the left or the bottom to `end`."""

    start: float
    end: float
    label: str = ""
    ticks: Mapping[float, str] = {}


class Dots(NamedTuple):
    """Points, with what each says under the pointer and, if it has one, its cluster."""

    places: Array
    colors: Sequence[str]
    radius: float
    titles: Sequence[str]
    clusters: Sequence[int] = ()


class Rule(NamedTuple):
    """A line right across the picture, where `axis` has the value `at`."""

    axis: Literal["x", "y"]
    at: float
    color: str = GREY
    dotted: bool = True


class Text(NamedTuple):
    """Plain text. If it is `strong`, it stands out from whatever lies beneath."""

    x: float
    y: float
    text: str
    align: Literal["left", "center", "right"] = "center"
    strong: bool = False


class Shades(NamedTuple):
    """Cells that fill the picture from the top down, with an opacity each and a colour a column."""

    opacities: Array
    colors: Sequence[str]


class Picture(NamedTuple):
    """`margin` is the room at the left for lettering."""

    title: str
    x: Axis
    y: Axis
    marks: Sequence[Dots | Rule | Text | Shades]
    margin: float = 0


class Tile(NamedTuple):
    """A treemap's rectangle: its left, top, width and height in the unit square, and its text."""

    box: tuple[float, float, float, float]
    color: str
    heading: str
    detail: str
