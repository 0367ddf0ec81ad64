"""Exact nearest neighbours: by a k-d tree in few dimensions, and by matrix products in many."""

import numpy as np

from hycut.base.arrays import Array
from hycut.base.errors import LimitError
from hycut.base.jit import lean_kernel
from hycut.base.progress import progress
from hycut.base.threads import parallel, serial_blas, thread_count

# Past this, a tree visits so many leaves that comparing all pairs is quicker.
TREE_DIMENSIONS = 10

# Pairs times coordinates: some minutes of work.
MAX_COMPARISONS = 2 * 10**13

# A tile of distances stays in the second-level cache.
_TILE_ROWS, _TILE_COLUMNS = 128, 512
_BATCH = 1 << 15


def neighborhoods(points: Array, size: int) -> Array:
    """For each point, a row of `size` positions: its own, then its neighbours, nearest first."""
    found = np.empty((len(points), size), np.uint32)
    (_by_tree if points.shape[1] <= TREE_DIMENSIONS else _by_products)(points, found)
    # Among copies of itself, a point may have come later or not at all.
    own = np.arange(len(points), dtype=np.uint32)
    late = np.flatnonzero(found[:, 0] != own)
    others = np.argsort(found[late] == own[late, None], axis=1, kind="stable")[:, :-1]
    found[late, 1:] = np.take_along_axis(found[late], others, axis=1)
    found[:, 0] = own
    return found


def _by_tree(points: Array, found: Array) -> None:
    from scipy.spatial import KDTree

    size = found.shape[1]
    # A tree cannot part copies, so each query would scan them all; `size` of each are enough.
    members = np.flatnonzero(_earlier_copies(points) < size)
    tree = KDTree(points[members], leafsize=24, balanced_tree=False)
    # In the tree's own order, one query after another walks the same nodes.
    order = np.append(members[tree.indices], np.delete(np.arange(len(points)), members))
    workers = thread_count() if len(points) > 2000 else 1
    for first in range(0, len(points), _BATCH):
        progress(f"Finding neighbours: {first / len(points):.0%}")
        rows = order[first : first + _BATCH]
        found[rows] = members[tree.query(points[rows], size, workers=workers)[1]]


def _earlier_copies(points: Array) -> Array:
    """How many equal points come before each."""
    counts = np.zeros(len(points), np.int64)
    if len(np.unique(points[:, 0])) > len(points) - 100:
        return counts
    order, places = np.lexsort(points.T), np.arange(len(points))
    fresh = np.append(True, np.diff(points[order], axis=0).any(axis=1))
    counts[order] = places - np.maximum.accumulate(places * fresh)
    return counts


def _by_products(points: Array, found: Array) -> None:
    count, width = points.shape
    if count**2 * max(width, 32) > MAX_COMPARISONS:
        raise LimitError(
            f"Comparing all pairs of {count:,} points in {width:,} dimensions is past the limit. "
            f"Reduce them to {TREE_DIMENSIONS} dimensions, where a tree is used, or take a sample."
        )
    points = points - np.median(points[:: count // 1000 + 1], axis=0)
    found[:] = nearest(points, points, found.shape[1])


def nearest(points: Array, targets: Array, size: int) -> Array:
    """For each point, the positions of the `size` nearest `targets`, by comparing it with all."""
    count, columns = len(points), np.arange(0, len(targets), _TILE_COLUMNS)
    found = np.empty((count, size), np.uint32)
    # |y|^2 - 2 x.y ranks the neighbours y of x, and with one more column it is one product.
    targets = np.column_stack([-2 * targets, np.einsum("ij,ij->i", targets, targets)])
    queries = np.column_stack([points, np.ones(count)])

    def search(start: int, stop: int, tiles: range) -> None:
        for first in tiles[start:stop]:
            own = queries[first : first + _TILE_ROWS]
            scores = np.full((len(own), size), np.inf)
            best = np.zeros(scores.shape, np.uint32)
            # In sorted data, a walk towards the points would beat the best so far at every step.
            for column in columns[np.abs(columns - first).argsort(kind="stable")].tolist():
                _keep_least(own @ targets[column : column + _TILE_COLUMNS].T, column, scores, best)
            order = np.argsort(scores, axis=1, kind="stable")
            found[first : first + _TILE_ROWS] = np.take_along_axis(best, order, axis=1)

    step = _TILE_ROWS * thread_count() * max(1, 10**7 // targets.size)
    with serial_blas():
        for first in range(0, count, step):
            progress(f"Finding neighbours: {first / count:.0%}")
            tiles = range(first, min(first + step, count), _TILE_ROWS)
            parallel(search, len(tiles), tiles, work=len(tiles) * targets.size)
    return found


@lean_kernel
def _keep_least(tile: Array, first: int, scores: Array, best: Array) -> None:
    """Offer each row of `tile` to that row's heap, which has its worst score on top."""
    size = scores.shape[1]
    for row in range(len(tile)):
        worst, hits = scores[row, 0], 0
        for column in range(tile.shape[1]):  # vectorised, and usually all that is needed
            hits += tile[row, column] < worst
        for column in range(tile.shape[1] if hits else 0):
            score = tile[row, column]
            if score < worst:
                place, child = 0, 1
                while child < size:
                    child += child + 1 < size and scores[row, child + 1] > scores[row, child]
                    if scores[row, child] <= score:
                        break
                    scores[row, place], best[row, place] = scores[row, child], best[row, child]
                    place, child = child, 2 * child + 1
                scores[row, place], best[row, place] = score, first + column
                worst = scores[row, 0]
