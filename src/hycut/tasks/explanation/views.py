"""What the pictures of a clustering show, reduced to a size that does not grow with the data."""

from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array, generator
from hycut.base.progress import progress
from hycut.base.threads import serial_blas
from hycut.linalg.tsne import principal_plane, tsne
from hycut.tasks.clustering.core import Core
from hycut.tasks.eigenmaps.spectra import Spectra
from hycut.tasks.eigenmaps.toning import toned_core
from hycut.tasks.explanation.figures import Explanation, highest

_POINTS = 1500
_CELLS = 160

# More would be specks, and their eigenvectors would take as long as the clustering did.
_MOST_CLUSTERS = 29

# With their rows scaled to length 1, this many eigenvectors lie on a surface already.
_FLAT = 3


class Layout(NamedTuple):
    """Some vertices by position, their places in the unit square, and how they got them.

    `eigenvalues` are those of Zhou's Laplacian that were found on the way, if it was that of all
    the clusters.
    """

    vertices: Array
    places: Array
    description: str
    eigenvalues: Array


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


def layout(of: Explanation) -> Layout:
    """A sample of the vertices, placed by their eigenvectors alone and never by their labels.

    Two eigenvectors tell at most three clusters apart, so more are flattened by t-SNE. Of very
    many clusters, only the largest are laid out.
    """
    progress("Laying out the vertices")
    rng, (graph, projected) = generator(None), of.linearized
    shown, few = np.arange(graph.n_vertices), of.k <= _MOST_CLUSTERS
    if not few:
        largest = np.isin(of.labels, highest(of.sizes, _MOST_CLUSTERS))
        # Clusters that share no edge can be placed only by way of the others.
        if (part := graph.restrict(largest)).connecting.any():
            graph, shown = part, shown[largest]
    with serial_blas():
        core, labels = toned_core(graph, of.k if few else None, projected), of.labels[shown]
        # Small clusters get more than their share of the sample, so that they show.
        eligible = np.flatnonzero(core.placed & (labels >= 0))
        draws = rng.exponential(np.sqrt(of.sizes[labels[eligible]]))
        vertices = rng.permutation(eligible[highest(-draws, _POINTS)])

        count = min(max(of.k, core.n_components, _FLAT), _MOST_CLUSTERS, core.n_vertices)
        points, values, name = _eigenvectors(core, vertices, count, rng)
        points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-300)
        places = principal_plane(points) if count <= _FLAT else tsne(points, rng)

    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    places = 0.5 + places / (2 * np.abs(places).max() or 1)
    description = f"{'Projection' if count <= _FLAT else 't-SNE'} of {count} {name}"
    if len(shown) < len(of.labels):
        description, values = f"{description} of the {_MOST_CLUSTERS} largest clusters", values[:0]
    return Layout(shown[vertices], places, description, values)


def _eigenvectors(
    core: Core, vertices: Array, count: int, rng: np.random.Generator
) -> tuple[Array, Array, str]:
    """Their rows for `vertices`, up to scale; the plain eigenvalues; and what they are called."""
    if core.n_components > count:
        # Whatever is constant on each component is a null vector, and a full basis could be huge.
        present, components = np.unique(core.ranks[vertices], return_inverse=True)
        rows = rng.standard_normal((len(present), count))[components]
        return rows, np.zeros(count), "eigenvectors"
    spectra = Spectra(core, rng)
    basis, name = spectra.plain(count), "eigenvectors"
    values = basis.values
    if spectra.is_crowded(count):
        basis, name = spectra.regularized(count), "regularised eigenvectors"
    rows = np.hstack([basis.null[vertices], basis.vectors[vertices]])[:, :count]
    return rows.astype(float), values, name


def grid(of: Explanation) -> Grid:
    """Vertices go by cluster, surest first, and edges by their main cluster, purest first."""
    hypergraph, overlap = of.hypergraph, of.overlap
    progress("Ordering the incidence matrix")
    margins = np.nan_to_num(of.verdict.margins, posinf=0)
    vertices = _ordered(np.where(of.labels < 0, of.k, of.labels), -margins)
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
