"""Flattening a few thousand points onto a plane so that neighbours stay together."""

import numpy as np

from hycut.base.arrays import Array
from hycut.base.jit import lean_kernel
from hycut.base.threads import parallel

_NEIGHBORS = 15

# Stages of descent: steps, how much attraction is exaggerated, and momentum. The last
# loosens the groups, so that their points do not hide each other.
_STAGES = (80, 10.0, 0.5), (110, 1.0, 0.85), (40, 0.75, 0.85)

# Unchecked, groups fly so far apart that each is drawn as a speck.
_GRAVITY = 0.03


def _principal_plane(points: Array) -> Array:
    """The points along their two directions of greatest spread."""
    centred = np.pad(points - points.mean(axis=0), ((0, 0), (0, 1)))
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]


def tsne(points: Array, rng: np.random.Generator) -> Array:
    """t-SNE (van der Maaten and Hinton 2008), with equal affinity for each point's nearest few.

    Every pair repels at every step, so time grows with the square of the number of points.
    """
    n = len(points)
    n_neighbors = min(_NEIGHBORS, max(n // 10, 1))
    # The jitter parts equal points, which would otherwise all choose the same neighbours.
    points = points + 1e-3 * points.std() * rng.standard_normal(points.shape)
    distances = np.einsum("ij,ij->i", points, points) - 2 * points @ points.T
    np.fill_diagonal(distances, np.inf)
    nearest = distances.argpartition(n_neighbors - 1, axis=1)[:, :n_neighbors]

    start = _principal_plane(points)
    plane = np.ascontiguousarray(0.01 * start.T / (start.std() or 1), np.float32)
    velocity, repulsion = np.zeros_like(plane), np.empty((3, n), np.float32)
    for steps, exaggeration, momentum in _STAGES:
        # Points that the last stage pressed onto one spot could never part again.
        plane += rng.normal(0, 0.1 * min(plane.std(), 1), plane.shape)
        for _ in range(steps):
            parallel(_repel, n, *plane, *repulsion, work=n * n // 8)
            pulls = plane.take(nearest, axis=1) - plane[:, :, None]
            pulls /= 1 + pulls[0] ** 2 + pulls[1] ** 2
            drawn = np.array([np.bincount(nearest.ravel(), axis.ravel(), n) for axis in pulls])
            attraction = (pulls.sum(axis=2) - drawn) / (2 * n_neighbors)
            force = attraction + repulsion[:2] * (n / exaggeration / (repulsion[2].sum() - n))
            velocity = momentum * velocity + force - _GRAVITY / np.sqrt(n) * plane
            plane += velocity
    return plane.T.astype(float)


@lean_kernel
def _repel(
    start: int, stop: int, x: Array, y: Array, push_x: Array, push_y: Array, closeness: Array
) -> None:
    """The inner loop runs over the outputs, so it vectorises without reordering any sum."""
    one = np.float32(1)
    for i in range(start, stop):
        push_x[i] = push_y[i] = closeness[i] = 0
    for j in range(len(x)):
        from_x, from_y = x[j], y[j]
        for i in range(np.uint64(start), np.uint64(stop)):
            dx, dy = x[i] - from_x, y[i] - from_y
            near = one / (one + dx * dx + dy * dy)
            push_x[i] += near * near * dx
            push_y[i] += near * near * dy
            closeness[i] += near
