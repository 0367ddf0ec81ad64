"""Changing labels in batches. Every process makes the same changes to its copy of them."""

import numpy as np

from hycut.base.arrays import Array
from hycut.base.components import components, root_of
from hycut.base.jit import lean_kernel
from hycut.base.rows import Rows
from hycut.models.mixture.fit import Verdict
from hycut.models.mixture.observed import Observed

# Neighbours that moved together could swap for ever, so only this share moves at a time.
_MOVING_SHARE = 0.8


def moved(labels: Array, verdict: Verdict, rng: np.random.Generator) -> Array:
    """The labels once most of those that prefer their rival, and at least one, have joined it."""
    eager = np.flatnonzero(verdict.margins < 0)
    draws = rng.random(len(eager))
    eager = eager[draws <= max(_MOVING_SHARE, draws.min(initial=1))]
    labels = labels.copy()
    labels[eager] = verdict.rivals[eager]
    return labels


def keeping(least: int, before: Array, after: Array) -> Array:
    """`after` without gaps in its numbers. If under `least` clusters are left, none is emptied."""
    used = np.zeros(before.max() + 1, bool)
    used[after] = True
    while np.count_nonzero(used) < least and not used[before].all():
        after, used[:] = np.where(used[before], after, before), False
        used[after] = True
    return _renumbered(after, used)


def intersection(labels: Array, others: Array) -> Array:
    """The groups that share both labels, numbered from 0."""
    pairs = labels.astype(np.int64) * (int(others.max()) + 1) + others
    if pairs.max() < 4 * len(pairs):
        return _renumbered(pairs, np.bincount(pairs) > 0)
    return np.unique(pairs, return_inverse=True)[1].astype(np.int32)


def connected_parts(observed: Observed, labels: Array) -> Array:
    """The pieces of each group that its own edges hold together, numbered from 0."""
    space, by_edge, members = observed.space, observed.by_edge, np.arange(observed.size)
    parent = members.astype(np.uint32)
    _join_alike(by_edge.offsets, by_edge.indices, labels, np.full(labels.max() + 1, -1), parent)
    # Each process has joined along its own edges, so their links are pooled.
    links = space.whole(np.column_stack([members, parent])[parent != members]).ravel()
    pairs = Rows(np.arange(0, len(links) + 1, 2), links, observed.size)
    return components(pairs, np.ones(pairs.n_rows, bool))


@lean_kernel
def _join_alike(offsets: Array, pins: Array, labels: Array, last_pin: Array, parent: Array) -> None:
    for edge in range(len(offsets) - 1):
        for p in range(offsets[edge], offsets[edge + 1]):
            before, last_pin[labels[pins[p]]] = last_pin[labels[pins[p]]], p
            if before >= offsets[edge]:
                one, other = root_of(parent, pins[before]), root_of(parent, pins[p])
                parent[max(one, other)] = min(one, other)


def _renumbered(labels: Array, used: Array) -> Array:
    return labels.astype(np.int32) if used.all() else (used.cumsum(dtype=np.int32) - 1)[labels]
