"""Where a command's result goes."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from hycut.base.errors import InputError, require
from hycut.base.output import FilePath, check_output
from hycut.cli.terminal import output_turn
from hycut.sources.files.names import container_of

Output = Annotated[
    Path | None,
    Parameter(
        name=["--output", "-o"],
        allow_leading_hyphen=True,
        help="The file to write: .csv, .tsv, .parquet, .arrow or .xlsx, optionally compressed. "
        "Default: CSV on standard output.",
    ),
]


def check_outputs(
    output: Path | None, /, *inputs: FilePath | list[Path] | None, **others: Path | None
) -> None:
    """Refuse, before any work, whatever would stop the results from being written.

    That is a place that cannot be written, an output that would replace an input or another
    output, or a missing extra. Each of `inputs` is a path, a list of them or None. `others` are
    further outputs, by the name of their option.
    """
    given = [path for some in inputs for path in (some if isinstance(some, list) else [some])]
    files = ["/dev/stdin" if str(path) == "-" else path for path in given if path]
    if any(container_of(path) == "xlsx" for path in files):
        require("python_calamine", "xlsx")
    taken: dict[str, str] = {}
    for name, path in {"output": output or Path("-"), **others}.items():
        if path is None:
            continue
        option, piped = "--" + name.replace("_", "-"), str(path) == "-"
        if not piped:
            check_output(path, files)
        if container_of(path) == "xlsx":
            require("xlsxwriter", "xlsx")
        # Some file systems ignore letter case.
        place = str(Path("/dev/stdout" if piped else path).resolve()).lower()
        if (first := taken.setdefault(place, option)) != option:
            where = "standard output" if piped else path
            raise InputError(f"{first} and {option} would both go to {where}; give each a file.")


def write_result(columns: Mapping[str, Any], output: Path | None, backend: str = "cpu") -> None:
    """Write a table whose columns are `Ids`, arrays or sequences, all of one length."""
    from hycut.sources.writing import write_table

    with turn_for(output):
        write_table(columns, output, backend)


def write_vertices(
    hypergraph: Any,
    columns: Mapping[str, Any],
    output: Path | None,
    backend: str = "cpu",
    positions: Any = None,
) -> None:
    """Write the ids and any names of the vertices, or of those at `positions`, then `columns`."""
    from hycut.base.names import id_columns

    write_result({**id_columns(hypergraph, "vertex", positions), **columns}, output, backend)


def turn_for(output: Path | None) -> contextlib.AbstractContextManager[None]:
    """Hold the progress line back while a result goes to standard output."""
    return output_turn() if output is None or str(output) == "-" else contextlib.nullcontext()
