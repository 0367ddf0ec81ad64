"""The community around some seeds, found without looking at the rest of the hypergraph."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array, frozen
from hycut.base.costs import BoundCost, CostLike, require_submodular
from hycut.base.errors import InputError, quoted, whole_number
from hycut.base.hypergraph import Hypergraph
from hycut.base.progress import progress
from hycut.base.rows import Rows
from hycut.models.cuts.sweeps import descending
from hycut.models.submodular.diffusion.local import Region
from hycut.tasks.seeds import Seeds, located

MAX_SCALES = 100
_GROWTH = 3
_POLISHES = 2

# A boundary is a set that beats the seeds alone by this factor, and that growing worsens by it.
_CLEAR = 1.1

# No set up to this many times its size may be better, or the dip was only noise in the ranking.
_LASTING = 1.4

# A few heavy edges can make a dip by chance, so a set must allow for so many standard deviations.
_DEVIATIONS = 5

# Mass beyond this many times the region's volume no longer travels; then the sources move out.
_SATURATED = 30

# With this many seeds, half are held back to judge the size. They look this far for each seed.
_ENOUGH_SEEDS, _SIZE_PER_SEED = 8, 200

# The weight of a vertex's neighbours, beside its own level, in its rank.
_SMOOTHING = 0.3


@dataclass(frozen=True, eq=False)
class LocalCluster:
    """A community, and its measures in the whole hypergraph.

    Attributes
    ----------
    members : array of vertex ids
        In the order of ``hypergraph.vertices``. The seeds are among them.
    positions : integer array
        Where the members are in ``hypergraph.vertices``.
    mask : Boolean array aligned with ``hypergraph.vertices``
        Made when asked for.
    cut, volume, conductance : float
    clear : bool
        Whether the set has a clear boundary. If not, it is only the best of the sets tried.
    n_explored, n_vertices : int
        How many vertices the search looked at, and how many there are.
    """

    members: Array
    positions: Array = field(repr=False)
    cut: float
    volume: float
    conductance: float
    clear: bool
    n_explored: int
    n_vertices: int

    @property
    def mask(self) -> Array:
        return np.bincount(self.positions, minlength=self.n_vertices) > 0

    def __repr__(self) -> str:
        return (
            f"LocalCluster({len(self.members):,} vertices, conductance={self.conductance:.6g}, "
            f"clear={self.clear}, {self.n_explored:,} explored)"
        )


class _Candidate(NamedTuple):
    """A set, by positions. Its `score` is about its cut over its volume and the rest's share."""

    positions: Array
    score: float
    cut: float
    volume: float
    clear: bool
    n_explored: int


