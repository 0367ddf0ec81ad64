"""What the page's script needs: vertices to search among, and the tree to walk down."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import msgspec
import numpy as np

from hycut.base.arrays import Array
from hycut.base.names import id_columns
from hycut.report.treemap import boxes, legend
from hycut.tasks.explanation.figures import highest
from hycut.tasks.explanation.markup import Groups
from hycut.tasks.explanation.naming import shown
from hycut.tasks.explanation.neighbors import neighbors
from hycut.tasks.explanation.tree import Node, Tree

T = TypeVar("T")

MOST_VERTICES = 25_000
_VERTEX_BYTES, _TREE_BYTES, _BYTES_PER_TILE = 1_000_000, 600_000, 30
_LONGEST = 120
_N_NEIGHBORS, _CENTRAL = 6, 3


def index(groups: Groups, tree: Tree) -> str:
    """JSON that is safe inside a script element.

    The vertices come in order of the tree, so that those of any cluster are a range of them.
    """
    result, centrality = groups.result, groups.explanation.centrality
    vertices, texts = _searchable(groups)
    order = np.lexsort([level.labels[vertices] for level in tree.levels[::-1]])
    vertices = vertices[order]
    nodes = _nodes(groups, tree, vertices)
    numbers = {node: number for number, node in enumerate(nodes)}

    def view(branches: list[Node]) -> list[list[int]]:
        """Each tile's node and its box in thousandths, if the page has room for all the nodes."""
        if not all(branch in numbers for branch in branches):
            return []
        places = boxes(list(map(tree.size, branches)))
        each = zip(branches, places, strict=True)
        return [[numbers[node], *(round(1000 * x) for x in box)] for node, box in each]

    return _json(
        {
            "noun": groups.vertices,
            "total": result.hypergraph.n_vertices,
            "texts": [texts[place] for place in order.tolist()],
            "groups": result.labels[vertices].tolist(),
            "ranks": np.argsort(np.argsort(-centrality[vertices], kind="stable")).tolist(),
            "neighbors": [
                [other for other in row if other >= 0]
                for row in neighbors(result.hypergraph, vertices, _N_NEIGHBORS).tolist()
            ],
            "nodes": [[*facts, view(branches)] for facts, branches in nodes.values()],
            "roots": [[tree.levels[i].k, view(root)] for i, root in enumerate(tree.roots)],
        }
    )


def within(budget: int, items: Iterable[T], size: Callable[[T], int]) -> Iterator[T]:
    """The first items, for as long as their sizes add up to no more than the `budget`."""
    for item in items:
        if (budget := budget - size(item)) < 0:
            return
        yield item


def _searchable(groups: Groups) -> tuple[Array, list[list[str]]]:
    """Each group's central vertices and then the commonest; and each one's name, if any, and id."""
    hypergraph, explanation = groups.result.hypergraph, groups.explanation
    priority = hypergraph.by_vertex.sizes.astype(float)
    for cluster in groups.order[: MOST_VERTICES // (2 * _CENTRAL)].tolist():
        priority[explanation.central(cluster, _CENTRAL)] = np.inf
    vertices = highest(priority, MOST_VERTICES)
    ids, *names = (
        own.array.tolist() for own in id_columns(hypergraph, "vertex", vertices).values()
    )
    texts = (
        [shown(text, _LONGEST) for text in (*filter(None, name), id_)]
        for id_, *name in zip(ids, *names, strict=True)
    )
    kept = list(within(_VERTEX_BYTES, texts, _size))
    return vertices[: len(kept)], kept


def _nodes(groups: Groups, tree: Tree, vertices: Array) -> dict[Node, tuple[list[Any], list[Node]]]:
    """Each node's legend, group (or -1), size and range of `vertices`; and its branches."""
    ranges = [_ranges(level.labels[vertices]) for level in tree.levels]

    def facts(node: Node) -> list[Any]:
        is_one = len(node.clusters) == 1
        group = tree.main_cluster(node) if is_one and node.level >= tree.main else -1
        span = ranges[node.level].get(node.clusters[0] if is_one else -2, (0, 0))
        return [*legend(groups, tree, node), group, tree.size(node), *span]

    entries = ((node, (facts(node), branches)) for node, branches in tree.walk())
    return dict(
        within(_TREE_BYTES, entries, lambda e: _size(e[1][0]) + _BYTES_PER_TILE * len(e[1][1]))
    )


def _ranges(labels: Array) -> dict[int, tuple[int, int]]:
    clusters, starts, counts = np.unique(labels, return_index=True, return_counts=True)
    spans = zip(starts.tolist(), (starts + counts).tolist(), strict=True)
    return dict(zip(clusters.tolist(), spans, strict=True))


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode().replace("<", r"\u003c")


def _size(value: Any) -> int:
    return len(_json(value).encode())
