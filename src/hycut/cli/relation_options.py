"""The options for features and further relations, shared by cluster, embed and propagate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from hycut.base.errors import InputError
from hycut.cli.inputs import Source
from hycut.cli.terminal import say
from hycut.sources.files.names import container_of

if TYPE_CHECKING:
    from hycut.base.hypergraph import Hypergraph
    from hycut.base.ids import Ids
    from hycut.tasks.relations.weighing import Relation

Repeated = Annotated[list[str] | None, Parameter(json_list=False)]


@Parameter(name="*", group=Group("Features and further relations"))
@dataclass(frozen=True, kw_only=True)
class RelationOptions:
    """What else is known of the vertices.

    Parameters
    ----------
    features
        A table of the vertices' categories, numbers or short texts, with their ids in any column.
        It may add vertices that are in no edge. Or a matrix, for the vertices 1, 2, 3, ...
    feature
        A column to use as a feature, of --features or else of the input; repeat for more.
    relation
        Another column of edges, in each --relation-file or else in the input; repeat for more.
    relation_file
        Another file of edges among the same vertices, read with the same options; repeat for more.
    relation_weight
        How much the input counts, then each further relation, then the features: give
        it once for each. By default that is learnt.
    """

    features: Path | None = None
    feature: Repeated = None
    relation: Repeated = None
    relation_file: Annotated[list[Path] | None, Parameter(json_list=False)] = None
    relation_weight: Annotated[list[float] | None, Parameter(json_list=False)] = None

    @property
    def in_use(self) -> dict[str, Any]:
        return {f"--{name.replace('_', '-')}": value for name, value in vars(self).items()}

    def files(self, source: Source) -> list[Path]:
        """Every file that these options may open."""
        own = [path for file in self.relation_file or () for path in source.files(file)]
        return own + (Source().files(self.features) if self.features else [])

    def read(self, file: Path, source: Source, **more: Any) -> dict[str, Any]:
        """The `hypergraph`, `features` and `relation_weights` for a call."""
        of_input = self.feature if self.features is None else None
        if (of_input or (self.relation and not self.relation_file)) and not _can_read_twice(file):
            raise InputError("--feature and --relation read the input again; save it to a file.")
        if self.relation and source.edge is None:
            raise InputError("--relation is another column of edges, so give --edge as well.")
        if self.features is None and not (self.feature or self.relation or self.relation_file):
            return {
                "hypergraph": source.read(file, **more),
                "relation_weights": self.relation_weight,
            }
        main = self._for_edges(file, source).read(file, **more)
        graphs = {source.edge or "edges": main}
        columns: Sequence[str | None] = self.relation or (None,)
        for other, column in product(self.relation_file or [file], columns):
            if (other, column) == (file, None) and not self.relation_file:
                continue
            own = self._for_edges(other, source)
            if column is not None:
                # These options are about the input's column of edges.
                own = replace(own, edge=column, edge_name=None, weight=None, edge_split=None)
            if other != file:
                own = replace(own, name=None)
            graphs[_unused(column or other.name, graphs)] = own.read(other)
        features = self._features(file, source, main)
        return {
            "hypergraph": graphs,
            "features": features,
            "relation_weights": self.relation_weight,
        }

    def _for_edges(self, file: Path, source: Source) -> Source:
        """`source` without the options that can only be meant for the features."""
        if self.features is not None and container_of(file) != "xlsx":
            source = replace(source, sheet=None)
        if self.features is None and not self.feature:
            return source
        if source.format != "table":
            return replace(source, missing=None, bins=None)
        taken = self.feature if self.features is None else None
        return replace(source, ignore=[*(source.ignore or ()), *(taken or ())] or None)

    def _features(self, file: Path, source: Source, main: "Hypergraph") -> Any:
        if self.features is None and not self.feature:
            return None
        from hycut.sources.features.reading import read_features
        from hycut.sources.files.options import Options

        reading: dict[str, Any] = {"encoding": source.encoding, "decimal": source.decimal}
        reading |= {"missing": source.missing, "bins": source.bins, "sheet": source.sheet}
        key, columns = None, tuple(self.feature or ())
        if self.features is None:
            if (key := source.id or source.vertex) is None or source.split:
                raise InputError(
                    "--feature needs one vertex to a row, in the column that --vertex or --id "
                    "names. Otherwise, give the features in a file of their own with --features."
                )
            reading["separator"] = source.separator
        known = main.vertex_ids, main.attributes.origin.vertex
        table, is_apart = self.features or file, self.features is not None
        return read_features(table, *known, key, columns, Options(**reading), is_apart)


NO_RELATIONS = RelationOptions()


def vertex_ids_in(data: dict[str, Any]) -> list["Ids"]:
    """Those of each hypergraph that `RelationOptions.read` gave."""
    graphs = data["hypergraph"]
    return [one.vertex_ids for one in (graphs.values() if isinstance(graphs, dict) else [graphs])]


def say_counted(relations: tuple["Relation", ...]) -> None:
    if relations:
        from hycut.tasks.explanation.naming import shown

        say(f"Weights: {', '.join(f'{shown(one.name)} {one.weight:.2g}' for one in relations)}.")


def _can_read_twice(file: Path) -> bool:
    return str(file) != "-" and (file.is_file() or file.is_dir() or not file.exists())


def _unused(name: str, taken: dict[str, Any]) -> str:
    return f"{name} ({len(taken) + 1})" if name in taken else name
