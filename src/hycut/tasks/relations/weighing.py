"""How much each relation counts.

The model already gives each edge the say that its evidence earns, so a relation counts in full
unless there is a reason. One that has nothing to do with the others is left out, since it would
add noise or impose groups of its own. One that is too sure is discounted.
"""

import copy
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from hycut.base.arrays import Array
from hycut.base.editing import concatenated
from hycut.base.errors import InputError, quoted
from hycut.base.hypergraph import Hypergraph
from hycut.base.progress import notice, progress
from hycut.base.wording import listing
from hycut.models.mixture.distinct import edge_keys
from hycut.models.mixture.observed import Strata
from hycut.tasks.clustering.core import Stack
from hycut.tasks.relations.calibration import calibrated_weights
from hycut.tasks.relations.joining import COORDINATES, FEATURES, Joined
from hycut.tasks.relations.probe import Probe
from hycut.tasks.relations.trial import SIGNIFICANT

_EMPTY = "it joins no vertices, or is plain noise"
_COPY = "it only repeats the edges of another"
_NOISE = "it says nothing of the groups"
_UNRELATED = "its own groups have nothing to do with these, and are less clear"
_TOO_SURE = "it is surer than the others bear out"

Weights = Iterable[float] | Mapping[str, float]


class Relation(NamedTuple):
    """One of the hypergraphs that were given, or the features, and how much it counted.

    Attributes
    ----------
    name : str
    weight : float
        From 0, if it was left out, to 1. Its edges' evidence is multiplied by this.
    remark : str
        Why a weight that was learnt is under 1.
    """

    name: str
    weight: float
    remark: str = ""


class Weighed(NamedTuple):
    """The relations, those that count as the model sees them, and the probes of those."""

    relations: tuple[Relation, ...]
    stack: Stack
    probes: list[Probe]


def weigh(
    joined: Joined,
    fixed: Weights | None,
    k: int | None,
    rng: np.random.Generator,
    classes: Array | None = None,
) -> Weighed:
    """Learn the weights unless they are `fixed`, and lay the edges that count end to end.

    Among relations that have nothing in common, any known `classes` decide. The unknown are -1.
    """
    # The caller's generator stays as it was, so that a relation which is left out changes nothing.
    rng, graphs = copy.deepcopy(rng), joined.relations
    probes = {name: Probe(one, k, rng) for name, one in graphs.items() if one.connecting.any()}
    found = {name: Relation(name, 0.0, _EMPTY) for name in graphs}
    if fixed is None:
        found |= {relation.name: relation for relation in _learnt(probes, joined.continua, classes)}
    else:
        found |= {name: Relation(name, w) for name, w in _checked(fixed, graphs) if name in probes}
    if not (kept := [name for name in graphs if found[name].weight]):
        raise InputError("There is nothing to go by: no edge that counts joins two vertices.")
    given = [graphs[name] for name in kept]
    edge_weights = _new_edges(given) if fixed is None and len(kept) > 1 else map(_relative, given)
    weights = dict(zip(kept, edge_weights, strict=True))
    for name in [name for name in kept if not weights[name].any()]:
        found[name] = Relation(name, 0.0, _COPY)
        kept.remove(name)
    heaviest = max(found[name].weight for name in kept)
    found = {name: one._replace(weight=one.weight / heaviest) for name, one in found.items()}
    for relation in found.values():
        if relation.remark:
            verdict = f"has the weight {relation.weight:.2g}" if relation.weight else "is left out"
            notice(f"The relation {quoted(relation.name)} {verdict}: {relation.remark}.")
    stack = Stack(graphs[kept[0]])
    if len(kept) > 1:
        parts = [graphs[name] for name in kept]
        starts = np.cumsum([0, *(part.n_edges for part in parts[:-1])]).tolist()
        strata = Strata(tuple(starts), tuple(found[name].weight for name in kept))
        scaled = map(_balanced, parts, (weights[name] for name in kept), strata.weights)
        stack = Stack(concatenated(parts, np.concatenate(list(scaled))), False, strata)
    return Weighed(tuple(found.values()), stack, [probes[name] for name in kept])


def _balanced(graph: Hypergraph, weights: Array, weight: float) -> Array:
    """The model ignores the unit of a relation's edge weights, but a random walk does not.

    The walk's choice of relation lies halfway between going by their pins and treating them alike.
    """
    pins = graph.by_edge.sums()
    mean_weight = weights @ pins / pins[weights > 0].sum()
    mean_degree = pins[weights > 0].sum() / np.count_nonzero(graph.by_vertex.sizes)
    return weights * (weight / mean_weight / np.sqrt(mean_degree))


