"""How central each vertex and each edge is."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hycut.base.arrays import Array, frozen
from hycut.base.errors import ConvergenceError, InputError, choose, whole_number
from hycut.base.hypergraph import Hypergraph, check_hypergraph
from hycut.base.names import Kind, id_columns, to_frame
from hycut.base.threads import serial_blas
from hycut.linalg.eigen.perron import perron_vectors
from hycut.tasks.explanation.figures import highest
from hycut.tasks.seeds import tolerance

# The matrix is formed only if it has at most this many entries for each pin.
_PAIRS_PER_PIN = 32


@dataclass(frozen=True, eq=False, repr=False)
class Centrality:
    """How central each vertex and each edge is.

    Attributes
    ----------
    hypergraph : Hypergraph
    method : str
    values : array aligned with ``hypergraph.vertices``
        They are not negative, and sum to 1.
    edge_values : array aligned with ``hypergraph.edges``
        The sum of `values` over an edge's vertices, each times its pin weight.
    residual : float
        Relative, and for the worst component.
    n_products : int
        Each costs two passes over the pins.
    """

    hypergraph: Hypergraph
    method: str
    values: Array
    edge_values: Array
    residual: float
    n_products: int

    def columns(self, of: str = "vertices", count: int | None = None) -> dict[str, Any]:
        """The columns of `to_frame`, which need no pandas."""
        kinds: dict[str, tuple[Kind, Array]] = {
            "vertices": ("vertex", self.values),
            "edges": ("edge", self.edge_values),
        }
        kind, values = choose("kind", of, kinds)
        order = highest(values, len(values) if count is None else whole_number("count", count))
        return {**id_columns(self.hypergraph, kind, order), "centrality": values[order]}

    def top_vertices(self, count: int = 10) -> Array:
        """The ids of the most central vertices, from the very most."""
        return self.columns("vertices", count)["vertex"].array

    def top_edges(self, count: int = 10) -> Array:
        """The ids of the most central edges, from the very most."""
        return self.columns("edges", count)["edge"].array

    def to_frame(self, of: str = "vertices") -> Any:
        """A pandas frame of the "vertices" or the "edges", most central first."""
        return to_frame(self.columns(of))

    def __repr__(self) -> str:
        top = self.top_vertices(3).tolist()
        return f"Centrality({self.method}, top vertices {top}, residual {self.residual:.1e})"


def centrality(
    hypergraph: Hypergraph,
    method: str = "eigenvector",
    *,
    alpha: float | None = None,
    tol: float = 1e-9,
    max_steps: int = 100_000,
) -> Centrality:
    """Rank the vertices and the edges by importance.

    Parameters
    ----------
    hypergraph : Hypergraph
    method : {"eigenvector", "pagerank"}
        The first is Bonacich's (1991): a vertex scores by its edges and an edge by its vertices,
        which makes the leading eigenvector of ``H diag(weights) H^T``. Each connected component has
        its own, scaled to sum to the component's share of the degrees. The second is
        ``hycut.pagerank(hypergraph, method="linear")``.
    alpha : float in (0, 1), default 0.15
        PageRank's probability of a restart.
    tol : float
        The relative residual to reach.
    max_steps : int
        The most products that the eigenvector may take.

    Raises
    ------
    ConvergenceError
        If `tol` is not reached. Its `partial` is the result so far.

    Examples
    --------
    >>> hg = Hypergraph({"lunch": ["amy", "bob", "carl"], "call": ["carl", "dan"]})
    >>> centrality(hg).values.round(3).tolist()
    [0.236, 0.236, 0.382, 0.146]
    >>> centrality(hg).top_edges(1).tolist()
    ['lunch']
    """
    check_hypergraph(hypergraph)
    tol, max_steps = tolerance(tol), whole_number("max_steps", max_steps)
    if choose("method", method, {"eigenvector": False, "pagerank": True}):
        values, residual, n_products = _pagerank(hypergraph, 0.15 if alpha is None else alpha, tol)
    elif alpha is not None:
        raise InputError('alpha belongs to the method "pagerank".')
    else:
        values, residual, n_products = _eigenvector(hypergraph, tol, max_steps)
    edge_values = hypergraph.by_edge.dot(values)
    result = Centrality(
        hypergraph, method, frozen(values), frozen(edge_values), residual, n_products
    )
    if not residual <= tol:
        raise ConvergenceError(
            f"Centrality stopped at a residual of {residual:.1e} after {n_products:,} products, "
            f"short of tol={tol:g}. Raise tol or max_steps.",
            result,
        )
    return result


def _eigenvector(hypergraph: Hypergraph, tol: float, max_steps: int) -> tuple[Array, float, int]:
    by_edge, by_vertex = hypergraph.by_edge, hypergraph.by_vertex
    weights = hypergraph.weights / (hypergraph.weights.max(initial=0) or 1)
    if not (degrees := by_vertex.dot(weights)).any():
        raise InputError("No vertex lies in an edge of positive weight, so none is central.")
    components = hypergraph.components.astype(np.intp)

    def multiply(vector: Array) -> Array:
        return by_vertex.dot(by_edge.dot(vector) * weights)

    def formed() -> Any:
        if np.square(by_edge.sizes, dtype=float).sum() > _PAIRS_PER_PIN * hypergraph.n_pins:
            return None
        return by_vertex.to_scipy().multiply(weights).tocsr() @ by_edge.to_scipy()

    with serial_blas():
        vector, residual, n_products = perron_vectors(multiply, formed, components, tol, max_steps)
    sums, shares = np.bincount(components, vector), np.bincount(components, degrees / degrees.sum())
    return vector * (shares / np.where(sums > 0, sums, 1))[components], residual, n_products


def _pagerank(hypergraph: Hypergraph, alpha: float, tol: float) -> tuple[Array, float, int]:
    from hycut.tasks.pagerank import pagerank

    try:
        found = pagerank(hypergraph, alpha=alpha, tol=tol, method="linear")
    except ConvergenceError as error:
        found = error.partial
    return found.values.copy(), found.gap, found.n_steps
