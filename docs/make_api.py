"""Refresh the generated part of api.md from signatures and docstrings.

Run ``python docs/make_api.py``. Given a path, it writes there instead.
"""

import dataclasses
import importlib
import inspect
import pkgutil
import re
import sys
import typing
from fnmatch import fnmatch
from operator import attrgetter
from pathlib import Path
from unittest.mock import MagicMock

import hycut
from hycut.cli import commands

PAGE = Path(__file__).with_name("api.md")
BEGIN, END = "<!-- Written by make_api.py from here -->", "<!-- to here -->"

# Each task page, and the names that it explains. A name goes to the first pattern that it fits.
TOPICS = {
    "hypergraphs.md": "Hypergraph Hypergraph.* threads *Error *Warning",
    "formats.md": "read write convert",
    "clustering.md": "cluster assign embed Textbook score planted",
    "hierarchy.md": "hierarchy",
    "explanations.md": "write_report plots.* anomalies",
    "centrality.md": "centrality",
    "scikit-learn.md": "estimators.*",
    "costs.md": "costs.[A-Z]* costs.check read_cost write_cost cut volume degrees conductance "
    "normalized_cut sweep project spectral_cut",
    "partition.md": "partition",
    "bisect.md": "bisect",
    "min-cut.md": "min_cut minimize_cut",
    "p-laplacian.md": "p_laplacian.* sdp_cut",
    "seeds.md": "pagerank local_cluster",
    "propagation.md": "propagate",
    "motifs.md": "builders.motifs",
    "rankings.md": "builders.rankings",
    "points.md": "builders.nearest_neighbors builders.subspaces segment",
    "networks.md": "builders.meta_path embed_network",
    "reactions.md": "builders.reactions",
    "eigensolvers.md": "laplacian eigenpairs solvers.*",
    "study.md": "compare",
    "scale.md": "backends.Cpu backends.Cuda",
    "mpi.md": "backends.*",
    "architecture.md": "costs.*",
}

# What a command calls, if not just the function or the builder of its own name.
CALLS = {
    "check_cost": "costs.check project",
    "convert": "read write",
    "generate": "planted",
    "info": "read",
    "min_cut": "min_cut minimize_cut",
    "p_laplacian": "p_laplacian.eigenpair",
}

# These are kept from `dir`, since they need an extra.
UNLISTED = ["estimators", "backends.Cuda", "backends.Mpi", "backends.DistributedHypergraph"]


def public_names():
    """Every public function and class, by its name after ``hycut.``."""
    found, pending = {}, [*hycut.__all__, *UNLISTED]
    pending += [f"Hypergraph.{name}" for name in vars(hycut.Hypergraph) if name[0] != "_"]
    for name in pending:
        thing = attrgetter(name)(hycut)
        if inspect.ismodule(thing):
            pending += [f"{name}.{inner}" for inner in thing.__all__]
        elif callable(thing) and not typing.get_origin(thing):  # that would be a type alias
            found[name] = thing
    return found


def members(kind):
    """The names of a class's own public fields, then of its properties and methods."""
    bases = [base for base in kind.__mro__[::-1] if base.__module__.startswith("hycut")]
    names = [name for base in bases for name in inspect.get_annotations(base)]
    names += [name for base in bases for name in vars(base)]
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]


def is_record(kind):
    ours = inspect.isclass(kind) and kind.__module__.startswith("hycut")
    return ours and (dataclasses.is_dataclass(kind) or issubclass(kind, tuple))


def records_in(annotation):
    """The result types that an annotation mentions."""
    inner = [kind for part in typing.get_args(annotation) for kind in records_in(part)]
    return [annotation] if is_record(annotation) else inner


def signature(thing):
    """The parameters without their types."""
    try:
        parameters = inspect.signature(thing).parameters.values()
    except ValueError:  # an exception with no arguments of its own
        return ""
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    text = str(inspect.Signature(bare)).replace("'", '"')
    return re.sub(r'<class "(.*?)">', r"\1", text).replace("<factory>", "...")


def summary(thing):
    """A docstring's first paragraph, as Markdown."""
    paragraph = inspect.getdoc(thing).split("\n\n")[0]
    return " ".join(paragraph.replace("``", "`").split())


def entry(name, thing):
    """A function or a class, with its signature."""
    result = returned(thing)
    arrow = f" → `{result.__name__}`" if is_record(result) else ""
    parameters = f"`{signature(thing)}`" if signature(thing) else ""
    text = f"- **`{name}`**{parameters}{arrow}\\\n  {summary(thing)}"
    if thing is hycut.Hypergraph:
        plain = [n for n in members(thing) if not callable(getattr(thing, n, None))]
        text += f" It has {', '.join(f'`{n}`' for n in plain)}."
    return text


def returned(thing):
    return None if inspect.isclass(thing) else inspect.signature(thing).return_annotation


def record_row(kind):
    """A result type, with its fields and methods."""
    parts = [(name, getattr(kind, name, None)) for name in members(kind)]
    parts = [(name, part) for name, part in parts if not inspect.ismethod(part)]  # constructors
    listed = [f"`{name}{signature(part) if callable(part) else ''}`" for name, part in parts]
    return f"| `{kind.__name__}` | {summary(kind)} | {', '.join(listed)} |"


def reference():
    names = public_names()
    results = [kind for thing in names.values() for kind in records_in(returned(thing))]
    for kind in results:
        fields = [of for name, of in inspect.get_annotations(kind).items() if name[0] != "_"]
        results += [k for field in fields for k in records_in(field) if k not in results]
    results = sorted(set(results), key=attrgetter("__name__"))

    lines, left = [], {name: thing for name, thing in names.items() if thing not in results}
    for page, patterns in TOPICS.items():
        title = PAGE.with_name(page).read_text("utf-8").splitlines()[0].removeprefix("# ")
        lines += ["", f"## [{title}]({page})", ""]
        for pattern in patterns.split():
            lines += [entry(name, left.pop(name)) for name in list(left) if fnmatch(name, pattern)]
    if left:
        sys.exit(f"Give these a task page, in TOPICS in {__file__}: {', '.join(left)}")

    lines += ["", "## Results", "", "| Type | What it is | Fields and methods |", "|---|---|---|"]
    lines += map(record_row, results)

    lines += ["", "## Commands", "", "| `hycut` | Calls | To |", "|---|---|---|"]
    for _, name, _ in pkgutil.iter_modules(commands.__path__):
        command = getattr(importlib.import_module(f"{commands.__name__}.{name}"), name)
        calls = CALLS.get(name, name if name in names else f"builders.{name}").split()
        if not set(calls) <= set(names):
            sys.exit(f"Say what the command {name} calls, in CALLS in {__file__}.")
        listed = ", ".join(f"`{call}`" for call in calls)
        lines.append(f"| `{name.replace('_', '-')}` | {listed} | {summary(command)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    # Reading a signature needs neither a GPU nor MPI.
    sys.modules.update({name: MagicMock() for name in ("cupy", "mpi4py", "mpi4py.MPI")})
    before, _, rest = PAGE.read_text("utf-8").partition(BEGIN)
    text = f"{before}{BEGIN}\n{reference()}\n\n{rest[rest.index(END) :]}"
    Path(sys.argv[1] if sys.argv[1:] else PAGE).write_text(text, "utf-8")
