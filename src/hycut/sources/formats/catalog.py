"""Every format: its module, the options that it takes, and what it cannot hold."""

import importlib
import warnings
from collections.abc import Callable
from dataclasses import dataclass, fields
from types import ModuleType
from typing import Any

from hycut.base.errors import HycutWarning, InputError
from hycut.base.hypergraph import Hypergraph
from hycut.sources.files.options import Options


@dataclass(frozen=True)
class Format:
    """A format whose module has ``read(file, options)`` and ``write(hypergraph, stream)``.

    A table format reads data frames too. One whose `lacks` is None is never written. Unless
    `streamed`, ``write`` gets the path. `reader` names another function to read with.
    """

    module: str
    options: tuple[str, ...] = ()
    lacks: tuple[str, ...] | None = ()
    streamed: bool = True
    reader: str = "read"

    def load(self) -> ModuleType:
        return importlib.import_module(f"{__package__}.{self.module}")

    @property
    def is_table(self) -> bool:
        return "sheet" in self.options


_TABLE = "header", "separator", "decimal", "sheet"
_ASIDE = "name", "profile", *_TABLE
_RICH = "vertex weights", "directions", "attributes"
_UNPINNED = "isolated vertices", "empty edges"
_UNNAMED = "vertex ids", "edge ids"
_UNWEIGHTED = "edge weights", "pin weights", *_RICH
_MATRIX = "edge weights", "pins of weight 0", *_RICH

MEMBERSHIP_LACKS = *_UNPINNED, *_RICH
FORMATS = {
    "membership": Format(
        "membership",
        (
            "vertex",
            "edge",
            "weight",
            "pin_weight",
            "skip_negative",
            "edge_name",
            "split",
            "edge_split",
            *_ASIDE,
        ),
        MEMBERSHIP_LACKS,
        streamed=False,
    ),
    "table": Format("categorical", ("id", "ignore", "missing", "bins", "like", *_ASIDE), None),
    "list": Format(
        "edge_list",
        ("id", "ignore", "header", "separator", "sheet"),
        ("edge ids", *_UNPINNED, *_UNWEIGHTED),
    ),
    "hmetis": Format("hmetis", (), (*_UNNAMED, "pin weights", "empty edges", *_RICH[1:])),
    "matrix-market": Format("matrix_market", ("vertex", "ignore"), (*_UNNAMED, *_MATRIX)),
    "simplices": Format("simplices", (), ("edge ids", *_UNWEIGHTED), streamed=False),
    "hif": Format("hif"),
    "d4m-triples": Format("d4m_triples", ("vertex", "ignore", *_TABLE), (*_UNPINNED, *_MATRIX)),
    "d4m-table": Format("one_hot", ("vertex", "ignore", *_TABLE), _MATRIX),
    "one-hot": Format("one_hot", ("vertex", "id", "ignore", *_TABLE), None, reader="read_baskets"),
    "konect": Format("konect", (), None),
    "gmt": Format("gmt", (), None),
    "metis": Format("metis", (), None),
    "npz": Format("npz", ("vertex", "ignore"), None),
    "binary": Format("binary"),
}


def check_options(options: Options, allowed: tuple[str, ...], what: str) -> None:
    """Refuse an option that would have no effect, since its user expects one."""
    for field in fields(options):
        if getattr(options, field.name) != field.default and field.name not in allowed:
            takers = [name for name, format in FORMATS.items() if field.name in format.options]
            hint = f" It goes with the format {' or '.join(map(repr, takers))}." if takers else ""
            raise InputError(f"The option {field.name!r} does not apply to {what}.{hint}")


_HAS: dict[str, Callable[[Hypergraph], Any]] = {
    "vertex ids": lambda hypergraph: not hypergraph.vertex_ids.only_count,
    "edge ids": lambda hypergraph: not hypergraph.edge_ids.only_count,
    "edge weights": lambda hypergraph: (hypergraph.weights != 1).any(),
    "pin weights": lambda hypergraph: hypergraph.pin_weights is not None,
    "pins of weight 0": lambda hypergraph: (
        hypergraph.pin_weights is not None and not hypergraph.pin_weights.all()
    ),
    "vertex weights": lambda hypergraph: hypergraph.vertex_weights is not None,
    "directions": lambda hypergraph: hypergraph.directions is not None,
    "isolated vertices": lambda hypergraph: not hypergraph.by_vertex.sizes.all(),
    "empty edges": lambda hypergraph: not hypergraph.sizes.all(),
    "attributes": lambda hypergraph: hypergraph.attributes,
    "pin attributes": lambda hypergraph: hypergraph.attributes.pins,
}


def losses(hypergraph: Hypergraph, lacks: tuple[str, ...] | None) -> list[str]:
    """Which of the things that some form `lacks` the hypergraph has."""
    return [feature for feature in lacks or () if _HAS[feature](hypergraph)]


def warn_of_losses(lost: list[str], target: str, advice: str = "") -> None:
    """Warn that `target` leaves these things out, if there are any."""
    if lost:
        message = f"{target} leaves out this hypergraph's {', '.join(lost)}{advice}."
        warnings.warn(message, HycutWarning, stacklevel=3)
