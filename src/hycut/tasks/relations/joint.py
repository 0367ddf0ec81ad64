"""Clustering by several relations at once."""

from functools import partial, reduce

import numpy as np

from hycut.base.arrays import Array
from hycut.models.mixture.moves import intersection
from hycut.models.mixture.search import Effort
from hycut.tasks.clustering.core import Core
from hycut.tasks.clustering.default import Found, find_clusters
from hycut.tasks.relations.probe import SEARCHED_PINS, Probe
from hycut.tasks.relations.weighing import Weighed


def find_joint_clusters(
    core: Core, weighed: Weighed, k: int | None, rng: np.random.Generator
) -> Found:
    """The relations' own clusters are proposals. On large data there is time for no others."""
    if weighed.probes and weighed.stack.graph.n_pins > SEARCHED_PINS:
        return find_clusters(core, k, rng, proposal=partial(_undivided, weighed.probes, k))
    if len(weighed.probes) < 2:
        return find_clusters(core, k, rng)
    # Noise in a large relation can lead the search astray, though the model would know better.
    known = tuple(probe.clusters + 1 for probe in weighed.probes if probe.has_clusters)
    return find_clusters(core, k, rng, Effort(restarts=not known, proposals=known))


def _undivided(probes: list[Probe], k: int | None) -> Array | None:
    """The groups that no relation's own clusters divide.

    The quickest to ask is enough if it has `k` clusters, and all the others tell those apart too.
    """
    first, *others = sorted(probes, key=lambda probe: probe.graph.n_pins)
    has_k = first.clusters.max() + 1 == k and first.clarity
    if has_k and all(probe.confirms(first.clusters) for probe in others):
        return first.clusters + 1
    clusters = [probe.clusters + 1 for probe in probes if probe.clarity]
    return reduce(intersection, clusters) if clusters else None
