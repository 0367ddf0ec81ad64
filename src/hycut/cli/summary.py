"""What the commands that cluster say of their result."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from hycut.base.wording import counted, listing
from hycut.cli.terminal import say

if TYPE_CHECKING:
    from hycut.tasks.clustering.result import Clustering

_NAMED = 5


def summarize(result: "Clustering", seconds: float) -> None:
    sizes = ", ".join(map(str, result.sizes[:12])) + (", ..." if result.k > 12 else "")
    found = counted(result.k, "cluster")
    say(f"Found {found} in {seconds:.2f} s ({result.method}). Sizes: {sizes}.")
    if result.candidates:
        others = ", ".join(str(other.k) for other in result.candidates[1:4])
        runners_up = f" (runners-up: {others})" if others else ""
        say(f"k was chosen from the data{runners_up}. Set it with -k.")
    for reason, count in result.unplaced.items():
        say(f"Cluster -1 holds {counted(count, 'vertex')} {reason}.")


def say_largest(result: "Clustering") -> None:
    """How the clusters compare with chance, and what the largest hold."""
    from hycut.tasks.explanation.markup import Groups, times

    groups = Groups(result)
    if result.k > 1 and (result.lift >= 0 or result.features):
        lift = (
            f"{groups.vertices.capitalize()} of one cluster {groups.keep_company} "
            f"{times(result.lift)} times as often as by chance. "
        )
        say(f"{lift * (result.lift >= 0)}The largest clusters:")
        for cluster in groups.order[:_NAMED].tolist():
            say(f"{cluster:>4}: {groups.name(cluster)} ({result.sizes[cluster]:,})")


def first_names(columns: Mapping[str, Any]) -> str:
    """The vertices or edges of a short table of results, each by its name or else its id."""
    ids = next(iter(columns.values())).array
    names = columns["name"].array if "name" in columns else ids
    return listing(name or id_ for name, id_ in zip(names, ids, strict=True))


def say_levels(result: "Clustering") -> None:
    ks = [level.k for level in result.levels]
    listed = ", ".join(map(str, ks))
    say(f"Clusters by level: {listed}. The column cluster is level_{ks.index(result.k) + 1}.")


def say_bound(result: "Clustering") -> None:
    if result.lower_bound is None:
        bound = "no lower bound can be certified for this cost"
    elif result.lower_bound == 0:
        bound = "the lower bound is 0, as for any hypergraph that is in pieces or nearly so"
    else:
        bound = f"the lower bound for any split is {result.lower_bound:.4g}"
    say(f"The split has conductance {result.conductances.max():.4g}; {bound}.")
