"""Decomposable submodular minimisation by coordinate descent (Li and Milenkovic 2018).

With f_e the Lovász extensions, u the gains and m a positive metric, the problem and its dual are::

    minimise  sum_e f_e(x) - <u, x> + sum m x^2 / 2
    minimise  sum m x^2  over y_e in the base polytopes, where  m x = u - sum_e y_e

At the solution, {x > t} is the smallest set that minimises cut(S) - u(S) + t m(S).

For p > 1, each f_e is replaced by theta_e (f_e / theta_e)^p / p, and y_e lies in phi_e times the
polytope.
"""

from collections.abc import Iterator

import numpy as np

from hycut.base.arrays import Array, Rng, generator
from hycut.base.costs import BoundCost, Scratch, prox, quadratic_prox, scratch_for
from hycut.base.jit import lean_inline, lean_kernel
from hycut.base.simd import prefetch
from hycut.base.threads import parallel
from hycut.models.submodular.extension import by_vertex
from hycut.models.submodular.grouping import balanced_groups

# A step costs about this many times more for each pin than a sparse product does.
_STEP_WORK = 8

# Edges are shuffled in runs, so that memory is still read in order. Few edges make short runs.
_MIN_RUNS = 2048
_PINS_PER_CALL = 1_000_000
_FIRST_BATCH = 4
_PINS_AHEAD = np.uint64(16)

# An edge's step ends when its own equation's error has fallen to this share.
ROOT_TOL, _MAX_ROOT_STEPS = 0.02, 40


