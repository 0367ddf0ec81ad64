"""A binary heap whose keys can change. The largest key is on top."""

from hycut.base.arrays import Array
from hycut.base.jit import subroutine


@subroutine
def settle(
    heap: Array, keys: Array, slots: Array, length: int, slot: int, item: int, key: float
) -> None:
    """Put `item` in order, starting from the hole at `slot`. Of equal keys, it comes first.

    `heap` and `keys` are by slot, and `slots` tells where each item is. To add an item, the hole
    is the last slot; to remove the top, the hole is slot 0 and the item is the last.
    """
    while slot > 0 and keys[(slot - 1) >> 1] <= key:
        parent = (slot - 1) >> 1
        heap[slot], keys[slot] = heap[parent], keys[parent]
        slots[heap[slot]], slot = slot, parent
    while 2 * slot + 1 < length:
        child = 2 * slot + 1
        child += child + 1 < length and keys[child + 1] > keys[child]
        if keys[child] <= key:
            break
        heap[slot], keys[slot] = heap[child], keys[child]
        slots[heap[slot]], slot = slot, child
    heap[slot], keys[slot], slots[item] = item, key, slot
