"""How every builder's command ends: by writing what it built, or by clustering it."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter

import hycut
from hycut.base.errors import InputError, whole_number
from hycut.base.output import atomic_path
from hycut.base.wording import extent
from hycut.cli.method_options import Seed
from hycut.cli.outputs import check_outputs, turn_for, write_vertices
from hycut.cli.summary import say_bound, summarize
from hycut.cli.terminal import say
from hycut.sources.files.names import unpacked_name

if TYPE_CHECKING:
    from hycut.sources.builders.built import Built

# A cost refers to edge ids, pin order and weights, which the other formats lose.
_FAITHFUL_FORMATS = "binary", "hif", "membership"


@Parameter(name="*", group=Group("Output"))
@dataclass(frozen=True, kw_only=True)
class Ending:
    """What to do with the hypergraph. A command calls `check`, builds, then calls `finish`.

    Parameters
    ----------
    output
        The file for the hypergraph (.arrow, .json, .csv, .parquet) or, with -k, for the clusters.
        Default: CSV on standard output.
    cost_output
        The file for the hypergraph's cost, if it has one. Default: NAME-cost.json for -o NAME.csv.
    k
        Split the hypergraph into this many clusters, and write those instead.
    """

    output: Annotated[
        Path | None, Parameter(name=["--output", "-o"], allow_leading_hyphen=True)
    ] = None
    cost_output: Path | None = None
    k: Annotated[int | None, Parameter(name=["--clusters", "-k"])] = None
    rng: Seed = 0

    def check(self, inputs: Iterable[Path], *, has_cost: bool) -> None:
        """Refuse, before any work, outputs that cannot be written or would replace an input."""
        from hycut.sources.formats.targets import format_to_write

        inputs = list(inputs)
        check_outputs(self.output, inputs)
        if self.cost_output is not None and (self.k is not None or not has_cost):
            raise InputError("There is no cost file to write here; leave out --cost-output.")
        if self.k is not None:
            whole_number("k", self.k)
            return
        format = format_to_write(self.output or "-", None)
        if not has_cost:
            return
        if format not in _FAITHFUL_FORMATS:
            raise InputError(
                f"The format {format!r} loses what the cost needs. "
                "End the name in .arrow, .json, .csv or .parquet."
            )
        path, output = self._cost_path(), self.output or Path("-")
        check_outputs(output, inputs, cost_output=path)
        if self.cost_output is None and path.exists() and not output.exists():
            raise InputError(f"{path} exists already. Name the cost file with --cost-output.")

    def finish(self, built: "Built") -> None:
        """Say what was built, then write it or its clusters."""
        from hycut.base.costs import AllOrNothing, as_cost

        hypergraph, plain = built.hypergraph, isinstance(as_cost(built.cost), AllOrNothing)
        say(f"Built {extent(hypergraph)}.")
        if self.k is not None:
            start = time.perf_counter()
            result = hycut.cluster(hypergraph, self.k, cost=built.cost, rng=self.rng)
            summarize(result, time.perf_counter() - start)
            write_vertices(hypergraph, {"cluster": result.labels}, self.output)
            if result.k == 2 and not plain:
                say_bound(result)
        elif plain:
            self._write(hypergraph)
        else:
            # The cost appears only once its hypergraph is whole.
            with atomic_path(path := self._cost_path()) as temporary:
                hycut.write_cost(built.cost, temporary, hypergraph)
                self._write(hypergraph)
            say(f"Its cost is in {path}. Pass that file as --cost.")

    def _write(self, hypergraph: "hycut.Hypergraph") -> None:
        with turn_for(self.output):
            hycut.write(hypergraph, self.output or "-")

    def _cost_path(self) -> Path:
        if self.cost_output is not None and str(self.cost_output) != "-":
            return self.cost_output
        if self.cost_output is not None or self.output is None or str(self.output) == "-":
            raise InputError(
                "This hypergraph comes with a cost, which needs a file. Name the hypergraph with "
                "-o or the cost file with --cost-output, or cluster at once with -k."
            )
        stem = unpacked_name(self.output).stem
        return self.output.with_name(f"{stem}-cost.json")


DEFAULT_ENDING = Ending()
