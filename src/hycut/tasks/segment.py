"""`hycut.segment`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hycut.base.arrays import Array, Rng, frozen, generator
from hycut.base.backends.cpu.space import CpuSpace
from hycut.base.errors import InputError, LimitError, whole_number
from hycut.base.ids import Ids
from hycut.base.progress import progress
from hycut.base.threads import serial_blas
from hycut.models.flats import Fit, fit_flats
from hycut.sources.builders.points import checked_dimension, checked_points, simplices, unit_of
from hycut.tasks.clustering.cluster import cluster
from hycut.tasks.clustering.numbering import by_size
from hycut.tasks.clustering.textbook import Textbook

# Of k (dimension + 1), the coordinates that the subspaces span together.
MAX_SPAN = 300

# How much of an average cluster a trial subspace is fitted to. Less finds the small clusters, and
# more sees through noise.
_TRIAL_SHARES = 0.5, 0.15, 0.8

# At best one simplex in k is flat. The scales are set to pass these shares of that many.
_FLAT_SHARES = 1, 1 / 4, 1 / 32

_MAX_ROUNDS, _AGREEING, _MAX_REDRAWS = 3, 3, 4

# Log-likelihoods for each point that are this close belong to one optimum.
_TIE = 0.01

# A point is wild if it is this many times further out than all but a few, too few for a cluster.
_WILD = 3

# The labels are only a start for the fit, so rough ones will do.
_SPECTRAL = Textbook(normalize_rows=True, restarts=3, tol=1e-2)


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """Points split among affine subspaces, and those subspaces.

    Attributes
    ----------
    labels : int32 array, shape (n_points,)
        From 0, the largest cluster, to ``k - 1``.
    k : int
    centers : array, shape (k, n_coordinates)
    bases : array, shape (k, dimension, n_coordinates)
        Orthonormal rows that span each cluster's best-fitting subspace from its centre.
        Outliers and repeats of a point have no say in them.
    distances : array, shape (n_points,)
        From each point to its subspace. Large ones mark outliers, or too small a `k`.
    """

    labels: Array
    k: int
    centers: Array
    bases: Array
    distances: Array

    @property
    def sizes(self) -> Array:
        """The number of points in each cluster."""
        return np.bincount(self.labels)

    def __repr__(self) -> str:
        sizes = np.array2string(self.sizes, threshold=12, separator=", ", max_line_width=200)
        typical = np.median(self.distances)
        return f"Segmentation(k={self.k}, sizes={sizes}, median distance {typical:.3g})"


def segment(points: ArrayLike, k: int, dimension: int, *, rng: Rng = None) -> Segmentation:
    """Split points among `k` affine subspaces, such as lines, planes or rigid motions.

    Hypergraphs like those of `hycut.builders.subspaces` are clustered at several scales. Each
    result is refined as a mixture of noisy subspaces, and the likeliest is kept. Edges are then
    drawn again from its clusters, for as long as that helps.

    Parameters
    ----------
    points : array, shape (n_points, n_coordinates)
        Further axes are flattened, so tracks may have the shape (n_points, n_frames, 2).
    k : int
    dimension : int
        Of the subspaces, or the largest if they differ: 1 for lines, 2 for planes, 3 for the tracks
        of rigid bodies in a video.
    rng : int or numpy.random.Generator, optional

    Examples
    --------
    >>> steps = np.arange(1.0, 7.0)[:, None]
    >>> segment(np.vstack([steps * [1, 1], steps * [1, -1] + [0, 7]]), 2, 1).labels.tolist()
    [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1]
    """
    array, k, rng = checked_points(points, None)[0], whole_number("k", k), generator(rng)
    dimension = checked_dimension(array, dimension)
    if len(array) < k * (dimension + 2):
        raise InputError(
            f"{len(array):,} points are too few for {k:,} subspaces of dimension {dimension}: "
            f"each needs {dimension + 2}."
        )
    if (span := k * (dimension + 1)) > MAX_SPAN:
        raise LimitError(
            f"k (dimension + 1) is {span:,}; the limit is {MAX_SPAN}. "
            "For more, cluster the hypergraph of subspaces or of nearest neighbours."
        )
    unit = unit_of(array)
    array = array / unit
    with serial_blas():
        used = _telling(array, k, dimension)
        # The subspaces are found from a sample, so time grows only with the last fit.
        count = min(len(used), max(2000, 30 * k * (dimension + 2)))
        sample = np.sort(rng.choice(len(used), count, replace=False))
        reduced = _principal_components(array, array[used[sample]], span)
        points, start = reduced[used], np.zeros(len(used), np.int64)
        if k > 1:
            found = _search(points[sample], k, dimension, rng)
            start = np.full(len(used), -1)
            start[sample] = np.where(found.strays, -1, found.labels)
        fit = fit_flats(points, start, k, dimension, last=True)
        labels = fit.flats.log_densities(reduced).argmax(axis=0)
        labels[used] = fit.labels
        labels = by_size(CpuSpace(len(labels)), labels, k)
        centers, bases, distances = _best_fitting(array, labels, used[~fit.strays], k, dimension)
    evidence = map(frozen, (centers * unit, bases, distances * unit))
    return Segmentation(frozen(labels), k, *evidence)


def _telling(points: Array, k: int, dimension: int) -> Array:
    """The positions of the points to fit, in an order that depends only on their coordinates.

    Copies of a point would pass for a subspace without noise, and a wild value would set the scale.
    """
    offsets = points - np.median(points[:: len(points) // 10_000 + 1], axis=0)
    keys = np.einsum("ij,j->i", offsets, generator(0).standard_normal(points.shape[1]))
    distinct = np.unique(keys, return_index=True)[1]
    squares = np.einsum("ij,ij->i", offsets, offsets)[distinct]
    inner = max(len(distinct) - max(dimension + 1, len(distinct) // 100) - 1, 0)
    near = distinct[squares <= _WILD**2 * np.partition(squares, inner)[inner]]
    return near if len(near) >= k * (dimension + 2) else np.arange(len(points))


def _principal_components(points: Array, sample: Array, count: int) -> Array:
    """The other directions hold only noise."""
    center = sample.mean(axis=0)
    if points.shape[1] <= count:
        return points - center
    return (points - center) @ _axes(sample - center, count).T


def _axes(centered: Array, count: int) -> Array:
    """The `count` directions of most variance, as orthonormal rows."""
    if len(centered) > centered.shape[1]:
        return np.linalg.eigh(centered.T @ centered)[1].T[: -count - 1 : -1]
    padded = np.pad(centered, ((0, max(count - len(centered), 0)), (0, 0)))
    return np.linalg.svd(padded, full_matrices=False)[2][:count]


def _search(points: Array, k: int, dimension: int, rng: np.random.Generator) -> Fit:
    size = dimension + 2
    count = simplices.enough(len(points), size)

    def fits(corners: Array) -> Iterator[Fit]:
        heights, ids = simplices.heights(points, corners), Ids(range(len(points)))
        for share in _FLAT_SHARES:
            progress("Fitting subspaces")
            hypergraph = simplices.hypergraph(
                corners, heights, simplices.scale_at(heights, share / k), ids
            )
            labels = cluster(hypergraph, k, cost="singletons", method=_SPECTRAL, rng=rng).labels
            yield fit_flats(points, labels, k, dimension)

    def likeliest(corners: Array) -> Fit:
        return max(fits(corners), key=lambda fit: fit.likelihood)

    starts: list[Fit] = []
    for share in _TRIAL_SHARES * _MAX_ROUNDS:
        starts.append(likeliest(simplices.on_trial_flats(points, size, share / k, count, rng)))
        best = max(starts, key=lambda fit: fit.likelihood)
        # A poor optimum is seldom found again and again.
        if sum(fit.likelihood >= best.likelihood - _TIE for fit in starts) >= _AGREEING:
            break
    for _ in range(_MAX_REDRAWS):
        redrawn = likeliest(simplices.in_groups(best.labels, size, count, rng))
        if redrawn.likelihood <= best.likelihood + _TIE:
            break
        best = redrawn
    return best


def _best_fitting(
    points: Array, labels: Array, fitted: Array, k: int, dimension: int
) -> tuple[Array, ...]:
    """Each cluster's centre and basis, from its `fitted` points, and every point's distance."""
    centers, bases = np.empty((k, points.shape[1])), np.empty((k, dimension, points.shape[1]))
    distances, fitted_labels = np.empty(len(points)), labels[fitted]
    for label in range(k):
        own = points[fitted[fitted_labels == label]]
        centers[label] = own.mean(axis=0)
        bases[label] = _axes(own - centers[label], dimension)
        own = points[members := labels == label] - centers[label]
        distances[members] = np.linalg.norm(own - own @ bases[label].T @ bases[label], axis=1)
    return centers, bases, distances
