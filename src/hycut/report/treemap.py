"""A step in the tree of clusters as tiles, whose areas are in proportion to their sizes."""

from collections.abc import Sequence

from hycut.base.wording import counted
from hycut.report.marks import Tile
from hycut.tasks.explanation.figures import highest
from hycut.tasks.explanation.markup import GREY, Groups, color
from hycut.tasks.explanation.naming import NAMED_BY, cluster_name
from hycut.tasks.explanation.tree import Node, Tree

Box = tuple[float, float, float, float]

# Tiles are best this many times as wide as high, to hold words.
_SHAPE = 1.25


def tiles(groups: Groups, tree: Tree, nodes: Sequence[Node]) -> list[Tile]:
    """The `nodes` must come largest first."""
    places = boxes(list(map(tree.size, nodes)))
    return [Tile(box, *legend(groups, tree, n)) for box, n in zip(places, nodes, strict=True)]


def legend(groups: Groups, tree: Tree, node: Node) -> tuple[str, str, str]:
    """The colour, the heading and the detail of a node's tile."""
    size, main = counted(tree.size(node), groups.words.vertex), tree.main_cluster(node)
    if len(node.clusters) > 1:
        noun = "smaller group" if node.level == tree.main else "smaller part"
        return GREY, counted(len(node.clusters), noun), size
    if node.level == tree.main:
        return color(main), groups.name(main), f"Group {main}: {size}"
    if node.level > tree.main:
        name = cluster_name(tree.levels[node.level].explanation, node.clusters[0], groups.words)
        return color(main), name, f"Part of group {main}: {size}"
    parts = tree.parts(node, tree.main)
    largest = parts[highest(groups.result.sizes[parts], NAMED_BY)].tolist()
    name = "; ".join(dict.fromkeys(map(groups.short_name, largest)))
    return color(main), name, f"Family of {len(parts):,} groups: {size}"


def boxes(sizes: Sequence[int]) -> list[Box]:
    """The squarified treemap of the unit square (Bruls, Huizing and van Wijk 2000).

    Tiles are added to a strip along the shorter side of what is left, while that improves the worst
    shape in the strip.
    """
    found: list[Box] = []
    left, top, width, height = 0.0, 0.0, 1.0, 1.0
    while rest := sizes[len(found) :]:
        is_column, total = width > _SHAPE * height, sum(rest)
        proportion = width / (_SHAPE * height) if is_column else _SHAPE * height / width
        count = 1
        while count < len(rest) and _worst_shape(rest[: count + 1], total, proportion) <= (
            _worst_shape(rest[:count], total, proportion)
        ):
            count += 1
        held, start = sum(rest[:count]), 0.0
        depth = held / total * (width if is_column else height)
        for share in (size / held for size in rest[:count]):
            if is_column:
                found.append((left, top + start * height, depth, share * height))
            else:
                found.append((left + start * width, top, share * width, depth))
            start += share
        if is_column:
            left, width = left + depth, width - depth
        else:
            top, height = top + depth, height - depth
    return found


def _worst_shape(strip: Sequence[int], total: int, proportion: float) -> float:
    """The greatest ratio of sides in a strip across a space `proportion` times as deep as wide."""
    held = sum(strip)
    depth = proportion * held / total
    return max(strip[0] / held / depth, depth * held / strip[-1])
