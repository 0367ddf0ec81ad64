"""The options for features and further relations, shared by cluster, embed and propagate."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from hycut.base.errors import InputError
from hycut.cli.inputs import Source
from hycut.cli.terminal import say

if TYPE_CHECKING:
    from hycut.base.hypergraph import Hypergraph
    from hycut.base.ids import Ids
    from hycut.tasks.relations.weighing import Relation

Repeated = Annotated[list[str] | None, Parameter(json_list=False)]


@Parameter(name="*", group=Group("Features and further relations"))
@dataclass(frozen=True, kw_only=True)
class Further:
    """What else is known of the vertices.

    Parameters
    ----------
    features
        A table of the vertices' categories, numbers or short texts, with their ids in the first
        column or in one called like the input's. It may add vertices that are in no edge.
    feature
        A column to use as a feature, of --features or else of the input; repeat for more.
    relation
        Another column of edges in the input; repeat for more.
    relation_file
        Another file of edges among the same vertices, read with the same options; repeat for more.
    relation_weight
        How much the input counts, then each --relation, each --relation-file and the features:
        give it once for each. By default that is learnt.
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
        if (of_input or self.relation) and not file.is_dir() and not _can_read_twice(file):
            raise InputError("--feature and --relation read the input again; save it to a file.")
        if self.relation and source.edge is None:
            raise InputError("--relation is another column of edges, so give --edge as well.")
        first = source
        if of_input and source.format == "table":
            first = replace(source, ignore=[*(source.ignore or ()), *of_input])
        graphs = {source.edge or file.name: first.read(file, **more)}
        for column in self.relation or ():
            # These options are about the first column of edges.
            own = replace(source, edge=column, edge_name=None, weight=None, edge_split=None)
            graphs[_unused(column, graphs)] = own.read(file)
        for other in self.relation_file or ():
            graphs[_unused(other.name, graphs)] = source.read(other)
        main = next(iter(graphs.values()))
        return {
            "hypergraph": graphs if len(graphs) > 1 else main,
            "features": self._features(file, source, main),
            "relation_weights": self.relation_weight,
        }

    def _features(self, file: Path, source: Source, main: "Hypergraph") -> Any:
        if self.features is None and not self.feature:
            return None
        from hycut.sources.features.reading import read_features
        from hycut.sources.files.options import Options

        reading: dict[str, Any] = {"encoding": source.encoding, "decimal": source.decimal}
        reading |= {"missing": source.missing, "bins": source.bins}
        key, columns = None, tuple(self.feature or ())
        if self.features is None:
            if (key := source.id or source.vertex) is None or source.split:
                raise InputError(
                    "--feature needs one vertex to a row, in the column that --vertex or --id "
                    "names. Otherwise, give the features in a file of their own with --features."
                )
            reading |= {"separator": source.separator, "sheet": source.sheet}
        known = main.vertex_ids, main.attributes.origin.vertex
        table, is_apart = self.features or file, self.features is not None
        return read_features(table, *known, key, columns, Options(**reading), is_apart)


NOTHING_FURTHER = Further()


def vertex_ids_in(data: dict[str, Any]) -> list["Ids"]:
    """Those of each hypergraph that `Further.read` gave."""
    graphs = data["hypergraph"]
    return [one.vertex_ids for one in (graphs.values() if isinstance(graphs, dict) else [graphs])]


def say_counted(relations: tuple["Relation", ...]) -> None:
    if relations:
        from hycut.tasks.explanation.naming import shown

        say(f"Weights: {', '.join(f'{shown(one.name)} {one.weight:.2g}' for one in relations)}.")


def _can_read_twice(file: Path) -> bool:
    return str(file) != "-" and (file.is_file() or not file.exists())


def _unused(name: str, taken: dict[str, Any]) -> str:
    return f"{name} ({len(taken) + 1})" if name in taken else name
