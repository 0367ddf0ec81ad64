"""Pieces of messages."""

import re
from collections.abc import Iterable
from typing import Any, SupportsInt

from hycut.base.errors import quoted

_IRREGULAR = {"vertex": "vertices", "person": "people"}


def listing(names: Iterable[object], limit: int = 30) -> str:
    """Users' names in a message: quoted, and not too many."""
    names = list(names)
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(map(quoted, names[:limit])) + more


def counted(count: SupportsInt, noun: str) -> str:
    """Such as "1 row" or "1,200 rows"."""
    return f"{int(count):,} {noun if count == 1 else plural(noun)}"


def plural(noun: str) -> str:
    """By the regular rules of English, but for two nouns."""
    if noun in _IRREGULAR:
        return _IRREGULAR[noun]
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if re.search("([sxz]|[cs]h)$", noun) else f"{noun}s"


def extent(hypergraph: Any) -> str:
    """Such as "4 vertices, 2 edges and 5 pins"."""
    edges, pins = counted(hypergraph.n_edges, "edge"), counted(hypergraph.n_pins, "pin")
    return f"{counted(hypergraph.n_vertices, 'vertex')}, {edges} and {pins}"
