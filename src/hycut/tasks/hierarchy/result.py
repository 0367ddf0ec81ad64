"""The result of `hycut.hierarchy`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hycut.base.arrays import Array, frozen
from hycut.base.errors import InputError, whole_number
from hycut.base.hypergraph import Hypergraph
from hycut.base.names import id_columns, to_frame

_SPLITS_SHOWN = 8


class Split(NamedTuple):
    """`size` vertices leave the cluster `parent`, where `remaining` stay, to form `cluster`.

    The measures are taken within the part that was split, and are NaN if a side has no edge left.
    No split of the part, stray fragments aside, has a conductance under `lower_bound`, which is
    NaN unless it is certified.
    """

    cluster: int
    parent: int
    size: int
    remaining: int
    cut: float
    conductance: float
    normalized_cut: float
    lower_bound: float

    def __str__(self) -> str:
        sizes = f"{self.size:,} of {self.size + self.remaining:,} vertices"
        evidence = f"normalised cut {self.normalized_cut:.4g}"
        if np.isnan(self.normalized_cut):
            evidence = "a side has no edge left"
        elif not np.isnan(self.lower_bound):
            evidence += f", conductance {self.conductance:.4g} (best >= {self.lower_bound:.4g})"
        return f"cluster {self.cluster} leaves {self.parent} with {sizes}: {evidence}"


@dataclass(frozen=True, eq=False, repr=False)
class Hierarchy:
    """Nested clusters. Each split gives its smaller side the next number, and renames no other.

    Attributes
    ----------
    hypergraph : Hypergraph
    leaves : int32 array aligned with ``hypergraph.vertices``
        The cluster after the last split; -1 for a vertex that cannot be placed.
    splits : tuple of Split
        In order: the first ``k - 1`` give ``k`` clusters.
    method : str
    """

    hypergraph: Hypergraph
    leaves: Array
    splits: tuple[Split, ...]
    method: str

    @property
    def k(self) -> int:
        """The number of leaves."""
        return len(self.splits) + 1

    def labels(self, k: int | None = None) -> Array:
        """Exactly `k` clusters, by default the leaves, with -1 for what cannot be placed."""
        k = self.k if k is None else whole_number("k", k)
        if k > self.k:
            raise InputError(
                f"The hierarchy has {self.k:,} leaves, so it cannot be cut into {k:,} clusters. "
                "Build it with a larger k."
            )
        ancestors = np.append(np.arange(self.k), -1).astype(np.int32)
        for split in self.splits[k - 1 :]:
            ancestors[split.cluster] = ancestors[split.parent]
        return frozen(ancestors[self.leaves])

    def linkage(self) -> Array:
        """The tree over all of ``hypergraph.vertices``, for `scipy.cluster.hierarchy`.

        A leaf's vertices join at height 0, and the splits stand at 1, 2, ... from the last to the
        first, so ``fcluster(Z, k, "maxclust")`` gives the clusters of ``labels(k)``. Vertices that
        cannot be placed form one more branch, above the root: ask for ``k + 1`` if there are any.
        """
        n_vertices = len(self.leaves)
        nodes = np.argsort(self.leaves, kind="stable")
        groups, sizes, rows, made = self.leaves[nodes], np.ones(n_vertices, int), [], n_vertices
        # Joining in pairs keeps the tree shallow, as SciPy's recursive functions need.
        while (same := groups[1:] == groups[:-1]).any():
            places = np.arange(len(groups)) - groups.searchsorted(groups)
            left = np.flatnonzero(same & (places[:-1] % 2 == 0))
            sizes[left] += sizes[left + 1]
            rows.append(np.column_stack([nodes[left], nodes[left + 1], 0 * left, sizes[left]]))
            nodes[left], made = made + np.arange(len(left)), made + len(left)
            nodes, groups, sizes = (np.delete(each, left + 1) for each in (nodes, groups, sizes))

        tops = dict(zip(groups.tolist(), zip(nodes, sizes, strict=True), strict=True))
        joins = [(split.parent, split.cluster) for split in reversed(self.splits)]
        for step, (parent, child) in enumerate(joins + [(0, -1)] * (-1 in tops)):
            (first, first_size), (second, second_size) = tops[parent], tops.pop(child)
            tops[parent] = made + step, first_size + second_size
            rows.append(np.array([[first, second, step + 1, first_size + second_size]]))
        return np.vstack(rows, dtype=float)

    def columns(self, levels: Iterable[int] = ()) -> dict[str, Array]:
        """Each vertex's leaf and path, and its cluster at each of `levels`, named ``k2`` and so on.

        A path such as ``0>2>5`` lists the clusters that the vertex has been in.
        """
        paths = ["0"]
        for split in self.splits:
            paths.append(f"{paths[split.parent]}>{split.cluster}")
        return {
            "cluster": self.leaves,
            "path": np.array([*paths, ""], object)[self.leaves],
            **{f"k{level}": self.labels(level) for level in levels},
        }

    def split_columns(self) -> dict[str, Array]:
        """The fields of `splits` by name, each as an array."""
        return {
            name: np.array([split[place] for split in self.splits])
            for place, name in enumerate(Split._fields)
        }

    def to_frame(self, levels: Iterable[int] = ()) -> Any:
        """A pandas frame with a row for each vertex; see `columns`."""
        return to_frame({**id_columns(self.hypergraph), **self.columns(levels)})

    def __repr__(self) -> str:
        unplaced = np.count_nonzero(self.leaves < 0)
        lines = [
            f"Hierarchy({len(self.leaves):,} vertices, k={self.k}, method={self.method!r}, "
            f"unplaced={unplaced})",
            *map(str, self.splits[:_SPLITS_SHOWN]),
        ]
        if (hidden := len(self.splits) - _SPLITS_SHOWN) > 0:
            lines.append(f"and {hidden:,} more")
        return "\n  ".join(lines)
