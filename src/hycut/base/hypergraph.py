"""The hypergraph."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hycut.base import editing, validation
from hycut.base.arrays import Array, frozen, offsets_of
from hycut.base.attributes import Attributes
from hycut.base.components import components
from hycut.base.errors import InputError, quoted
from hycut.base.ids import Ids, are_gaps, number
from hycut.base.incidence import unpack_matrix
from hycut.base.names import names_of
from hycut.base.nested import by_position, flatten
from hycut.base.rows import Rows

# Flags in `Hypergraph.directions`. A vertex on both sides of an edge has both.
TAIL, HEAD = 1, 2

Edges = Iterable[Iterable[Hashable]] | Mapping[Any, Iterable[Hashable]]


class Hypergraph:
    """Vertices, and weighted edges that each join any number of them. It never changes.

    A vertex repeated in an edge counts once. Repeated edges add up. An edge with fewer than two
    vertices, or of weight 0, is kept but connects nothing.

    Parameters
    ----------
    edges : iterable of iterables of vertex ids, or a mapping from edge id to them
        Ids are any hashable values. None and NaN only pad a short edge, and are no vertices.
    weights : sequence of floats, or a mapping from edge id to float, optional
    pin_weights : iterable of iterables of floats, optional
        How strongly each vertex belongs to each edge, laid out like `edges`.
    vertices : iterable of ids, optional
        All the vertices in order, isolated ones included. By default, integers are taken in
        ascending order and other ids as they first appear.

    Attributes
    ----------
    by_edge, by_vertex : Rows
        The vertices of each edge, in the order given, and the edges of each vertex, by position.
        Their values are the pin weights.
    weights : array, shape (n_edges,)
    directions : uint8 array aligned with `pins`, or None
        The flags `TAIL` and `HEAD`, if the hypergraph is directed.
    vertex_weights : array, shape (n_vertices,), or None
    attributes : Attributes

    Examples
    --------
    >>> hg = Hypergraph([["amy", "bob"], ["bob", "carl", "dan"]], weights=[2, 1])
    >>> hg
    Hypergraph(4 vertices, 2 edges, 5 pins)
    >>> hg.vertices.tolist()
    ['amy', 'bob', 'carl', 'dan']
    """

    by_edge: Rows
    vertex_ids: Ids
    edge_ids: Ids
    weights: Array
    directions: Array | None
    vertex_weights: Array | None
    attributes: Attributes

    def __init__(
        self,
        edges: Edges,
        weights: ArrayLike | Mapping[Any, float] | None = None,
        *,
        pin_weights: Iterable[Iterable[float]] | Mapping[Any, Iterable[float]] | None = None,
        vertices: Iterable[Hashable] | None = None,
    ) -> None:
        sizes, members = flatten(edges, "edges", sort_sets=pin_weights is None)
        edge_ids = Ids(edges.keys() if isinstance(edges, Mapping) else range(len(sizes)))
        values = None
        if pin_weights is not None:
            value_sizes, values = flatten(by_position(pin_weights, edge_ids), "pin_weights")
            if not np.array_equal(sizes, value_sizes):
                raise InputError("pin_weights must hold one number for each vertex of each edge.")
        offsets, (distinct, pins) = offsets_of(sizes), number(members)
        if (gaps := are_gaps(distinct)).any():
            filled = ~gaps[pins]
            offsets, values = offsets_of(filled)[offsets], values and list(compress(values, filled))
            distinct, pins = number(list(compress(members, filled)))
        vertex_ids = Ids(distinct if vertices is None else vertices)
        if vertices is not None:
            if (twice := vertex_ids.find(vertex_ids.array) != np.arange(len(vertex_ids))).any():
                raise InputError(
                    f"Vertex {quoted(vertex_ids[int(twice.argmax())])} is listed twice."
                )
            pins = vertex_ids.locate(distinct.tolist(), "vertex")[pins]
        weights = by_position(weights, edge_ids)
        self._build(offsets, pins, vertex_ids, edge_ids, weights, values)

    @classmethod
    def from_incidence(cls, matrix: Any, weights: ArrayLike | None = None) -> Self:
        """From a SciPy sparse or dense matrix of vertices x edges. Ids are 0, 1, 2, ...

        Entries other than 0 and 1 become pin weights. Pass ``matrix != 0`` to ignore them.

        Examples
        --------
        >>> Hypergraph.from_incidence(np.array([[1, 0], [1, 1], [0, 1]])).members(1).tolist()
        [1, 2]
        """
        rows, rows_are_edges = unpack_matrix(matrix)
        by_edge = rows if rows_are_edges else rows.transposed()
        ids = Ids(range(by_edge.n_columns)), Ids(range(by_edge.n_rows))
        self = cls.__new__(cls)
        self._build(
            by_edge.offsets,
            by_edge.indices,
            *ids,
            weights,
            by_edge.values,
            by_vertex=None if rows_are_edges else rows,
        )
        return self

    @classmethod
    def from_arrays(
        cls,
        offsets: ArrayLike,
        pins: ArrayLike,
        vertices: Any,
        edges: Any = None,
        *,
        weights: ArrayLike | None = None,
        pin_weights: ArrayLike | None = None,
        directions: ArrayLike | None = None,
        vertex_weights: ArrayLike | None = None,
        attributes: Attributes | None = None,
        copy: bool = True,
        distinct: bool = False,
        add_repeats: bool = False,
    ) -> Self:
        """From compressed rows: edge ``e`` holds ``pins[offsets[e]:offsets[e + 1]]``.

        Parameters
        ----------
        offsets : integer array, shape (n_edges + 1,)
            Where each edge starts in `pins`, then the number of pins.
        pins : integer array
            Positions in `vertices`.
        vertices, edges : sequences of distinct ids, such as ``range(n)``
            By default the edges count from 0.
        weights, vertex_weights : arrays, optional
            A number for each edge, and for each vertex.
        pin_weights : array aligned with `pins`, optional
            How strongly each vertex belongs to its edge.
        directions : array aligned with `pins`, optional
            1 for a tail, 2 for a head and 3 for both.
        attributes : Attributes, optional
            Another hypergraph's `attributes`, to carry along.
        copy : bool
            If false, int64 offsets and 32-bit pins are shared, and you must never change them.
        distinct : bool
            Promise that no edge lists a vertex twice, which saves the search.
        add_repeats : bool
            Add up the pin weights of a vertex that an edge lists twice. By default they must agree.
        """
        offsets, pins = np.array(offsets, copy=copy or None), np.array(pins, copy=copy or None)
        edge_ids = Ids(range(max(offsets.size - 1, 0)) if edges is None else edges)
        self = cls.__new__(cls)
        self._build(
            offsets,
            pins,
            Ids(vertices),
            edge_ids,
            weights,
            pin_weights,
            directions,
            vertex_weights,
            attributes,
            distinct=distinct,
            add_repeats=add_repeats,
        )
        return self

    @classmethod
    def from_pairs(
        cls,
        vertex_of_pin: ArrayLike,
        edge_of_pin: ArrayLike,
        vertices: Any,
        edges: Any,
        **options: Any,
    ) -> Self:
        """From the position in `vertices` and in `edges` of each pin, in any order.

        Parameters
        ----------
        vertex_of_pin, edge_of_pin : integer arrays, shape (n_pins,)
            Positions in `vertices` and in `edges`.
        vertices, edges : sequences of distinct ids, such as ``range(n)``
        **options
            Those of `from_arrays` but `copy`, with per-pin arrays in the order of the pairs.
        """
        edges = Ids(edges)
        validation.check_count("edges", len(edges))
        owners = validation.checked_indices(edge_of_pin, len(edges), "edge")
        validation.check_count("unordered pins", len(owners))
        order = Rows.grouping(owners, len(edges))
        per_pin = {name: options.pop(name, None) for name in ("pin_weights", "directions")}
        for name, values in {"pins": vertex_of_pin, **per_pin}.items():
            if values is not None:
                if np.shape(values) != owners.shape:
                    raise InputError(f"Expected {len(owners):,} {name}, not {np.size(values):,}.")
                options[name] = np.asarray(values).take(order.indices)
        return cls.from_arrays(order.offsets, vertices=vertices, edges=edges, copy=False, **options)

    def _build(
        self,
        offsets: Array,
        pins: Array,
        vertex_ids: Ids,
        edge_ids: Ids,
        weights: Any,
        pin_weights: Any,
        directions: Any = None,
        vertex_weights: Any = None,
        attributes: Attributes | None = None,
        by_vertex: Rows | None = None,
        distinct: bool = False,
        add_repeats: bool = False,
    ) -> None:
        """Check everything, merge repeated pins and set the fields. Every constructor ends here."""
        n_vertices, n_edges = len(vertex_ids), len(edge_ids)
        validation.check_count("vertices", n_vertices)
        validation.check_count("edges", n_edges)
        pins = validation.checked_indices(pins, n_vertices, "vertex")
        offsets = validation.checked_offsets(offsets, len(pins))
        if len(offsets) != n_edges + 1:
            raise InputError(f"There are {n_edges:,} edge ids for {len(offsets) - 1:,} edges.")

        def name_edge(edge: int) -> str:
            return f"Edge {quoted(edge_ids[edge])}"

        def name_vertex(vertex: int) -> str:
            return f"Vertex {quoted(vertex_ids[vertex])}"

        def name_pin(pin: int) -> str:
            edge = int(offsets.searchsorted(pin, "right")) - 1
            return f"{name_vertex(int(pins[pin]))} in edge {quoted(edge_ids[edge])}"

        if weights is not None:
            weights = validation.checked_weights(weights, n_edges, "edge", name_edge)
        if pin_weights is not None:
            pin_weights = validation.checked_weights(pin_weights, len(pins), "pin", name_pin)
        if vertex_weights is not None:
            vertex_weights = validation.checked_weights(
                vertex_weights, n_vertices, "vertex", name_vertex
            )
        if directions is not None:
            if np.shape(directions) != pins.shape or not np.isin(directions, range(4)).all():
                raise InputError("directions must hold the flags TAIL and HEAD for each pin.")
            directions = np.array(directions, np.uint8)

        by_edge = Rows(offsets, pins, n_vertices, pin_weights)
        # Transposing sorts, so whichever side came from a transpose shows repeats side by side.
        if not distinct and validation.has_repeats(
            by_edge if by_vertex else (by_vertex := by_edge.transposed())
        ):
            by_edge, directions = validation.merged(by_edge, directions, add_repeats, name_pin)
            by_vertex = None

        if by_vertex:
            vars(self)["by_vertex"] = by_vertex
        vars(self).update(
            by_edge=by_edge,
            vertex_ids=vertex_ids,
            edge_ids=edge_ids,
            weights=frozen(np.ones(n_edges)) if weights is None else weights,
            directions=None if directions is None else frozen(directions),
            vertex_weights=vertex_weights,
            attributes=Attributes() if attributes is None else attributes,
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A Hypergraph cannot be changed; build a new one.")

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            vars(self)[name] = frozen(value) if isinstance(value, np.ndarray) else value

    def __repr__(self) -> str:
        counts = f"{self.n_vertices:,} vertices, {self.n_edges:,} edges, {self.n_pins:,} pins"
        return f"Hypergraph({counts})"

    @cached_property
    def by_vertex(self) -> Rows:
        return self.by_edge.transposed()

    @property
    def vertices(self) -> Array:
        """The vertex ids. Every per-vertex result is aligned with them."""
        return self.vertex_ids.array

    @property
    def edges(self) -> Array:
        """The edge ids."""
        return self.edge_ids.array

    @property
    def names(self) -> Array | None:
        """Each vertex's display name, or None where it has none. None if no vertex has one."""
        return None if self.vertex_names is None else self.vertex_names.array

    @cached_property
    def vertex_names(self) -> Ids | None:
        return names_of(self.vertex_ids, self.attributes.vertices)

    @cached_property
    def edge_names(self) -> Ids | None:
        return names_of(self.edge_ids, self.attributes.edges)

    @property
    def n_vertices(self) -> int:
        return self.by_edge.n_columns

    @property
    def n_edges(self) -> int:
        return self.by_edge.n_rows

    @property
    def n_pins(self) -> int:
        return len(self.pins)

    @property
    def offsets(self) -> Array:
        """Where each edge starts in `pins`, then `n_pins`."""
        return self.by_edge.offsets

    @property
    def pins(self) -> Array:
        """The vertices of all edges end to end, as positions in `vertices`."""
        return self.by_edge.indices

    @property
    def pin_weights(self) -> Array | None:
        """A weight for each of `pins`, or None if there are none."""
        return self.by_edge.values

    @property
    def sizes(self) -> Array:
        """The number of vertices in each edge."""
        return self.by_edge.sizes

    @cached_property
    def connecting(self) -> Array:
        """Whether each edge connects anything: it has weight, and two pins that have weight."""
        return frozen((self.weights > 0) & (self._weighted_pins().sizes > 1))

    @cached_property
    def components(self) -> Array:
        """The connected component of each vertex, numbered from 0. Isolated ones count."""
        rows = self._weighted_pins()
        transpose = self.by_vertex if rows is self.by_edge else None
        return frozen(components(rows, self.connecting, transpose))

    def _weighted_pins(self) -> Rows:
        if self.pin_weights is None or self.pin_weights.all():
            return self.by_edge
        return self.by_edge.keep_entries(self.pin_weights > 0)

    def members(self, edge: Hashable) -> Array:
        """The ids of the vertices in the edge with this id."""
        (e,) = self.edge_ids.locate([edge], "edge")
        return self.vertices[self.pins[self.offsets[e] : self.offsets[e + 1]]]

    def incidence(self) -> Any:
        """The incidence matrix, vertices x edges, as a SciPy CSR array of pin weights or ones."""
        return self.by_vertex.to_scipy()

    def add(
        self,
        edges: Edges = (),
        weights: ArrayLike | Mapping[Any, float] | None = None,
        *,
        pin_weights: Iterable[Iterable[float]] | Mapping[Any, Iterable[float]] | None = None,
        vertices: Iterable[Hashable] = (),
    ) -> Self:
        """A hypergraph with further edges and vertices, which come after those already there.

        Parameters
        ----------
        edges : iterable of iterables of vertex ids, or a mapping from new edge ids to them
            Edges without ids are numbered on from the rest. Unknown vertices are added.
        weights, pin_weights : optional
            Those of the new edges, as for the constructor.
        vertices : iterable of ids
            Further vertices, which need not be in any edge.

        Examples
        --------
        >>> Hypergraph([["amy", "bob"]]).add([["bob", "carl"]], vertices=["dan"])
        Hypergraph(4 vertices, 2 edges, 4 pins)
        """
        more = Hypergraph(edges, weights, pin_weights=pin_weights)
        return editing.joined(self, more, isinstance(edges, Mapping), Ids(dict.fromkeys(vertices)))

    def remove(self, *, edges: Iterable[Hashable] = (), vertices: Iterable[Hashable] = ()) -> Self:
        """A hypergraph without the edges and vertices that have these ids.

        Examples
        --------
        >>> hg = Hypergraph({"lunch": ["amy", "bob"], "demo": ["amy", "bob", "carl"]})
        >>> hg.remove(edges=["lunch"], vertices=["amy"]).members("demo").tolist()
        ['bob', 'carl']
        """
        keep_vertices, keep_edges = np.ones(self.n_vertices, bool), np.ones(self.n_edges, bool)
        keep_vertices[self.vertex_ids.locate(vertices, "vertex")] = False
        keep_edges[self.edge_ids.locate(edges, "edge")] = False
        return self.restrict(keep_vertices, keep_edges)

    def restrict(self, vertices: Array | None = None, edges: Array | None = None) -> Self:
        """The part on the vertices and edges where the given Boolean masks are true.

        Edges lose their other vertices but are kept, however few remain.
        """
        return editing.restricted(self, vertices, edges)


def is_distributed(hypergraph: object) -> bool:
    """Whether this is one rank's part of a hypergraph."""
    return hasattr(type(hypergraph), "incidence_on_grid")


def check_hypergraph(hypergraph: object) -> None:
    """Say how to make a hypergraph, if this is something else."""
    if not isinstance(hypergraph, Hypergraph):
        if is_distributed(hypergraph):
            raise InputError("This does not run distributed; it needs the whole hypergraph.")
        raise InputError(
            f"Expected a Hypergraph, not {type(hypergraph).__name__}. Make one with "
            "hycut.Hypergraph, Hypergraph.from_incidence or hycut.read."
        )