def local_cluster(
    hypergraph: Hypergraph,
    seeds: Seeds,
    cost: CostLike = "all-or-nothing",
    *,
    min_size: int | None = None,
    max_size: int | None = None,
) -> LocalCluster:
    """The smallest clear community around `seeds`, in time that does not depend on the rest.

    More and more mass diffuses from the seeds under the true cost. At each scale the vertices are
    ranked by how much they got, then by how attached they are to the best set, and swept. The
    search ends at the first set whose conductance rises by a tenth as it grows. Given eight seeds
    or more, it first learns how large a set half of them need to find the other half.

    The first call for a hypergraph and a cost also makes one pass over the pins.

    Parameters
    ----------
    hypergraph : Hypergraph
    seeds : vertex id, or iterable of them
    cost : name or object from `hycut.costs`
        Any submodular cost. With a directed one, the cut counts the edges that leave.
    min_size, max_size : int, optional
        Bounds on the number of members; either one turns off the learning of the size. If the
        diffusion can reach fewer than `min_size` vertices, those are returned.

    Examples
    --------
    >>> hg = Hypergraph([["a", "b", "c"], ["a", "b"], ["c", "d"], ["d", "e", "f"], ["e", "f"]])
    >>> local_cluster(hg, ["a"]).members.tolist()
    ['a', 'b', 'c']
    """
    whole = require_submodular(hypergraph, cost, "local_cluster")
    given = np.unique(located(hypergraph, seeds))
    live, alone = given[whole.degrees[given] > 0], given[whole.degrees[given] == 0]
    if not len(live):
        raise InputError(
            f"The seed {quoted(hypergraph.vertex_ids[int(given[0])])} has no neighbours."
        )
    least = 1 if min_size is None else whole_number("min_size", min_size)
    most = hypergraph.n_vertices if max_size is None else whole_number("max_size", max_size)
    if most < max(least, len(given)):
        raise InputError(
            f"max_size is {most:,}, but must be at least min_size and the number of seeds, "
            f"so {max(least, len(given)):,}."
        )
    least, most = max(least - len(alone), len(live)), most - len(alone)
    learn = min_size is None and max_size is None and len(live) >= _ENOUGH_SEEDS
    size = _likely_size(whole, hypergraph.by_vertex, live) if learn else 0
    if size:
        least, most = max(least, size // 2), max(least, size)

    tried: list[_Candidate] = []
    for candidate, _ in _candidates(whole, hypergraph.by_vertex, live, least, most):
        is_beaten = any(_CLEAR * earlier.score < candidate.score for earlier in tried)
        tried.append(candidate._replace(clear=candidate.clear and not is_beaten))
        if tried[-1].clear:
            break
    best = tried[-1] if tried[-1].clear else min(reversed(tried), key=lambda found: found.score)
    outside = _volume_up_to(whole.degrees, 2 * best.volume) - best.volume
    if outside <= 1e-13 * best.volume:
        raise InputError("No vertex would be left outside; give fewer seeds or a lower min_size.")
    positions = np.sort(np.append(best.positions, alone))
    conductance = best.cut / min(best.volume, outside)
    measures = best.cut, best.volume, conductance, best.clear and conductance < 1
    members = hypergraph.vertex_ids.take(positions).array
    counts = tried[-1].n_explored, hypergraph.n_vertices
    return LocalCluster(members, frozen(positions), *measures, *counts)


def _likely_size(whole: BoundCost, by_vertex: Rows, seeds: Array) -> int:
    """How many vertices half of the seeds must rank to retrieve the others best.

    Recall squared over size is in proportion to precision times recall (Lee and Liu 2003). It is 0
    if the seeds say nothing, or if their first clear boundary is borne out.
    """
    kept, hidden = seeds[::2], seeds[1::2]
    size = 0
    for found, ranking in _candidates(whole, by_vertex, kept, len(kept), len(whole.degrees)):
        if found.clear and 2 * np.isin(hidden, found.positions).sum() >= len(hidden):
            return 0
        ranks = np.flatnonzero(np.isin(ranking, hidden)) + 1
        # Taking off a standard deviation keeps a few lucky hits from deciding.
        hits = np.arange(1, len(ranks) + 1)
        merits = (hits - np.sqrt(hits)) ** 2 / ranks
        best = merits.max(initial=0)
        size = int(ranks[merits.argmax()]) if best else 0
        if len(hidden) ** 2 < 2 * len(ranking) * best or len(ranking) > _SIZE_PER_SEED * len(seeds):
            break
    return size


def _candidates(
    whole: BoundCost, by_vertex: Rows, seeds: Array, least: int, most: int
) -> Iterator[tuple[_Candidate, Array]]:
    """A set and the diffusion's ranking at each scale, until there is no room to grow."""
    region = Region(whole, by_vertex, seeds)
    sources, depth = np.arange(len(seeds)), 1.0

    def sweep(values: Array, volume: float = np.inf) -> tuple[Array, _Candidate]:
        """Rank by `values`, seeds first, up to `volume`; and choose a prefix."""
        values[: len(seeds)] = np.inf
        order = np.flatnonzero(values > 0)
        order = order[descending(values[order])][:most]
        volumes = region.bound.degrees[order].cumsum()
        order = order[: volumes.searchsorted(volume) + 1]
        volumes, cuts = volumes[: len(order)], region.prefix_cuts(order)
        outside = 1 - volumes / _volume_up_to(whole.degrees, 64 * volumes[-1])
        scores = np.full(len(order), np.inf)
        ratios = _allowing_for_luck(cuts, volumes, region.deviations(order), len(seeds))
        np.divide(ratios, outside, scores, where=outside > 1e-13)
        last, clear = _boundary(scores, len(seeds), least)
        score = scores[last] if len(order) >= least or not cuts[last] else np.inf
        numbers = float(score), float(cuts[last]), float(volumes[last])
        positions = region.vertices[order[: last + 1]]
        return order, _Candidate(positions, *numbers, clear or not score, len(region.vertices))

    for _ in range(MAX_SCALES):
        depth *= _GROWTH
        levels = region.pour(sources, depth)
        # Levels form plateaus, on which rounding would otherwise decide the order.
        levels += _SMOOTHING * region.around(levels) * (levels > 0)
        # Sources that have moved out lie on a plateau, ranked by noise, so they keep their order.
        levels[sources] = (levels.max() + 1) * np.linspace(2, 1, len(sources))
        order, found = sweep(levels)
        wet, ranking = region.bound.degrees[order].sum(), region.vertices[order]
        for _ in range(_POLISHES if found.cut else 0):
            members = order[: len(found.positions)]
            attachment = region.attachment(members)
            attachment[members] *= 1 + 1e-9  # members win ties
            order, found = sweep(attachment, 2 * found.volume)
        progress(f"Growing the cluster: {found.n_explored:,} vertices explored")
        yield found, ranking
        past_half = _volume_up_to(whole.degrees, 2 * wet) < 2 * wet
        if not found.cut or len(ranking) >= most or (past_half and len(found.positions) >= least):
            return
        degrees = region.bound.degrees
        if depth * degrees[sources].sum() > _SATURATED * degrees.sum():
            sources, depth = order, float(_GROWTH)


def _allowing_for_luck(cuts: Array, volumes: Array, deviations: Array, n_seeds: int) -> Array:
    """Each prefix's cut over its volume, less favourable where it rests on a few heavy edges.

    None is raised above the seeds' own ratio, or the allowance would itself make dips.
    """
    ratios = cuts / volumes
    alone = ratios[:n_seeds][-1]
    raised = ratios * (1 + _DEVIATIONS * deviations / volumes)
    return np.minimum(raised, np.maximum(ratios, alone))


def _boundary(scores: Array, n_seeds: int, least: int) -> tuple[int, bool]:
    """The first clear dip among prefixes of `least` or more, or else the lowest; and which."""
    if len(scores) < least:
        return len(scores) - 1, False
    # Starting a little early shows whether `least` lies on the way up from a dip.
    start = max(n_seeds - 1, int(0.8 * least) - 1)
    tail = scores[start:]
    lows = np.minimum.accumulate(tail)
    dips = start + np.maximum.accumulate(np.where(tail == lows, np.arange(len(tail)), 0))
    # The seeds may be nearly the whole community already, but that takes a steeper rise to show.
    deep = _CLEAR * lows < scores[n_seeds - 1]
    lasting = lows[np.minimum((_LASTING * dips).astype(int) + 2 - start, len(tail) - 1)] == lows
    clear = lasting & (dips >= least - 1) & (tail > lows * np.where(deep, _CLEAR, _CLEAR**4))
    if clear.any():
        return int(dips[clear.argmax()]), True
    return least - 1 + int(scores[least - 1 :].argmin()), False


def _volume_up_to(degrees: Array, limit: float) -> float:
    """The total volume, or infinity if that is over `limit`, which a short prefix often shows."""
    count = 1024
    while (total := float(degrees[:count].sum())) <= limit and count < len(degrees):
        count *= 4
    return total if total <= limit else np.inf
