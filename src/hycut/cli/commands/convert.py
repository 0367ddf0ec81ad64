"""hycut convert"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from hycut.cli.inputs import DEFAULT_SOURCE, Source
from hycut.cli.outputs import check_outputs, turn_for
from hycut.cli.terminal import say


def convert(
    file: Path,
    /,
    output: Annotated[Path, Parameter(name=["--output", "-o"], allow_leading_hyphen=True)] = Path(
        "-"
    ),
    *,
    to: str | None = None,
    source: Source = DEFAULT_SOURCE,
) -> None:
    """Write a hypergraph in another format.

    Parameters
    ----------
    file
        The input, or - for standard input.
    output
        The file to write. Its extension gives the format: .arrow (binary, the fastest to read),
        .json (HIF), .csv, .tsv, .parquet or .xlsx (membership), .txt (list), .hgr or .mtx.
    to
        The format to write, if the extension does not give it.
    """
    from hycut.sources.files.names import companions
    from hycut.sources.formats.targets import format_to_write
    from hycut.sources.writing import write

    to, piped = format_to_write(output, to), str(output) == "-"
    for path in companions(output).values() if to == "simplices" else [output]:
        check_outputs(path, source.files(file))
    hypergraph = source.read(file)
    with turn_for(output):
        write(hypergraph, output, format=to)
    if not piped:
        say(f"Wrote {output} in the format {to}.")
