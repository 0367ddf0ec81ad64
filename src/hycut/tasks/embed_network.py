"""`hycut.embed_network`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from hycut.base.arrays import Array, Rng, frozen, generator
from hycut.base.backends.cpu.matrix import CpuMatrix
from hycut.base.backends.cpu.space import CpuSpace
from hycut.base.errors import InputError, LimitError, real_number, whole_number
from hycut.base.ids import Ids
from hycut.base.rows import Rows
from hycut.base.threads import serial_blas
from hycut.linalg.eigen.solve import eigenpairs, with_fixed_signs
from hycut.linalg.kmeans import kmeans
from hycut.linalg.operator import Factor, Operator
from hycut.sources.builders.meta_paths.chains import Chain, counts, is_mirrored, symmetrized
from hycut.sources.builders.meta_paths.reading import load_network
from hycut.sources.builders.meta_paths.syntax import links_of, parse
from hycut.tasks.clustering.core import check_k
from hycut.tasks.clustering.numbering import by_size

MAX_COLUMNS = 2000
MAX_CELLS = 500_000_000

_TOL = 1e-3

# Rows shorter than this share of the typical length are mostly error, and are not blown up.
_SHORT_ROW = 0.1


@dataclass(frozen=True, eq=False, repr=False)
class NetworkEmbedding:
    """Coordinates for the nodes of one type in a heterogeneous network.

    Attributes
    ----------
    vertices : array of ids
    coordinates : array, shape (n_vertices, dimensions)
        In order of falling variance. Zeros for a vertex that is not `placed`.
    placed : Boolean array, shape (n_vertices,)
        False where no instance of any path starts or ends.
    eigenvalues : mapping from each path to those of its Laplacian that were used
    """

    vertex_ids: Ids
    coordinates: Array
    placed: Array
    eigenvalues: Mapping[str, Array]

    @property
    def vertices(self) -> Array:
        return self.vertex_ids.array

    def columns(self) -> dict[str, Array]:
        """The coordinates by name, ``x1``, ``x2``, ..., with NaN for vertices that have none."""
        names = (f"x{number + 1}" for number in range(self.coordinates.shape[1]))
        return dict(zip(names, np.where(self.placed, self.coordinates.T, np.nan), strict=True))

    def cluster(self, k: int, *, rng: Rng = None) -> Array:
        """Labels by k-means, from 0 for the largest cluster; -1 where a vertex is not placed."""
        check_k(k := whole_number("k", k), int(self.placed.sum()), len(self.placed))
        points, weights = self.coordinates.astype(np.float32), self.placed.astype(np.float32)
        space = CpuSpace(len(points))
        with serial_blas():
            found = kmeans(space, points, weights, k, 10, generator(rng))
        return by_size(space, np.where(self.placed, found.labels, -1), k)

    def __repr__(self) -> str:
        count, dimensions = self.coordinates.shape
        paths = ", ".join(map(repr, self.eigenvalues))
        return f"NetworkEmbedding({count:,} vertices in {dimensions} dimensions, by {paths})"


def embed_network(
    network: Any,
    paths: str | Iterable[str],
    dimensions: int = 8,
    *,
    regularization: float = 0.1,
    rng: Rng = None,
    **options: Any,
) -> NetworkEmbedding:
    """Place nodes so that those joined by many instances of the `paths` lie close together.

    Each path's counts are embedded by the low eigenvectors of their normalised Laplacian, without
    being written out (Yang et al. 2018). Rows are scaled to about length 1, so that every path has
    an equal say, and the embeddings are joined and reduced to their principal components.

    Parameters
    ----------
    network, **options
        See `hycut.builders.meta_path`.
    paths : str, or several
        Meta-paths or meta-graphs that all start and end at one type.
    dimensions : int
    regularization : float
        This share of the mean degree is added to each. With 0, the tiny components that most paths
        have take up all the dimensions.
    rng : int or numpy.random.Generator, optional
        For the eigensolver's start.

    Examples
    --------
    >>> wrote = [(1, "amy"), (2, "amy"), (2, "bob"), (3, "bob"), (4, "cy"), (5, "cy")]
    >>> embed_network({("paper", "author"): wrote}, "paper-author-paper", 1).cluster(2).tolist()
    [0, 0, 0, 1, 1]
    """
    dimensions, rng = whole_number("dimensions", dimensions), generator(rng)
    regularization = real_number("regularization", regularization, 0, 100, closed=True)
    paths = [paths] if isinstance(paths, str) or not isinstance(paths, Iterable) else list(paths)
    routes = dict(zip(paths, map(parse, paths), strict=True))
    starts = {next(links_of(route)).source for route in routes.values()}
    if len(starts) != 1:
        raise InputError("Give one or more meta-paths, which all start at the same type.")
    loaded = load_network(network, chain(*map(links_of, routes.values())), **options)
    ids = loaded.ids[starts.pop()]
    if dimensions >= len(ids):
        raise InputError(f"Cannot embed {len(ids):,} vertices in {dimensions:,} dimensions.")
    if (width := dimensions * len(routes)) > MAX_COLUMNS or width * len(ids) > MAX_CELLS:
        raise LimitError(
            f"The paths' embeddings would have {width:,} columns of {len(ids):,} vertices; the "
            f"limit is {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Ask for fewer dimensions."
        )

    blocks, eigenvalues, placed = [], {}, np.zeros(len(ids), bool)
    with serial_blas():
        for path, route in routes.items():
            operator, reached = path_laplacian(counts(loaded, route, path), regularization)
            # A chain's rank is at most its narrowest link; beyond that no eigenvector has weight.
            rank = min(factor.matrix.target.size for factor in operator.factors)
            pairs = eigenpairs(operator, min(dimensions + 1, rank), tol=_TOL, dtype="f4", rng=rng)
            blocks.append(_rows(pairs.vectors, pairs.values, reached))
            eigenvalues[path] = frozen(pairs.values)
            placed |= reached
        coordinates = _principal(np.hstack(blocks), placed, dimensions)
    return NetworkEmbedding(ids, frozen(coordinates), frozen(placed), eigenvalues)


def path_laplacian(factors: Chain, regularization: float) -> tuple[Operator, Array]:
    """The Laplacian of the symmetrised product of `factors`, and which vertices have a degree."""
    mirrored = is_mirrored(factors)
    upper = 1.0 if mirrored and len(factors) % 2 == 0 else 2.0
    applied, degrees = [], np.ones(factors[0].shape[0])
    for matrix in reversed(factors if mirrored else symmetrized(factors)):
        # Only ratios matter, and these keep every step of a long path within float32's range.
        top = matrix.data.max()
        values = None if (matrix.data == top).all() else matrix.data / top
        rows = Rows(matrix.indptr, matrix.indices, matrix.shape[1], values)
        degrees = rows.dot(degrees)
        scale = np.full(rows.n_rows, 1 / degrees.max())
        degrees *= scale
        applied.append(Factor(CpuMatrix(rows, CpuSpace(rows.n_rows)), scale))
    reached = degrees > 0
    mass = np.where(reached, degrees + regularization * degrees[reached].mean(), 1.0)
    return Operator(applied, mass, np.ones(len(mass)), upper), reached


def _rows(vectors: Array, values: Array, reached: Array) -> Array:
    """Eigenvectors weighted by how much of the counts they explain, in rows of about length 1."""
    rows = vectors * np.maximum(1 - values, 0).astype(vectors.dtype)
    rows[~reached] = 0
    squares = np.einsum("ij,ij->i", rows, rows)
    rows /= np.sqrt(squares + _SHORT_ROW**2 * squares[reached].mean())[:, None]
    return rows


def _principal(rows: Array, placed: Array, dimensions: int) -> Array:
    rows -= (rows.sum(axis=0, dtype=float) / placed.sum()).astype(rows.dtype)
    rows[~placed] = 0
    axes = np.linalg.eigh(CpuSpace(len(rows)).gram(rows, rows))[1][:, : -dimensions - 1 : -1]
    axes = np.pad(axes, ((0, 0), (0, dimensions - axes.shape[1])))
    return with_fixed_signs(rows @ axes)
