"""Hashing 64-bit integers in kernels, with the finaliser of SplitMix64."""

import numpy as np

from hycut.base.jit import inline


@inline
def hashed_high(bits: np.uint64) -> np.uint64:
    """A hash whose upper half is well mixed."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    return (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)


@inline
def hashed(bits: np.uint64) -> np.uint64:
    """A hash whose bits are all well mixed."""
    bits = hashed_high(bits)
    return bits ^ (bits >> np.uint64(31))
