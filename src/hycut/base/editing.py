"""Making a hypergraph from another, with more in it or less."""

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from hycut.base.arrays import Array, offsets_of
from hycut.base.attributes import Attributes
from hycut.base.errors import InputError, quoted
from hycut.base.id_sets import positions_in, union, unused_numbers
from hycut.base.ids import Ids

if TYPE_CHECKING:
    from hycut.base.hypergraph import Hypergraph

H = TypeVar("H", bound="Hypergraph")


def joined(first: H, more: "Hypergraph", keep_edge_ids: bool, further_vertices: Ids) -> H:
    """`first` followed by the edges of `more`. If it is directed, they point both ways."""
    from hycut.base.hypergraph import HEAD, TAIL

    vertex_ids = union(union(first.vertex_ids, more.vertex_ids), further_vertices)
    edge_ids = more.edge_ids if keep_edge_ids else unused_numbers(first.edge_ids, more.n_edges)
    if (taken := positions_in(first.edge_ids, edge_ids) >= 0).any():
        raise InputError(f"There is already an edge {quoted(edge_ids[int(taken.argmax())])}.")
    pins = positions_in(vertex_ids, more.vertex_ids).astype(np.uint32)[more.pins]
    n_pins = first.n_pins, more.n_pins
    n_vertices = first.n_vertices, len(vertex_ids) - first.n_vertices
    return first.from_arrays(
        np.append(first.offsets, first.n_pins + more.offsets[1:]),
        np.append(first.pins, pins),
        vertex_ids,
        union(first.edge_ids, edge_ids),
        weights=np.append(first.weights, more.weights),
        pin_weights=_end_to_end((first.pin_weights, more.pin_weights), n_pins, 1),
        directions=_end_to_end((first.directions, None), n_pins, TAIL | HEAD),
        vertex_weights=_end_to_end((first.vertex_weights, None), n_vertices, 1),
        attributes=first.attributes,
        copy=False,
        distinct=True,
    )


def restricted(whole: H, vertices: Array | None, edges: Array | None) -> H:
    """The part of `whole` where the masks are true."""
    vertices = np.ones(whole.n_vertices, bool) if vertices is None else np.asarray(vertices)
    edges = np.ones(whole.n_edges, bool) if edges is None else np.asarray(edges)
    for mask, count in ((vertices, whole.n_vertices), (edges, whole.n_edges)):
        if mask.dtype != bool or mask.shape != (count,):
            raise InputError(f"Expected a Boolean mask of length {count:,}.")
    keep = vertices[whole.pins] & np.repeat(edges, whole.sizes)
    kept = whole.by_edge.keep_entries(keep)
    return whole.from_arrays(
        offsets_of(kept.sizes[edges]),
        (np.cumsum(vertices) - 1).astype(np.uint32)[kept.indices],
        whole.vertex_ids if vertices.all() else whole.vertex_ids.take(vertices),
        whole.edge_ids.take(edges),
        weights=whole.weights[edges],
        pin_weights=kept.values,
        directions=None if whole.directions is None else whole.directions[keep],
        vertex_weights=None if whole.vertex_weights is None else whole.vertex_weights[vertices],
        attributes=whole.attributes,
        copy=False,
        distinct=True,
    )


def renamed(hypergraph: H, vertex_ids: Ids, edge_ids: Ids, attributes: Attributes) -> H:
    """The same edges under other ids, of which there must be as many."""
    other = copy.copy(hypergraph)
    vars(other).update(vertex_ids=vertex_ids, edge_ids=edge_ids, attributes=attributes)
    vars(other).pop("vertex_names", None)
    vars(other).pop("edge_names", None)
    return other


def concatenated(parts: Sequence[H], weights: Array, edge_ids: Any = None, **options: Any) -> H:
    """The edges of hypergraphs that have the same vertices, end to end and without directions."""
    n_pins = tuple(part.n_pins for part in parts)
    return parts[0].from_arrays(
        offsets_of(np.concatenate([part.sizes for part in parts])),
        np.concatenate([part.pins for part in parts]),
        parts[0].vertex_ids,
        edge_ids,
        weights=weights,
        pin_weights=_end_to_end(tuple(part.pin_weights for part in parts), n_pins, 1),
        copy=False,
        distinct=True,
        **options,
    )


def _end_to_end(
    arrays: tuple[Array | None, ...], sizes: tuple[int, ...], default: int
) -> Array | None:
    """Optional arrays end to end, with `default` in place of the absent ones unless all are."""
    if all(array is None for array in arrays):
        return None
    parts = zip(arrays, sizes, strict=True)
    return np.concatenate(
        [np.full(size, default) if part is None else part for part, size in parts]
    )
