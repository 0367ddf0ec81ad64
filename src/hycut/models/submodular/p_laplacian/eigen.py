"""Eigenpairs of the p-Laplacian, by descent on its Rayleigh quotient."""

from dataclasses import dataclass, field

import numpy as np

from hycut.base.arrays import Array, Rng, frozen, generator
from hycut.base.costs import BoundCost, CostLike, require_submodular
from hycut.base.errors import ConvergenceError, real_number, whole_number
from hycut.base.hypergraph import Hypergraph
from hycut.models.cuts.spectral import spectral_split
from hycut.models.cuts.splits import lighter_side
from hycut.models.cuts.sweeps import Cut, best_prefix, measured
from hycut.models.submodular.inverse_power import inverse_power, subgradient
from hycut.models.submodular.least_cut import by_descent, by_flow
from hycut.models.submodular.p_laplacian.domains import free_side
from hycut.models.submodular.p_laplacian.functionals import (
    Vector,
    centred,
    exponent,
    nonconstant,
    power_sum,
    quotient,
)
from hycut.models.submodular.p_laplacian.proximal_power import proximal_power
from hycut.models.submodular.p_laplacian.reweighting import reweighted_start

# For p = 1, smooth steps explore for this long before exact ones finish.
_SMOOTH_PASSES = 300

# Below this second eigenvalue, a hypergraph may be long and thin.
_THIN = 1e-3


@dataclass(frozen=True, eq=False)
class Eigenpair:
    """An eigenvalue of the p-Laplacian, its vector, and the best cut that the vector gives.

    Attributes
    ----------
    value : float
        The vector's Rayleigh quotient, and so at least the second eigenvalue.
    vector : array aligned with ``hypergraph.vertices``
        Centred, with ``sum d |x|^p = 1``, highest on the members of `cut`, and 0 at degree 0.
    p : float
    residual : float
        The relative duality gap of the eigenvalue equation; 0 for an exact pair.
    cut : Cut
        The side of less volume in the vector's best sweep.
    """

    value: float
    vector: Array = field(repr=False)
    p: float
    residual: float
    cut: Cut

    def __repr__(self) -> str:
        return (
            f"Eigenpair(p={self.p:g}, value={self.value:.6g}, residual={self.residual:.1e}, "
            f"conductance={self.cut.conductance:.6g})"
        )


def eigenpair(
    hypergraph: Hypergraph,
    p: float = 2,
    cost: CostLike = "all-or-nothing",
    *,
    start: Vector | None = None,
    tol: float = 1e-5,
    max_steps: int = 20_000,
    rng: Rng = None,
) -> Eigenpair:
    """Descend the Rayleigh quotient to an eigenpair with a nonconstant vector.

    The aim is the second eigenpair, the quotient's minimum. The quotient is not convex, and what is
    found may be a higher one: try several starts. A disconnected hypergraph has eigenvalue 0.

    Parameters
    ----------
    hypergraph : Hypergraph
    p : float, from 1 to 50
    cost : name or object from `hycut.costs`
        Symmetric and submodular.
    start : array aligned with ``hypergraph.vertices``, optional
        By default the vector of `hycut.spectral_cut`.
    tol : float
        The residual to reach.
    max_steps : int
        Raise `ConvergenceError` after this many passes over the edges.
    rng : int or numpy.random.Generator, optional
        For the default `start` and, if p is 1, the minimum cuts.

    Examples
    --------
    >>> hg = Hypergraph([[0, 1, 2, 3], [0, 1, 2], [2, 3, 4, 5], [4, 5, 6], [5, 6]])
    >>> [round(eigenpair(hg, p).value, 4) for p in (1, 1.5, 2, 3)]
    [0.1429, 0.1784, 0.2156, 0.2083]
    """
    bound, p = require_submodular(hypergraph, cost, "eigenpair", symmetric=True), exponent(p)
    tol, rng = real_number("tol", tol, 0, 1), generator(rng)
    max_steps = whole_number("max_steps", max_steps)
    start = None if start is None else nonconstant(hypergraph, bound, start, "start")
    if (x := free_side(bound)) is not None:
        residual = 0.0
    else:
        if start is None:
            start = _default_start(hypergraph, cost, bound, p, rng)
        if p == 1:
            x, residual = _critical_set(bound, start, tol, max_steps, rng)
        else:
            x, residual = proximal_power(bound, start, p, tol, max_steps)

    mask, x = lighter_side(bound.degrees, best_prefix(bound, x).mask(), x)
    x = centred(bound, x, p)
    vector = frozen(x / power_sum(bound.degrees, x, p) ** (1 / p))
    pair = Eigenpair(quotient(bound, x, p), vector, p, residual, measured(hypergraph, bound, mask))
    if not residual <= tol:
        raise ConvergenceError(
            f"The eigenpair's residual is {residual:.1e} after {max_steps:,} steps "
            f"(tol {tol:g}). Raise tol or max_steps.",
            pair,
        )
    return pair


def _default_start(
    hypergraph: Hypergraph, cost: CostLike, bound: BoundCost, p: float, rng: np.random.Generator
) -> Array:
    split, pair = spectral_split(hypergraph, cost, rng=rng)
    start = nonconstant(hypergraph, bound, split.vector, "start")
    if p == 1:
        return start
    if pair.value < _THIN:
        start = reweighted_start(bound, start, p)
    # Near p = 1 eigenvectors are almost steps, which a smooth start is slow to become.
    starts = start, split.mask.astype(float)
    return min(starts, key=lambda x: quotient(bound, centred(bound, x, p), p))


def _critical_set(
    bound: BoundCost, start: Array, tol: float, max_steps: int, rng: Rng
) -> tuple[Array, float]:
    """An eigenvector for p = 1 that marks a set, and its residual.

    A step is one minimum cut: either it finds less conductance, or its flows solve the equation.
    """
    smooth = inverse_power(bound, start, max_passes=min(_SMOOTH_PASSES, max_steps), rng=rng)
    x = centred(bound, smooth.mask().astype(float), 1)
    value = quotient(bound, x, 1)
    while True:
        gains = value * subgradient(x, bound.degrees)
        found = by_flow(bound, gains, tol, only_if_small=True)
        found = found or by_descent(bound, gains, tol, max_steps, None, rng)
        trial = centred(bound, found.mask.astype(float), 1)
        if not trial.any() or (lower := quotient(bound, trial, 1)) >= value:
            return x, found.gap / found.regret
        x, value = trial, lower
