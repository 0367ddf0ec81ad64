"""`hycut.hierarchy`: recursive splitting."""

from collections.abc import Iterator

import numpy as np

from hycut.base.arrays import Array, Rng, frozen, generator
from hycut.base.costs import CostLike, require_submodular
from hycut.base.errors import choose, whole_number
from hycut.base.hypergraph import Hypergraph, check_hypergraph
from hycut.base.progress import progress
from hycut.base.threads import serial_blas
from hycut.tasks.clustering.core import find_core
from hycut.tasks.hierarchy.halves import METHODS, halve
from hycut.tasks.hierarchy.order import Waiting
from hycut.tasks.hierarchy.parts import Part, whole
from hycut.tasks.hierarchy.result import Hierarchy, Split

__all__ = ["Hierarchy", "Split", "hierarchy"]

DEFAULT_LEAVES = 128

# Past this many clusters, "auto" splits a part from one start only, or the time would go on those.
_THOROUGH = 16


def hierarchy(
    hypergraph: Hypergraph,
    k: int | None = None,
    *,
    cost: CostLike = "all-or-nothing",
    method: str = "auto",
    straddling: str = "shrink",
    rng: Rng = None,
) -> Hierarchy:
    """Split the vertices in two again and again, into a tree of nested clusters.

    Each part is split as a hypergraph of its own, and the split made next is the one that adds
    least to the normalised cut of the whole partition. Isolated vertices and stray fragments are
    left out of the tree. The time grows like the number of pins times the depth.

    Parameters
    ----------
    hypergraph : Hypergraph
    k : int, optional
        The number of leaves. By default 128, or one for each vertex if they are fewer.
    cost : name or object from `hycut.costs`
    method : "auto", "sweep" or "bisect"
        How a part is split: between the clusters of `cluster`; by `spectral_cut`, for the least
        normalised cut; or by `bisect`, for the least conductance. The last two give lower bounds.
    straddling : "shrink" or "drop"
        What a part keeps of an edge that reaches outside it: the vertices inside, or nothing.
        Motifs, and edges whose cost is for their size or order alone, are always dropped.
    rng : int or numpy.random.Generator, optional

    Examples
    --------
    >>> hg = Hypergraph([[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]], weights=[9, 1, 9, 2, 9])
    >>> tree = hierarchy(hg, 3)
    >>> tree.labels(2).tolist(), tree.labels(3).tolist()
    ([1, 1, 0, 0, 0, 0], [1, 1, 0, 0, 2, 2])
    """
    check_hypergraph(hypergraph)
    k, rng = None if k is None else whole_number("k", k), generator(rng)
    choose("method", method, METHODS)
    drop = choose("straddling", straddling, {"shrink": False, "drop": True})
    if method == "bisect":
        require_submodular(hypergraph, cost, "The method 'bisect'", symmetric=True)
    root = whole(hypergraph, cost, drop)
    graph, projected = root.linear
    core = find_core(graph, k, projected)
    k = k or min(DEFAULT_LEAVES, core.n_vertices)

    leaves, splits = np.where(core.placed, 0, -1).astype(np.int32), []
    with serial_blas():
        for moved, split in _splits(root, core.placed, k, method, rng):
            leaves[moved] = split.cluster
            splits.append(split)
            progress(f"Found {len(splits) + 1:,} of {k:,} clusters")
    return Hierarchy(hypergraph, frozen(leaves), tuple(splits), method)


def _splits(
    root: Part, placed: Array, k: int, method: str, rng: np.random.Generator
) -> Iterator[tuple[Array, Split]]:
    """The splits in order, each with the vertices that it moves to a new cluster."""
    waiting = Waiting(*root.linear, k)

    def offer(number: int, part: Part, keep: Array) -> None:
        moved = np.zeros(len(keep), bool)
        moved[keep], measures = halve(part.without_strays(keep), method, cluster >= _THOROUGH, rng)
        sides = keep & ~moved, moved
        waiting.add(number, part.members[sides[0]], part.members[moved], (part, sides, measures))

    cluster = 0
    if k > 1:
        offer(0, root, placed)
    for cluster in range(1, k):
        parent, (part, sides, measures) = waiting.pop(cluster + 1)
        remaining, moved = (part.members[side] for side in sides)
        yield moved, Split(cluster, parent, len(moved), len(remaining), *measures)
        for number, side in zip((parent, cluster), sides, strict=True):
            if cluster + 1 < k and (size := np.count_nonzero(side)) > 1:
                offer(number, part.within(side), np.ones(size, bool))
