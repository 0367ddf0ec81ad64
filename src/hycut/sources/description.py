"""A hypergraph in figures: what `hycut info` prints."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from hycut.base.arrays import Array
from hycut.base.hypergraph import Hypergraph
from hycut.base.names import Kind, display_names
from hycut.base.wording import listing


def describe(hypergraph: Hypergraph) -> dict[str, str]:
    """Headings and their texts. What the hypergraph does not have is left out."""
    degrees, components = hypergraph.by_vertex.sizes, np.bincount(hypergraph.components)
    facts = {
        "Vertices": _examples(hypergraph, "vertex", hypergraph.n_vertices),
        "Edges": _examples(hypergraph, "edge", hypergraph.n_edges),
        "Pins": f"{hypergraph.n_pins:,}",
        "Vertices per edge": _spread(hypergraph.sizes),
        "Edges per vertex": _spread(degrees),
        "Components": f"{len(components):,}, the largest of size {components.max(initial=0):,}",
        "Isolated vertices": _count(degrees == 0),
        "Edges that connect nothing": _count(~hypergraph.connecting),
        "Edge weights": _spread(hypergraph.weights if (hypergraph.weights != 1).any() else None),
        "Pin weights": _spread(hypergraph.pin_weights),
        "Vertex weights": _spread(hypergraph.vertex_weights),
        "Directed": "" if hypergraph.directions is None else "yes",
        "Vertex attributes": _fields(hypergraph.attributes.vertices.values()),
        "Edge attributes": _fields(hypergraph.attributes.edges.values()),
        "Pin attributes": _fields(hypergraph.attributes.pins.values()),
        "Metadata": _fields([hypergraph.attributes.metadata]),
    }
    return {heading: text for heading, text in facts.items() if text}


def _examples(hypergraph: Hypergraph, kind: Kind, count: int) -> str:
    first = listing(display_names(hypergraph, kind, np.arange(min(count, 3))))
    return f"{count:,} ({first}{', ...' * (count > 3)})" if count else "0"


def _count(chosen: Array) -> str:
    return f"{np.count_nonzero(chosen):,}" if chosen.any() else ""


def _spread(values: Array | None) -> str:
    if values is None or not len(values):
        return ""
    low, median, high = np.quantile(values, [0, 0.5, 1])
    return f"{low:,.10g} to {high:,.10g}, median {median:,.10g}, mean {values.mean():,.2f}"


def _fields(records: Iterable[Mapping[str, Any]]) -> str:
    return listing(sorted(set().union(*records), key=str), 8)
