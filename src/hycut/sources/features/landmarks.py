"""Edges for vertices that are points in many dimensions, such as the embeddings of texts.

Such columns are correlated, so ranges of each would count the same evidence many times. Instead,
some points are landmarks, and each vertex joins the edges of those nearest to it (Chen and Cai
2011). While every point can be a landmark, these are the edges of nearest neighbours.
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

_ROWS_AT_A_TIME = 1 << 14


@serial_blas()
def landmark_edges(points: Array) -> tuple[Any, Array]:
    """A matrix of vertices x landmarks, and the landmarks. A row of NaN joins no edge."""
    known, rng = np.flatnonzero(~np.isnan(points).all(axis=1)), generator(None)
    drawn = rng.permutation(known)
    coordinates = _principal_coordinates(points, np.sort(drawn[:_SAMPLE]))
    if not coordinates.shape[1]:
        return sparse.csr_array((len(points), 0), dtype=bool), known[:0]
    landmarks = np.sort(drawn[:_MOST_LANDMARKS])
    count = min(_NEAREST, max(2, int(np.sqrt(len(landmarks)))))
    edges = nearest(coordinates[known], coordinates[landmarks], count)
    pins = np.ones(edges.size, bool), (known.repeat(count), edges.ravel())
    return sparse.csr_array(pins, shape=(len(points), len(landmarks))), landmarks


def _principal_coordinates(points: Array, sample: Array) -> Array:
    """The standardised points on their principal axes, each shrunk by its share of noise.

    If no axis has more variance than independent columns would give it, which is Marchenko and
    Pastur's limit, there are none: noise has near neighbours too, but they mean nothing.
    """
    masked = np.ma.masked_invalid(points[sample])
    centre, spread = masked.mean(axis=0).filled(0), masked.std(axis=0).filled(0)
    spread[spread == 0] = np.inf

    def standardized(rows: Array) -> Array:
        return np.nan_to_num((rows - centre) / spread)

    drawn = standardized(points[sample])
    if len(drawn) < drawn.shape[1]:
        _, lengths, axes = np.linalg.svd(drawn, full_matrices=False)
        variances, axes = lengths**2 / len(drawn), axes.T
    else:
        variances, axes = np.linalg.eigh(drawn.T @ drawn / len(drawn))
    aspect = drawn.shape[1] / len(drawn)
    limit = (1 + np.sqrt(aspect)) ** 2
    if variances.max() < _MARGIN * limit:
        return np.empty((len(points), 0))
    noise = limit * np.clip(np.median(variances) / max(aspect, 1), 1e-9, 1)
    axes = axes[:, variances > noise] * np.sqrt(1 - noise / variances[variances > noise])
    blocks = np.array_split(points, 1 + len(points) // _ROWS_AT_A_TIME)
    coordinates = np.concatenate([standardized(block) @ axes for block in blocks])
    # Far from the centre the direction says more than the distance, and outliers are drawn in.
    lengths = np.linalg.norm(coordinates, axis=1, keepdims=True)
    return coordinates / np.hypot(lengths, np.median(lengths[sample]) / 2).clip(1e-300)
