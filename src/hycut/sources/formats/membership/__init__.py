"""Membership tables: each row puts a vertex, or a list of them, in an edge."""

from hycut.sources.formats.membership.reading import read
from hycut.sources.formats.membership.writing import write

__all__ = ["read", "write"]
