"""Nested clusterings as a tree to walk down, with few enough branches at each step to read."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.rows import Rows
from hycut.tasks.clustering.result import Clustering
from hycut.tasks.explanation.figures import highest

# A step skips levels while it has no more than so many branches. Where a single level brings more
# than the second number, the smallest share one branch.
_READABLE, _MOST_BRANCHES = 24, 48


class Node(NamedTuple):
    """One cluster of a level or, if there are several `clusters`, a bundle of small ones."""

    level: int
    clusters: tuple[int, ...]


class Tree:
    """The `levels`, coarsest first, of which the one at `main` is never skipped."""

    def __init__(self, levels: Sequence[Clustering], main: int) -> None:
        self.levels, self.main = levels, main
        self._inside = cache(self._nesting)
        self._members = cache(self._one_member_of_each)

    @property
    def roots(self) -> list[list[Node]]:
        """The levels to start from, coarsest first. The last is the most detailed one to read."""
        readable = [
            i for i, level in enumerate(self.levels[: self.main + 1]) if level.k <= _READABLE
        ]
        return [self._bundled(i, np.arange(self.levels[i].k)) for i in readable or [0]]

    def size(self, node: Node) -> int:
        return int(self.levels[node.level].sizes[list(node.clusters)].sum())

    def main_cluster(self, node: Node) -> int:
        """The cluster of the main level that holds the node, or the largest that the node holds."""
        if node.level >= self.main:
            return int(self.levels[self.main].labels[self._members(node.level)[node.clusters[0]]])
        parts = self.parts(node, self.main)
        return int(parts[self.levels[self.main].sizes[parts].argmax()])

    def branches(self, node: Node) -> list[Node]:
        """What the node parts into, largest first; nothing if no level divides it."""
        if len(node.clusters) > 1:
            return self._bundled(node.level, np.array(node.clusters))
        level, parts = node.level, np.array(node.clusters)
        for finer in range(node.level + 1, len(self.levels)):
            more = self.parts(node, finer)
            if len(parts) > 1 and (len(more) > _READABLE or level == self.main):
                break
            level, parts = finer, more
        return self._bundled(level, parts) if len(parts) > 1 else []

    def walk(self) -> Iterator[tuple[Node, list[Node]]]:
        """Each node once, with its branches, breadth first."""
        seen = dict.fromkeys(node for root in self.roots[::-1] for node in root)
        waiting = deque(seen)
        while waiting:
            branches = self.branches(node := waiting.popleft())
            waiting.extend(branch for branch in branches if branch not in seen)
            seen.update(dict.fromkeys(branches))
            yield node, branches

    def _bundled(self, level: int, clusters: Array) -> list[Node]:
        ordered = clusters[highest(self.levels[level].sizes[clusters], len(clusters))].tolist()
        apart = len(ordered) if len(ordered) <= _MOST_BRANCHES else _MOST_BRANCHES - 1
        groups = [[cluster] for cluster in ordered[:apart]] + [ordered[apart:]]
        nodes = [self._at_main(Node(level, tuple(group))) for group in groups if group]
        return sorted(nodes, key=self.size, reverse=True)

    def _at_main(self, node: Node) -> Node:
        """A cluster that is the same at the main level goes by its number there."""
        if len(node.clusters) > 1:
            return node
        same = Node(self.main, (self.main_cluster(node),))
        return same if self.size(same) == self.size(node) else node

    def parts(self, node: Node, finer: int) -> Array:
        """The clusters of a `finer` level that make up a node of one cluster."""
        rows, cluster = self._inside(node.level, finer), node.clusters[0]
        return rows.indices[rows.offsets[cluster] : rows.offsets[cluster + 1]]

    def _nesting(self, coarser: int, finer: int) -> Rows:
        owners = self.levels[coarser].labels[self._members(finer)]
        return Rows.grouping(owners, self.levels[coarser].k)

    def _one_member_of_each(self, level: int) -> Array:
        labels = self.levels[level].labels
        members = np.empty(self.levels[level].k + 1, np.int64)
        members[labels] = np.arange(len(labels))
        return members[:-1]


def tree_of(result: Clustering, finer: bool) -> Tree:
    """That of `result.levels`. Unless they are wanted or at hand, the `finer` ones are left out."""
    levels = result.levels if finer or "levels" in vars(result) else result._nested(finer=False)
    return Tree(levels, levels.index(result))
