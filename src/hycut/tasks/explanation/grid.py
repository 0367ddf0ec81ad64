"""The incidence matrix in order of the clusters, reduced to a size that does not grow with it."""

from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.errors import InputError
from hycut.base.progress import progress
from hycut.tasks.explanation.figures import Explanation
from hycut.tasks.explanation.ties import ratio

_CELLS = 160


class Grid(NamedTuple):
    """The incidence matrix in cells, with edges down and vertices across.

    Attributes
    ----------
    shades : array, shape (rows, columns)
        From 0 for no pin to 1 for the densest cells.
    clusters : array, shape (columns,)
        The cluster in the middle of each column, or -1.
    vertices, edges : arrays
        The order of each, by position.
    bounds : array, shape (k + 1,)
        Where each cluster starts, and the last ends, as a share of the width.
    mixed_from : float
        As a share of the height, where the edges start that have no majority in one cluster.
    """

    shades: Array
    clusters: Array
    vertices: Array
    edges: Array
    bounds: Array
    mixed_from: float


def grid(of: Explanation) -> Grid:
    """Vertices go by cluster and edges by their main one, those that keep to it most first."""
    hypergraph, overlap = of.hypergraph, of.overlap
    if not hypergraph.n_edges:
        raise InputError("The hypergraph has no edges to draw; the clusters go by features alone.")
    progress("Ordering the incidence matrix")
    loyalty = np.nan_to_num(ratio(of.ties.inside, of.ties.total))
    vertices = _ordered(np.where(of.labels < 0, of.k, of.labels), -loyalty)
    mixed = 2 * overlap.at_home <= hypergraph.sizes
    purity = overlap.at_home / np.maximum(hypergraph.sizes, 1)
    # Sorting the mixed edges by cluster too would draw a diagonal even through pure noise.
    edges = _ordered(np.where(mixed, of.k, overlap.homes), -purity)

    rows, columns = _cells(edges), _cells(vertices)
    heights, widths = np.bincount(rows), np.bincount(columns)
    cell_of_pin = (rows * len(widths)).repeat(hypergraph.sizes) + columns[hypergraph.pins]
    counts = np.bincount(cell_of_pin, minlength=len(heights) * len(widths))
    density = counts.reshape(len(heights), -1) / np.outer(heights, widths)
    # A few crowded cells, such as a hub's, must not wash out the rest.
    shades = np.minimum(density / np.quantile(density[density > 0], 0.99), 1) ** 0.6
    clusters = of.labels[vertices[widths.cumsum() - (widths + 1) // 2]]
    bounds = np.append(0, of.sizes.cumsum()) / hypergraph.n_vertices
    return Grid(shades, clusters, vertices, edges, bounds, 1 - float(mixed.mean()))


def _ordered(groups: Array, keys: Array) -> Array:
    """Positions by group and then by key. Ties keep their order."""
    return np.argsort(groups + (keys - keys.min()) / (2 * np.ptp(keys) or 1), kind="stable")


def _cells(order: Array) -> Array:
    """The cell of each item, when the ordered items are dealt evenly into cells."""
    cells = np.empty(len(order), np.uint16)
    cells[order] = np.arange(len(order)) * min(_CELLS, len(order)) // len(order)
    return cells
