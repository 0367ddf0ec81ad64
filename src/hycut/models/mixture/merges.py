"""Choosing which clusters to merge: their members propose partners, and the model judges."""

import math

import numpy as np

from hycut.base.arrays import Array
from hycut.base.jit import lean_kernel
from hycut.base.rows import Rows
from hycut.base.threads import parallel
from hycut.models.mixture.fit import Mixture, log_factorial

# So many partners are judged for each cluster.
_PARTNERS = 2

# Two clusters barely pay if, apart, they gain less than this many times what their labels cost.
_BARELY = 1.3


class Merges:
    """Each cluster's best merge, under the labels last fitted, in the order in which to make them.

    Pairs that barely pay for their labels come first, in order of how little likelihood they lose.
    The saving rises most when two large clusters merge, so in its order a k that is too large would
    end with one giant cluster and several tiny ones.

    Attributes
    ----------
    promise : float
        The sum of the gains of the merges that would raise the saving.
    least_loss : float
        The least that any merge would lower the gain by.
    """

    def __init__(self, mixture: Mixture) -> None:
        # Sizes count a little too, so that groups with no volume can grow by doubling as well.
        partners, self._volumes = _partners(mixture), mixture.volumes + 1e-6 * mixture.sizes
        losses, labels = edge_losses(mixture, partners), label_savings(mixture.sizes, partners)
        # Anchored clusters take others in, but never each other.
        anchored = mixture.observed.n_anchored
        losses[:anchored][partners[:anchored] < anchored] = np.inf
        self._volumes[:anchored] = self._volumes.sum()

        gains, are_faint = mixture.paid * labels - losses, losses < _BARELY * labels
        choices = np.where(are_faint.all(axis=1), losses.argmin(axis=1), gains.argmax(axis=1))
        best = np.arange(mixture.k), choices
        self._partners, self._gains, is_faint = partners[best], gains[best], are_faint[best]
        order = np.where(is_faint, losses[best], -self._gains).argsort()
        order = order[(~is_faint)[order].argsort(kind="stable")]
        self._order = order[self._gains[order] > -np.inf]
        self.promise, self.least_loss = float(self._gains.clip(0).sum()), float(losses.min())

    def good(self, most: int) -> Array:
        """The cluster that each joins, in up to `most` merges that raise the saving."""
        return self._targets(self._order[self._gains[self._order] > 0], most)

    def first(self, most: int) -> Array:
        """The same at any price. About every second merge is blocked by an earlier one."""
        return self._targets(self._order[: 2 * most], most)

    def _targets(self, order: Array, most: int) -> Array:
        targets = np.arange(len(self._volumes), dtype=np.int32)
        scratch = self._volumes.copy(), np.zeros(len(targets), bool)
        _merge_in_order(order, self._partners, self._volumes, most, targets, *scratch)
        return targets


def edge_losses(mixture: Mixture, partners: Array) -> Array:
    """How much the gain would fall if each cluster merged with each of its `partners`."""
    gains = sum(urns.merge_gains(partners) for urns in mixture.relations)
    return np.where(partners == np.arange(mixture.k)[:, None], np.inf, -gains)


def label_savings(sizes: Array, partners: Array) -> Array:
    """How much each merge would lower `partition_cost`."""
    k, logs = len(sizes), log_factorial(sizes)
    members = log_factorial(sizes[:, None] + sizes[partners]) - logs[:, None] - logs[partners]
    return members + math.log(max(sizes.sum() - k + 1, 1) / k / max(k - 1, 1))


def _partners(mixture: Mixture) -> Array:
    """For each cluster, the few that its members would most like to move to."""
    level, verdict, degrees = mixture.level, mixture.verdict, mixture.observed.degrees
    members = Rows.grouping(level.labels, level.k)
    # The less a member would lose for each of its pins, the more its vote counts.
    votes = degrees / (1 + (verdict.margins / degrees.clip(1e-9)).clip(0))
    partners = np.empty((level.k, _PARTNERS), np.uint32)

    def run(start: int, stop: int) -> None:
        arrays = members.offsets, members.indices, verdict.rivals, votes
        _count_votes(start, stop, *arrays, np.zeros(level.k, np.float32), partners)

    parallel(run, level.k, work=members.offsets)
    # A cluster that has no neighbour in its region can still join the largest one there.
    alone = np.flatnonzero(partners[:, 0] == np.arange(level.k))
    partners[alone, 0] = mixture.largest_in(mixture.regions[alone])
    return partners


@lean_kernel
def _count_votes(
    start: int,
    stop: int,
    offsets: Array,
    members: Array,
    rivals: Array,
    votes: Array,
    totals: Array,
    partners: Array,
) -> None:
    """Where there are too few partners, a cluster is listed as its own."""
    for cluster in range(start, stop):
        own = members[offsets[cluster] : offsets[cluster + 1]]
        for member in own:
            totals[rivals[member]] += votes[member]
        totals[cluster] = 0
        best = partners[cluster]
        best[:] = cluster
        for member in own:
            rival = rivals[member]
            if totals[rival] > totals[best[-1]]:
                place = 0
                while best[place] != rival and totals[best[place]] >= totals[rival]:
                    place += 1
                if best[place] != rival:
                    for later in range(len(best) - 1, place, -1):
                        best[later] = best[later - 1]
                    best[place] = rival
        for member in own:
            totals[rivals[member]] = 0


@lean_kernel
def _merge_in_order(
    order: Array,
    partners: Array,
    volumes: Array,
    count: int,
    targets: Array,
    room: Array,
    grown: Array,
) -> None:
    """The smaller of a pair joins the larger. Gains were judged for pairs, so a cluster that has
    grown joins no other, and none takes in more than its own volume."""
    for cluster in order:
        small, large = np.int64(cluster), np.int64(partners[cluster])
        if volumes[small] > volumes[large]:
            small, large = large, small
        free = targets[small] == small and targets[large] == large and not grown[small]
        if count > 0 and free and volumes[small] <= room[large]:
            targets[small], grown[large] = large, True
            room[large] -= volumes[small]
            count -= 1