def _checked(fixed: Weights, graphs: dict[str, Hypergraph]) -> Iterable[tuple[str, float]]:
    """One number serves for all the features, though their coordinates may be a relation apart."""
    names = [name for name in graphs if name != COORDINATES]
    problem = InputError(
        f"The relation weights must give a number of 0 or more for each of {listing(names)}, and "
        f"not all 0; not {quoted(fixed)}."
    )
    if hasattr(fixed, "items"):
        by_name = {str(name): weight for name, weight in fixed.items()}
        if by_name.keys() != set(names):
            raise problem
        fixed = [by_name[name] for name in names]
    try:
        weights = np.array(fixed, float)
    except (TypeError, ValueError):
        raise problem from None
    if weights.shape != (len(names),) or not 0 <= weights.min() <= weights.max() < np.inf:
        raise problem
    if not weights.any():
        raise problem
    by_name = dict(zip(names, weights.tolist(), strict=True))
    return [(name, by_name[FEATURES if name == COORDINATES else name]) for name in graphs]


def _learnt(probes: dict[str, Probe], continua: set[str], classes: Array | None) -> list[Relation]:
    """Keep the relations that share the clearest groups."""
    if len(probes) < 2:
        return [Relation(name, 1.0) for name in probes]
    progress("Weighing the relations")
    verdicts, families = _families(probes)
    # If there is one family, the last to be clustered is the one that linked them all.
    leads = [next(reversed(verdicts))]
    if len(families) > 1:
        relevant = [] if classes is None else _relevant(probes, families, classes)
        leads = relevant or [_clearest(probes, families, continua)]
    weights: dict[str, float] = {}
    for lead in leads:
        family = next(family for family in families if lead in family)
        # A relation stays if it has too few vertices in common with the family to be judged.
        judges = [verdicts[name] for name in family & verdicts.keys()]
        weights |= {name: 1.0 for name in probes if all(own[name] is None for own in judges)}
        others = [name for name in probes if name in family and name != lead]
        found = calibrated_weights(probes[lead], [probes[name] for name in others])
        weights |= zip([lead, *others], found, strict=True)

    def remark(name: str) -> str:
        if name not in weights:
            return _UNRELATED if probes[name].clarity else _NOISE
        return "" if weights[name] == max(weights.values()) else _TOO_SURE

    return [Relation(name, weights.get(name, 0.0), remark(name)) for name in probes]


def _families(probes: dict[str, Probe]) -> tuple[dict[str, dict[str, bool | None]], list[set[str]]]:
    """Whether each relation predicts the clusters of some, and the families that this links."""
    verdicts: dict[str, dict[str, bool | None]] = {}
    families: list[set[str]] = []
    # The smallest goes first, since those that bear out its clusters need none of their own.
    for lead in sorted(probes, key=lambda name: probes[name].graph.n_pins):
        if any(lead in family for family in families):
            continue
        labels = probes[lead].clusters
        verdicts[lead] = {
            name: name == lead or own.predicts(labels) for name, own in probes.items()
        }
        linked = {name for name, verdict in verdicts[lead].items() if verdict}
        apart = [family for family in families if not family & linked]
        families = [linked.union(*(family for family in families if family & linked)), *apart]
    return verdicts, families


def _relevant(probes: dict[str, Probe], families: list[set[str]], classes: Array) -> list[str]:
    """One from each family that tells the `classes` apart, or else the likeliest with groups."""
    relevance = {name: probe.relevance(classes) for name, probe in probes.items()}
    best = [max(sorted(family), key=relevance.__getitem__) for family in families]
    best.sort(key=relevance.__getitem__, reverse=True)
    telling = [name for name in best if relevance[name] > SIGNIFICANT / 2]
    return telling or [name for name in best if relevance[name] > 0 and probes[name].clarity][:1]


def _clearest(probes: dict[str, Probe], families: list[set[str]], continua: set[str]) -> str:
    """If none saves anything, the first that shows a fainter sign of groups, or just the first.

    Any continuum can be cut into groups that look clear, so the `continua` come later.
    """
    clear = [name for name in probes if probes[name].clarity]
    clear.sort(key=lambda name: -probes[name].clarity)
    others = [name for name in probes if name not in continua]
    signs = (
        (name for name in clear if name in others),
        (name for name in others if probes[name].replication.is_significant),
        clear,
        (name for name in probes if {name} not in families),
        (name for name in probes if probes[name].is_in_pieces),
        (name for name in probes if probes[name].replication.is_suggestive),
        probes,
    )
    return next(chain(*signs))


def _relative(graph: Hypergraph) -> Array:
    """The edge weights, with a greatest of 1, since each relation has a unit of its own."""
    return graph.weights * graph.connecting / graph.weights[graph.connecting].max()


def _new_edges(graphs: list[Hypergraph]) -> Iterable[Array]:
    """Each one's weights, with 0 for an edge that an earlier one has at the same weight."""
    earlier: list[Array] = []
    for graph in graphs:
        weights = _relative(graph)
        keys = edge_keys(graph.by_edge) ^ (weights / weights[weights > 0].mean()).astype(
            np.float32
        ).view(np.uint32)
        for seen in earlier:
            weights = weights * (seen.take(seen.searchsorted(keys), mode="clip") != keys)
        yield weights
        earlier.append(np.sort(keys))
