"""The notation for meta-paths and meta-graphs, such as ``paper-(author & venue)-paper``."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hycut.base.errors import InputError, LimitError, quoted
from hycut.sources.layout.sample import name_key

MAX_TYPES = 32

_SIGNS = "-", "(", ")", "&", ""


class Link(NamedTuple):
    """A step from one type of node to another."""

    source: str
    target: str


class Branches(NamedTuple):
    """Routes between the same two nodes, all of which must be present."""

    routes: tuple["Route", ...]


Route = tuple[Link | Branches, ...]


def type_key(name: object) -> str:
    """What types are compared by. Signs count as spaces, so ``co_author`` finds "Co-author"."""
    return name_key(re.sub(r"[-_()&]", " ", str(name)))


def parse(path: str) -> Route:
    """The steps of a path that ends at the type where it starts."""
    if not isinstance(path, str):
        raise InputError(f"A meta-path is text like 'paper-author-paper', not {quoted(path)}.")
    tokens = [token for part in re.split(r"([-()&])", path) if (token := part.strip())]
    if sum(token not in _SIGNS or token == "(" for token in tokens) > MAX_TYPES:
        raise LimitError(f"The meta-path {quoted(path)} is past the limit of {MAX_TYPES} types.")
    tokens = ["", *reversed(tokens)]

    def take(expected: str | None = None) -> str:
        """The next token: the sign `expected`, or else a type."""
        token = tokens.pop()
        if token in _SIGNS if expected is None else token != expected:
            wanted = {None: "a type", "": "the end"}.get(expected, repr(expected))
            found = quoted(token) if token else "its end"
            raise InputError(
                f"The meta-path {quoted(path)} has {found} in place of {wanted}. "
                "Write it like 'paper-author-paper' or 'paper-(author & venue)-paper'."
            )
        return type_key(token)

    def series() -> tuple[str, Route, str]:
        first = last = take()
        steps: list[Link | Branches] = []
        while tokens[-1] == "-":
            take("-")
            inner: list[tuple[str, Route, str]] = []
            while tokens[-1] == ("&" if inner else "("):
                tokens.pop()
                inner.append(series())
            if inner:
                take(")")
                take("-")
            source, last = last, take()
            routes = [(Link(source, a), *route, Link(b, last)) for a, route, b in inner]
            steps.append(Branches(tuple(routes)) if inner else Link(source, last))
        return first, tuple(steps), last

    first, route, last = series()
    take("")
    if first != last or not route:
        raise InputError(
            f"The meta-path {quoted(path)} must lead back to the type where it starts, "
            "as 'paper-author-paper' does."
        )
    return route


def links_of(route: Route) -> Iterator[Link]:
    """Every link on the route. The first leaves its start."""
    for step in route:
        if isinstance(step, Link):
            yield step
        else:
            for branch in step.routes:
                yield from links_of(branch)