class Descent:
    """The state of a descent: the dual `y`, one number for each pin, and the `x` that it gives.

    `y` is feasible at all times, so a caller may stop whenever `x` serves its purpose.

    Parameters
    ----------
    bound : BoundCost
        Submodular, and symmetric or not.
    gains : array, shape (n_vertices,)
    metric : positive array, shape (n_vertices,), optional
        Ones by default.
    n_groups : int, optional
        Step a whole group of edges at a time, on threads, instead of one edge at a time. Such
        steps are shorter where a group's edges overlap.
    overshoot : float
        Lengthens the steps, by a factor below 2. That reaches a small gap sooner, but makes the
        first iterates rougher.
    p : float
        Above 1, set `slack` to the error in f_e / theta_e that a step may leave.

    Examples
    --------
    >>> from hycut import Hypergraph, costs
    >>> descent = Descent(costs.bind(Hypergraph([[0, 1, 2]])), np.array([3.0, 0, -3]))
    >>> descent.run(1)
    >>> descent.x.tolist()
    [2.0, 0.0, -2.0]
    """

    def __init__(
        self,
        bound: BoundCost,
        gains: Array,
        *,
        metric: Array | None = None,
        n_groups: int | None = None,
        overshoot: float = 1.0,
        p: float = 1.0,
        rng: Rng = None,
    ) -> None:
        self.bound, self.overshoot, self.p, self.slack = bound, float(overshoot), float(p), 0.0
        self.metric = np.ones(len(gains)) if metric is None else np.array(metric, float)
        self.y, self.phi = np.zeros(len(bound.pins)), np.full(len(bound.theta), float(p == 1))
        self.n_passes, self._rng, self._crowding = 0, generator(rng), np.empty(0)
        self._groups: list[Array] = []
        if n_groups is not None:
            self._groups, self._crowding = balanced_groups(bound, n_groups)
        self._changes = np.zeros(len(self._crowding))
        self.aim(gains)

    def aim(self, gains: Array) -> None:
        """Take new gains and keep `y`, which is a good start if they are near the old ones."""
        self.gains = gains
        self.x = (gains - by_vertex(self.bound, self.y)) / self.metric

    def run(self, n_passes: int) -> None:
        """Visit every edge `n_passes` times."""
        self.n_passes += n_passes
        bound, n_edges, n_pins = self.bound, len(self.bound.theta), len(self.bound.pins)
        if self._groups:
            work = _STEP_WORK * n_pins // len(self._groups)
            for group in self._in_turn(np.arange(len(self._groups)), n_passes):
                edges = self._groups[group]
                parallel(self._step, len(edges), edges, 1, work=work)
                _apply(edges, bound.offsets, bound.pins, self._changes, self.x)
            return
        length, at_once = 1 + n_edges // _MIN_RUNS, 1 + _PINS_PER_CALL // (n_pins + 1)
        for done in range(0, n_passes, at_once):
            firsts = self._in_turn(np.arange(0, n_edges, length), min(at_once, n_passes - done))
            for part in np.array_split(firsts, 1 + n_pins // _PINS_PER_CALL):
                self._step(0, len(part), part, length)

    def rounds(self, max_passes: int) -> Iterator[None]:
        """Run in batches that grow by half, and yield after each for the caller to test `x`."""
        done = 0
        while done < max_passes:
            batch = min(max(_FIRST_BATCH, done // 2), max_passes - done)
            self.run(batch)
            done += batch
            yield

    def _in_turn(self, items: Array, times: int) -> Array:
        passes = np.tile(items, (times, 1))
        # Above p = 1 the problem is smooth enough for a fixed order to take half the passes.
        return (self._rng.permuted(passes, axis=1) if self.p == 1 else passes).ravel()

    def _step(self, start: int, stop: int, firsts: Array, length: int) -> None:
        settings = self.bound, scratch_for(self.bound), self.overshoot, self.p, self.slack
        arrays = self.metric, self.x, self.y, self.phi, self._crowding, self._changes
        _step(firsts[start:stop], length, *settings, *arrays)


@lean_kernel
def _step(
    firsts: Array,
    length: int,
    bound: BoundCost,
    scratch: Scratch,
    overshoot: float,
    p: float,
    slack: float,
    metric: Array,
    x: Array,
    y: Array,
    phi: Array,
    crowding: Array,
    changes: Array,
) -> None:
    """Step runs of `length` edges. Given `crowding`, leave x alone and record its `changes`."""
    together, last_pin = len(crowding) > 0, np.uint64(len(bound.pins) - 1)
    b, m, z = scratch.b, scratch.m, scratch.z
    for begin in firsts:
        for edge in range(begin, min(begin + length, len(bound.theta))):
            if bound.theta[edge] == 0:
                continue
            first = np.uint64(bound.offsets[edge])
            size = np.uint64(bound.offsets[edge + 1]) - first
            for i in range(size):
                ahead = bound.pins[min(first + i + _PINS_AHEAD, last_pin)]
                prefetch(x, ahead)
                prefetch(metric, ahead)
                vertex = bound.pins[first + i]
                m[i] = overshoot * metric[vertex]
                if together:
                    m[i] /= crowding[first + i]
                b[i] = x[vertex] + y[first + i] / m[i]
            if p == 2:
                phi[edge] = quadratic_prox(bound, edge, 1.0, phi[edge], scratch)
            else:
                phi[edge] = _power_prox(bound, edge, p, slack, phi[edge], scratch)
            for i in range(size):
                vertex = bound.pins[first + i]
                y[first + i] = m[i] * (b[i] - z[i])
                change = overshoot * (z[i] - x[vertex])
                if together:
                    changes[first + i] = change / crowding[first + i]
                else:
                    x[vertex] += change


@lean_inline
def _power_prox(
    bound: BoundCost, edge: int, p: float, slack: float, phi: float, scratch: Scratch
) -> float:
    """Solve phi = (f(z) / theta)^(p - 1) for z = prox(b; phi w), starting from the given `phi`.

    The right side falls as phi rises, so one fixed-point step brackets the root. Regula falsi, in
    its Illinois form, narrows the bracket. The unknown is whichever of phi and its length
    ``phi^(1 / (p - 1))`` is the lower power of the other, so that no slope is infinite.
    """
    guess = phi ** (1 / (p - 1)) if p > 2 else phi
    enough = other = other_error = last = last_error = 0.0
    for step in range(_MAX_ROOT_STEPS):
        length = prox(bound, edge, phi, scratch) / bound.theta[edge]
        if p == 1:
            break
        error = (guess ** (1 / (p - 1)) if p < 2 else guess) - length
        if step == 0:
            enough = ROOT_TOL * abs(error) + slack + 1e-14 * length
        if abs(error) <= enough or step == _MAX_ROOT_STEPS - 1:
            break
        if step == 0:
            proposal = length ** (p - 1) if p < 2 else length
        else:
            if (error > 0) != (last_error > 0):
                other, other_error = last, last_error
            else:
                other_error /= 2
            proposal = (guess * other_error - other * error) / (other_error - error)
            if other_error == 0 or not min(guess, other) < proposal < max(guess, other):
                break
        last, last_error, guess = guess, error, proposal
        phi = guess ** (p - 1) if p > 2 else guess
    return phi


@lean_kernel
def _apply(edges: Array, offsets: Array, pins: Array, changes: Array, x: Array) -> None:
    for edge in edges:
        for pin in range(np.uint64(offsets[edge]), np.uint64(offsets[edge + 1])):
            x[pins[pin]] += changes[pin]
