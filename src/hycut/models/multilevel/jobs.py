"""Independent steps of a search, on several threads."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future
from contextvars import copy_context
from typing import TypeVar

import numpy as np

from hycut.base.threads import parallel, threads

T = TypeVar("T")


class Jobs:
    """Each step has a generator of its own, so that neither order nor threads alter anything."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._stopped = rng, threading.Event()

    def checkpoint(self) -> None:
        """End a thread's work once the caller has been interrupted."""
        if self._stopped.is_set():
            raise CancelledError

    def aside(self, work: Callable[[], T]) -> T:
        """Do `work` on another thread, so that Ctrl-C need not wait for a long kernel to end."""
        outcome: Future[T] = Future()

        def report() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=copy_context().run, args=(report,), daemon=True).start()
        try:
            return outcome.result()
        except BaseException:
            self._stopped.set()
            raise

    def run(self, steps: Sequence[Callable[[np.random.Generator], T]], work: int) -> list[T]:
        """The result of each step. They differ in length, so each thread takes the next in line."""
        waiting = iter(list(enumerate(self._rng.integers(2**62, size=len(steps)))))
        results: dict[int, T] = {}

        def take_turns(start: int, stop: int) -> None:
            with threads(1):
                for index, seed in waiting:
                    self.checkpoint()
                    results[index] = steps[index](np.random.default_rng(seed))

        try:
            parallel(take_turns, len(steps), work=work * len(steps))
        except BaseException:
            self._stopped.set()
            raise
        return [results[index] for index in range(len(steps))]
