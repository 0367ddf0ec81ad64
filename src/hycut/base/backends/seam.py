"""What solvers, k-means and models may ask of a back end.

A *block* is a tall array with a row for each vertex or edge, and a *vector* is one column of it.
They stay where they live: in host memory, on a device, or split by rows across ranks. Code above
the seam may slice their columns and work on them entry by entry, through `Space.xp`. Whatever
combines rows goes through a `Space` and comes back as a small NumPy array, the same on every rank.
Branch only on those, or the ranks part ways.

A *panel* is a block of exactly `Space.panel_width` columns in the layout that the sparse product
wants. Wider blocks are multiplied a panel at a time, which also bounds the scratch memory.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from hycut.base.arrays import Array
from hycut.base.rows import Rows

Block: TypeAlias = Any
Vector: TypeAlias = Any


class Assignment(NamedTuple):
    """Each point's nearest centre and squared distance to it, and weighted totals by centre."""

    labels: Vector
    distances: Vector
    sums: Array
    weights: Array
    inertia: float


class Recurrence(NamedTuple):
    """Turns a product ``P`` into ``a (P + diagonal * current) + b current + c previous``."""

    a: float
    b: float
    c: float
    diagonal: Vector
    current: Block
    previous: Block


class Incident(NamedTuple):
    """Whole edges in host memory: all those that meet a vertex of this process.

    Several processes may hold an edge, and it is `counted` in sums by exactly one of them.
    """

    by_edge: Rows
    weights: Array
    counted: Array


class Space(Protocol):
    """The rows of blocks: `size` in all, of which this process holds the range `owned`."""

    size: int
    owned: range
    xp: Any
    panel_width: int

    def local(self, array: Array) -> Block:
        """This process's rows of a whole host array."""

    def whole(self, block: Block) -> Array:
        """Every process's rows end to end, in host memory. They may be any selection of rows."""

    def deliver(self, block: Block) -> Array:
        """The rows that the caller has ids for, in host memory: all, unless distributed."""

    def summed(self, partial: Block) -> Block:
        """The sum over processes of an array, where blocks live."""

    def incident(self, edges: Any, weights: Vector) -> Incident:
        """Hand some of each process's `Incidence.own_edges` to the owners of their vertices."""

    def on_host(self, count: int) -> "Space":
        """A space in host memory over the same processes, of which this one owns `count` rows."""

    def reserve(self, job: str, needed: float) -> None:
        """Refuse `job` if this process cannot have so many more bytes."""

    def total(self, partial: Any) -> Array:
        """The sum over processes of a small array."""

    def totals_by(self, labels: Vector, weights: Vector, count: int) -> Array:
        """The sum of the weights with each label in ``range(count)``, in float64."""

    def largest(self, partial: Any) -> Array:
        """The maximum over processes of a small array."""

    def rows(self, block: Block, indices: Array) -> Array:
        """A few rows, by their numbers in the whole."""

    def draw(self, weights: Vector, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Draw `count` rows in proportion to `weights`: the distinct rows, and how often each."""

    def panel(self, dtype: DTypeLike) -> Block:
        """A new panel, with any contents."""

    def coarse_panel(self) -> Block:
        """The same for float32 values that only `Matrix.gather` sees, and that need 3 digits."""

    def spread(self, table: Block, labels: Vector) -> Block:
        """The panel ``table[labels]``."""

    def random(self, width: int, seed: int) -> Block:
        """A float32 block, uniform on [-1, 1). A row depends only on its number and the seed."""

    def scale(self, block: Block, factors: Vector, out: Block, first: int = 0) -> None:
        """Write `block`, with each row scaled, to the columns of `out` from `first` on."""

    def fill(self, panel: Block, block: Block, factors: Vector, first: int = 0) -> None:
        """Fill `panel` with the scaled rows of ``block[:, first:]``, then zeros."""

    def gram(self, left: Block, right: Block) -> Array:
        """``left.T @ right``, in float64."""

    def combine(self, block: Block, matrix: Array, add_to: Block | None = None) -> Block:
        """``block @ matrix``: a new block, or added in place to `add_to`."""

    def rotate(self, block: Block, matrix: Array) -> None:
        """Overwrite `block` with ``block @ matrix``, for a square matrix."""

    def residual_norms(self, vectors: Block, images: Block, values: Array) -> Array:
        """The norm of each column of ``images - vectors * values``."""

    def unit_rows(self, block: Block) -> Vector:
        """Scale each nonzero row to length 1, in place. Returns the squared lengths before."""

    def assign(self, points: Block, weights: Vector, centres: Array) -> Assignment:
        """One step of k-means, on float32 points and weights."""


class Matrix(Protocol):
    """A sparse matrix whose rows are those of the space `target`."""

    @property
    def target(self) -> Space: ...

    def dot(self, vector: Vector) -> Vector:
        """The product with a float64 vector."""

    def sums(self) -> Vector:
        """The sum of the values in each row."""

    def squared(self) -> "Matrix":
        """The same matrix with each value squared."""

    def gather(
        self, panel: Block, scale: Vector, out: Block, then: Recurrence | None = None
    ) -> None:
        """For each row, sum the listed rows of `panel` times their values, and scale the sum.

        `out` may be ``then.previous``, but not `panel`.
        """


@dataclass(frozen=True)
class Incidence:
    """A hypergraph as a back end holds it.

    Attributes
    ----------
    by_edge, by_vertex : Matrix
        The incidence matrix both ways, with pin weights as values.
    weights, sizes : Vector
        Each edge's weight and its number of vertices.
    components : callable
        Takes a mask of edges, and numbers the vertices' components from 0 under those alone.
    own_edges, own_transpose : Rows, or the back end's like
        All vertices of each edge that this process owns, and their transpose if it is at hand.
    """

    by_edge: Matrix
    by_vertex: Matrix
    weights: Vector
    sizes: Vector
    components: Callable[[Vector], Vector]
    own_edges: Any
    own_transpose: Any

    @property
    def vertices(self) -> Space:
        return self.by_vertex.target

    @property
    def edges(self) -> Space:
        return self.by_edge.target

    def joining_edges(self) -> Vector:
        """Whether each edge connects anything."""
        return (self.weights > 0) & (self.sizes > 1)

    def joined_vertices(self) -> Vector:
        """Whether each vertex is in such an edge."""
        return self.by_vertex.dot(self.joining_edges().astype(float)) > 0


def maximum(space: Space, vector: Vector, least: float = 0.0) -> float:
    """The largest entry of a vector in any process, or `least` if that is larger."""
    return max(float(space.largest(vector.max() if len(vector) else least)), least)
