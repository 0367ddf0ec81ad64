"""Discounting a relation that is surer of the vertices' clusters than it has reason to be.

The model takes edges for independent. Where they are not, as among near copies or in a very large
relation with a bias of its own, the log odds are too large by some factor. Two relations show that
by how often they disagree about a vertex when both are sure. Each one's log odds are scaled so as
to make their opinions, taken as independent views of one label, as likely as can be.
"""

import numpy as np

from hycut.base.arrays import Array
from hycut.tasks.relations.probe import Probe

# The factors that are tried. Those above 1 only let the other relation's be seen rightly.
_FACTORS = 2 ** np.arange(-8, 2.5, 0.5, dtype=np.float32)

# So many vertices are compared, or fewer if their scores would pass the second number.
_VERTICES, _SCORES = 1000, 100_000

# A relation counts in full while that keeps this share of the log-likelihood, less some nats.
_ENOUGH, _NATS = 0.85, 5

# Otherwise it gets the highest factor that keeps this share.
_NEARLY = 0.97

# However sure both are, a vertex may be misplaced with this chance.
_SLIPS = 1e-3


def calibrated_weights(lead: Probe, others: list[Probe]) -> list[float]:
    """The weights of the `lead` and then of the `others`, which share its clusters."""
    of_lead, of_others = [], []
    for other in others:
        likelihoods = _agreement(lead, other, lead.clusters)
        of_others.append(_factor(likelihoods))
        # Under its own labels any relation seems too sure, so it is tried under the other's.
        if _factor(likelihoods.T) < 1:
            likelihoods = _agreement(other, lead, other.favoured(lead.clusters)).T
        of_lead.append(_factor(likelihoods.T))
    return [float(np.median(of_lead or 1)), *of_others]


def _factor(likelihoods: Array) -> float:
    """That of the relation whose factors are the columns, whatever the other's."""
    likelihoods, best = likelihoods.max(axis=0), likelihoods.max()
    if likelihoods[_FACTORS >= 1].max() > _ENOUGH * best - _NATS:
        return 1.0
    return float(_FACTORS[likelihoods >= min(_NEARLY * best, best)].max())


def _agreement(source: Probe, other: Probe, labels: Array) -> Array:
    """The log-likelihood ratio against unrelated opinions, for each pair of factors.

    The `labels` came from the `source`.
    """
    common = np.intersect1d(source.covers(labels), other.covers(labels), assume_unique=True)
    if not len(common) or labels.max() < 1:
        return np.zeros((len(_FACTORS), len(_FACTORS)))
    shares = np.bincount(labels[labels >= 0]).clip(0.5).astype(np.float32)
    shares /= shares.sum()
    count = max(min(_VERTICES, _SCORES // len(shares)), _VERTICES // 10)
    common = source.rng.permutation(common)[:count]
    scores = [probe.scores(labels, common) for probe in (source, other)]
    ours, theirs = (_posteriors(own, shares) for own in scores)
    likelihoods = np.log((ours / shares) @ theirs.transpose(0, 2, 1) + _SLIPS).sum(axis=0)
    # A discount on either explains much the same, and it is the surer one that is suspect.
    our_lead, their_lead = (np.mean(own.max(axis=1) - own @ shares) for own in scores)
    likelihoods[2 * _FACTORS * our_lead < min(our_lead, their_lead)] = -np.inf
    return likelihoods


def _posteriors(scores: Array, shares: Array) -> Array:
    """By vertex, factor and cluster."""
    scores = scores - scores.max(axis=1, keepdims=True)
    # Far smaller chances would be subnormal numbers, which are slow.
    chances = np.exp((scores[:, None, :] * _FACTORS[:, None]).clip(-30)) * shares
    return chances / chances.sum(axis=2, keepdims=True)
