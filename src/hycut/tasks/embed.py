"""`hycut.embed`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from hycut.base.arrays import Array, Rng, frozen, generator
from hycut.base.backends.choice import BackendLike, incidence_of
from hycut.base.backends.seam import Block
from hycut.base.errors import InputError, LimitError, choose, whole_number
from hycut.base.hypergraph import Hypergraph
from hycut.base.names import id_columns, to_frame
from hycut.base.threads import serial_blas
from hycut.linalg.eigen.solve import with_fixed_signs
from hycut.tasks.clustering.cluster import (
    check_joint_options,
    for_projection,
    linearized,
    linearized_relations,
)
from hycut.tasks.clustering.core import Core
from hycut.tasks.clustering.textbook import Textbook
from hycut.tasks.eigenmaps.spectra import Spectra
from hycut.tasks.eigenmaps.toning import toned_core
from hycut.tasks.relations.joining import Hypergraphs, are_several, join
from hycut.tasks.relations.weighing import Relation, Weights, weigh

if TYPE_CHECKING:
    from hycut.base.costs import CostLike

# Coordinates are looked at one by one, so they need more accuracy than clustering does.
_CARE = 30

# Each component takes a whole column while the eigenvectors are sought.
_MOST_COMPONENTS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """Coordinates for the vertices of a hypergraph.

    Attributes
    ----------
    hypergraph : Hypergraph
    coordinates : array, shape (n_vertices, dimensions)
        Zeros for a vertex that is not `placed`.
    placed : Boolean array, shape (n_vertices,)
        False for isolated vertices and stray fragments.
    eigenvalues : array, shape (dimensions,)
    method : str
    relations : tuple of Relation
        If there were features or several hypergraphs: each one's name, weight and a remark.
    """

    hypergraph: Hypergraph
    coordinates: Array
    placed: Array
    eigenvalues: Array
    method: str
    relations: tuple[Relation, ...] = ()

    def columns(self) -> dict[str, Array]:
        """The coordinates by name, ``x1``, ``x2``, ..., with NaN for vertices that have none."""
        filled = np.where(self.placed, self.coordinates.T, np.nan)
        return {f"x{number}": column for number, column in enumerate(filled, 1)}

    def to_frame(self) -> Any:
        """A pandas frame with a row for each vertex."""
        return to_frame({**id_columns(self.hypergraph), **self.columns()})

    def __repr__(self) -> str:
        n_vertices, dimensions = self.coordinates.shape
        return f"Embedding({n_vertices:,} vertices in {dimensions} dimensions, {self.method})"


def embed(
    hypergraph: Hypergraphs,
    dimensions: int = 2,
    *,
    features: Any = None,
    relation_weights: Weights | None = None,
    cost: "CostLike" = "all-or-nothing",
    method: str | Textbook = "auto",
    backend: BackendLike = None,
    rng: Rng = None,
) -> Embedding:
    """Place the vertices in space so that those which share edges lie close together.

    The coordinates are the lowest eigenvectors of Zhou's Laplacian after the first, divided by the
    root of the degrees (Belkin and Niyogi 2003), each with a mean square of 1. If they crowd onto
    small dangling sets, those of a regularised Laplacian are used.

    Parameters
    ----------
    hypergraph : Hypergraph, or a list or dict of them
        Several are relations among the same vertices, and are joined on their ids.
    dimensions : int
    features, relation_weights : optional
        As for `cluster`.
    cost : name or object from `hycut.costs`
    method : "auto", "textbook" or Textbook
        The textbook method gives the eigenvectors as they are, by default from the second on.
    backend : "cpu", "mpi", "cuda" or an object from `hycut.backends`
    rng : int or numpy.random.Generator, optional
        For the eigensolver's start.

    Examples
    --------
    >>> path = Hypergraph([[0, 1], [1, 2], [2, 3], [3, 4]])
    >>> abs(embed(path, 1).coordinates.ravel().round(2)).tolist()
    [1.29, 0.91, 0.0, 0.91, 1.29]
    """
    dimensions, rng = whole_number("dimensions", dimensions), generator(rng)
    if not isinstance(method, Textbook):
        method = choose("method", method, {"auto": "auto", "textbook": Textbook()})  # type: ignore[assignment]
    whole: Any = hypergraph
    relations: tuple[Relation, ...] = ()
    with serial_blas():
        if are_several(hypergraph, features, relation_weights):
            check_joint_options(method, backend)
            whole = (joined := join(hypergraph, features)).hypergraph
            joined = linearized_relations(joined, cost)
            relations, (graph, projected, _), _ = weigh(
                joined, relation_weights, dimensions + 1, rng
            )
        else:
            graph, projected = linearized(whole, cost)
        if isinstance(method, Textbook):
            incidence, name = incidence_of(graph, backend), "textbook"
            textbook = for_projection(method, projected)
            rows, placed, values = textbook.embed(incidence, (2, dimensions + 1), rng)
        else:
            core = toned_core(graph, None, projected, backend)
            incidence, placed = core.source, core.placed
            rows, values, name = _eigenmap(core, dimensions, rng)
    space = incidence.vertices
    arrays = space.deliver(with_fixed_signs(rows, space)), space.deliver(placed), values
    coordinates, placed, values = map(frozen, arrays)
    return Embedding(whole, coordinates, placed, values[-rows.shape[1] :], name, relations)


def _eigenmap(core: Core, dimensions: int, rng: np.random.Generator) -> tuple[Block, Array, str]:
    if dimensions >= core.n_vertices:
        raise InputError(
            f"{core.n_vertices:,} joined vertices have fewer than {dimensions:,} dimensions."
        )
    if core.n_components > _MOST_COMPONENTS:
        raise LimitError(
            f"There are {core.n_components:,} components of like size, and the limit is "
            f"{_MOST_COMPONENTS:,}. They have no place relative to each other; embed one at a time."
        )
    space, xp = core.space, core.space.xp
    basis, regularized = Spectra(core, rng).polished(dimensions + 1, _CARE)
    name = "regularised eigenvectors" if regularized else "eigenvectors"
    chosen = slice(1, dimensions + 1)
    rows = xp.hstack([_contrasts(core, basis.null, chosen.stop), basis.vectors])
    rows = rows[:, chosen].astype(float)
    rows *= (core.placed / xp.sqrt(xp.where(core.placed, core.expansion.degrees, 1.0)))[:, None]
    mean_squares = space.summed(xp.einsum("ij,ij->j", rows, rows)) / core.n_vertices
    return rows / xp.maximum(xp.sqrt(mean_squares), 1e-300), basis.values[chosen], name


def _contrasts(core: Core, null: Block, count: int) -> Block:
    """The null space in a basis that starts with the constant and gives each component a place."""
    if (n_components := null.shape[1]) < 2:
        return null
    ranks, count = core.ranks * core.placed, min(count, n_components)
    roots = np.sqrt(core.space.totals_by(ranks, core.expansion.degrees, n_components))
    waves = np.cos(np.pi / n_components * np.outer(np.arange(n_components) + 0.5, np.arange(count)))
    return core.space.combine(null, np.linalg.qr(roots[:, None] * waves)[0])
