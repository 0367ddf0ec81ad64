"""Compiling kernels with Numba, and keeping the machine code on disk."""

import contextlib
import functools
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from hycut.base.progress import latest_progress, notice, progress

_COMPILED_MODULES = {"hycut.base.simd"}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile `function` on first use, without the GIL, and cache it wherever Numba can write.

    Nothing is bounds-checked, so callers validate first. Division by zero follows NumPy.
    """
    return _compile(function)


def lean_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A `kernel` that neither allocates nor returns arrays, and so counts no references.

    Otherwise each slice, and each array passed to an `inline` function, can cost an atomic update
    that threads fight over: a fourfold slowdown in the sparse product.
    """
    return _compile(function, _nrt=False)


def subroutine(function: Callable[..., Any]) -> Callable[..., Any]:
    """A `lean_kernel` that other kernels call, and that is too long to be `inline`."""
    return _Helper(_compile(function, _nrt=False, no_cpython_wrapper=True))


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a small function that kernels call in their inner loops."""
    return _Helper(_dispatcher(function, forceinline=True, no_cpython_wrapper=True))


def lean_inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """An `inline` function that counts no references, whoever calls it.

    Counting those to a dozen arrays would cost more than a small edge's arithmetic.
    """
    return _Helper(_dispatcher(function, forceinline=True, _nrt=False, no_cpython_wrapper=True))


def _dispatcher(function: Callable[..., Any], **options: bool) -> Any:
    _COMPILED_MODULES.add(function.__module__)
    return numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function)


def _compile(function: Callable[..., Any], **options: bool) -> Any:
    dispatcher = _dispatcher(function, nogil=True, **options)
    with contextlib.suppress(RuntimeError):  # no folder is writable: compile in every process
        dispatcher._cache = _KernelCache(function)
    return dispatcher


class _Helper:
    """A function that kernels call. It gets an entry from Python only if Python calls it.

    Unpacking a dozen arrays from Python objects takes longer to compile than most helpers do.
    """

    def __init__(self, dispatcher: Any) -> None:
        functools.update_wrapper(self, dispatcher.py_func)
        self._in_kernels, self._numba_type_ = dispatcher, dispatcher._numba_type_

    @functools.cached_property
    def _from_python(self) -> Any:
        return _dispatcher(self._in_kernels.py_func)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self._from_python(*args, **keywords)


class _KernelCache(FunctionCache):
    """Numba's disk cache, made safe against edits in other files, races and full disks."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        return *super()._index_key(signature, codegen), _fingerprint(self._py_func.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import everything that compiling needs, SciPy included: 0.3 s a process.
        rtsys.initialize(context)
        compiled = None
        try:
            compiled = self._load_overload(signature, context)
        except Exception:
            # The files may be damaged, or name a type that has moved since they were written.
            with contextlib.suppress(OSError):
                self.flush()
        # Two first runs at once can store different signatures under one file name.
        if compiled is not None and compiled.signature.args == tuple(signature):
            return compiled
        _announce_compiling()
        self._interrupted = latest_progress()
        progress("Compiling for this machine")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        progress(self._interrupted)
        with contextlib.suppress(OSError):
            super().save_overload(signature, compiled)


@functools.cache
def _announce_compiling() -> None:
    notice("Compiling for this machine. This takes some seconds, on first use only.")


@functools.cache
def _fingerprint(module_name: str) -> str:
    """A digest of a module and of the modules whose compiled code it imports."""
    module = sys.modules[module_name]
    imported = {
        value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
        for value in vars(module).values()
    }
    digest = hashlib.sha256(Path(str(module.__file__)).read_bytes())
    for name in sorted(_COMPILED_MODULES.intersection(imported) - {module_name}):
        digest.update(_fingerprint(name).encode())
    return digest.hexdigest()
