"""Calling a cluster by what it holds, and the vertices and edges by what they are."""

import re
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from hycut.base.hypergraph import Hypergraph
from hycut.base.names import Kind, display_names
from hycut.tasks.explanation.figures import Explanation

NAMED_BY, _CANDIDATES = 3, 12
_SAMPLE, _LONGEST = 200, 48

# A figure is worth a remark if it is this many times what is usual.
NOTABLE = 1.25

# What parts the column from the value in an edge such as "milk=1" or "age < 18".
_RELATION = re.compile(r"(?<=.)(?:=| [<>]=? | in \[)")

# An id with a digit and at most one other word, such as "A101" or "order 17", describes nothing.
_CODE = re.compile(r"(?=.*\d)\S*( \S+)?")

# A heading such as "InvoiceNo" or "customer_id" is a noun and then one of these.
_SUFFIX = re.compile(r" (id|no|nr|num|number|key|name)$")


class Vocabulary(NamedTuple):
    """What one vertex and one edge are called, and whether their ids or names say anything.

    With `edges_are_values`, the vertices are a table's rows.
    """

    vertex: str
    edge: str
    vertices_describe: bool
    edges_describe: bool
    edges_are_values: bool


def vocabulary(hypergraph: Hypergraph) -> Vocabulary:
    origin = hypergraph.attributes.origin
    vertices = _sample(hypergraph, "vertex", hypergraph.n_vertices)
    edges = _sample(hypergraph, "edge", hypergraph.n_edges)
    is_table = origin.categorical or (bool(edges) and all(map(_RELATION.search, edges)))
    vertex, edge = ("row", "value") if is_table else ("item", "edge")
    return Vocabulary(
        _noun(origin.vertex) or vertex,
        _noun(origin.edge) or edge,
        _describe(vertices),
        is_table or _describe(edges),
        is_table,
    )


def cluster_name(of: Explanation, cluster: int, words: Vocabulary) -> str:
    """Its central vertices or, if those are rows or mere codes, its telling edges or features."""
    names: list[Hashable] = []
    if words.edges_are_values or (words.edges_describe and not words.vertices_describe):
        names = [name for name, *_ in telling_edges(of, cluster, NAMED_BY)]
    if not names and not words.vertices_describe:
        marks = [name for name, *_ in telling_features(of, cluster, NAMED_BY)]
        # A column's name is given once for all its words.
        columns = [name.partition(": ")[0] + ": " for name in marks]
        names = [name.removeprefix(columns[i - 1] * (i > 0)) for i, name in enumerate(marks)]
    names = names or display_names(of.hypergraph, "vertex", of.central(cluster, NAMED_BY))
    return "; ".join(dict.fromkeys(map(shown, names)))


def telling_edges(of: Explanation, cluster: int, count: int) -> list[tuple[str, float, float]]:
    """The names of characteristic edges, with their shares of the cluster and of all clusters."""
    edges, *shares = of.characteristic(cluster, _CANDIDATES)
    names = map(shown, display_names(of.hypergraph, "edge", edges))
    found: dict[str, tuple[str, float, float]] = {}
    for name, inside, overall in zip(names, *shares, strict=True):
        # Two values of one column would read as a contradiction.
        found.setdefault(_RELATION.split(name)[0], (name, inside, overall))
    return list(found.values())[:count]


def telling_features(of: Explanation, cluster: int, count: int) -> list[tuple[str, float, float]]:
    """The same for the words and values, but only those that are notably commoner there."""
    found = [] if of.of_features is None else telling_edges(of.of_features, cluster, count)
    return [(name, here, whole) for name, here, whole in found if here > NOTABLE * whole + 0.02]


def shown(name: Hashable, limit: int = _LONGEST) -> str:
    """A user's id or name as short, printable text."""
    if not (text := str(name)[: limit + 1]).isprintable():
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def _sample(hypergraph: Hypergraph, kind: Kind, count: int) -> list[str]:
    positions = np.arange(0, count, 1 + count // _SAMPLE)
    return list(map(shown, display_names(hypergraph, kind, positions)))


def _describe(names: list[str]) -> bool:
    return 2 * sum(bool(_CODE.fullmatch(name)) for name in names) < len(names)


def _noun(heading: str) -> str:
    """Such as "stock code" for "StockCode", or "" if the heading names no kind of thing."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[-_.\s]+", " ", heading).lower()
    noun = _SUFFIX.sub("", f" {words}").strip()
    is_noun = re.fullmatch(r"[a-z][a-z ]{1,23}", noun) and noun not in (
        "vertex",
        "vertices",
        "edges",
    )
    return re.sub(r"(?<![sui])s$", "", re.sub(r"ies$", "y", noun)) if is_noun else ""
