"""Edges for vertices that are points in many dimensions, such as the embeddings of texts.

Such columns are correlated, so ranges of each would count the same evidence many times. Instead,
some points are landmarks, and each vertex joins the edges of those nearest to it. While every point
can be a landmark, these are the edges of nearest neighbours.
"""

from typing import Any

import numpy as np
from scipy import sparse

from hycut.base.arrays import Array, generator
from hycut.base.threads import serial_blas
from hycut.sources.builders.points.neighbors import nearest

_MOST_LANDMARKS, _NEAREST = 1000, 10

# The principal axes are estimated from so many points.
_SAMPLE = 20_000

# The largest eigenvalue of noise passes its limit by up to about this factor in a finite sample.
_MARGIN = 1.05

# Points are clumped if their neighbours are nearer than chance by so many standard errors.
_SIGNIFICANT = 5

_ROWS_AT_A_TIME = 1 << 14


@serial_blas()
def landmark_edges(points: Array) -> tuple[Any, Array, bool]:
    """A matrix of vertices x landmarks, the landmarks, and whether the points are plainly clumped.

    A row of NaN joins no edge.
    """
    known, rng = np.flatnonzero(~np.isnan(points).all(axis=1)), generator(None)
    drawn = rng.permutation(known)
    coordinates, is_clumped = _coordinates(points, drawn[:_SAMPLE], rng)
    if not coordinates.shape[1]:
        return sparse.csr_array((len(points), 0), dtype=bool), known[:0], False
    landmarks = np.sort(drawn[:_MOST_LANDMARKS])
    count = min(_NEAREST, max(2, int(np.sqrt(len(landmarks)))))
    edges = nearest(coordinates[known], coordinates[landmarks], count)
    pins = np.ones(edges.size, bool), (known.repeat(count), edges.ravel())
    return sparse.csr_array(pins, shape=(len(points), len(landmarks))), landmarks, is_clumped


def _coordinates(points: Array, sample: Array, rng: np.random.Generator) -> tuple[Array, bool]:
    """The standardised points without the directions that are only noise, which may be all."""
    # Dividing first keeps the squares of huge or tiny numbers in range.
    masked = np.ma.masked_invalid(points[sample])
    unit = np.abs(masked).max(axis=0).filled(1).clip(1e-300)
    centre, spread = (masked / unit).mean(axis=0).filled(0), (masked / unit).std(axis=0).filled(0)
    spread[spread < 1e-12] = np.inf

    def standardized(rows: Array) -> Array:
        return np.nan_to_num((rows / unit - centre) / spread)

    drawn = standardized(points[sample])
    axes = None if _is_clumped(drawn[:_MOST_LANDMARKS], rng) else _signal_axes(drawn)
    blocks = map(standardized, np.array_split(points, 1 + len(points) // _ROWS_AT_A_TIME))
    coordinates = np.concatenate([block if axes is None else block @ axes for block in blocks])
    return _drawn_in(coordinates), axes is None


def _drawn_in(points: Array) -> Array:
    """Far from the centre the direction says more than the distance."""
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    return points / np.hypot(lengths, np.median(lengths) / 2).clip(1e-300)


def _is_clumped(points: Array, rng: np.random.Generator) -> bool:
    """Whether neighbours are nearer than in independent columns, and than in a Gaussian cloud.

    Columns such as principal components are uncorrelated, and show their groups only in this way.
    """

    def distances(cloud: Array) -> Array:
        cloud = _drawn_in(cloud)
        neighbors = nearest(cloud, cloud, min(4, len(cloud)))
        return np.linalg.norm(cloud - cloud[neighbors[:, -1]], axis=1)

    own, count = distances(points), len(points)
    gaussian = rng.standard_normal((count, count)) @ points / np.sqrt(count)
    return all(
        other.mean() - own.mean() > _SIGNIFICANT * np.sqrt((own.var() + other.var()) / count)
        for other in map(distances, (rng.permuted(points, axis=0), gaussian))
    )


def _signal_axes(points: Array) -> Array:
    """The principal axes, each shrunk by its share of noise.

    If none has more variance than independent columns would give it, which is Marchenko and
    Pastur's limit, there are none: noise has near neighbours too, but they mean nothing.
    """
    count, width = points.shape
    if count < width:
        _, lengths, axes = np.linalg.svd(points, full_matrices=False)
        variances, axes = lengths**2 / count, axes.T
    else:
        variances, axes = np.linalg.eigh(points.T @ points / count)
    limit = (1 + np.sqrt(width / count)) ** 2
    if variances.max() < _MARGIN * limit:
        return axes[:, :0]
    noise = limit * np.clip(np.median(variances) / max(width / count, 1), 1e-9, 1)
    return axes[:, variances > noise] * np.sqrt(1 - noise / variances[variances > noise])
