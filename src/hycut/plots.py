"""The plots under their public name, so that ``from hycut.plots import spectrum`` works."""

from hycut.report.plots import embedding, incidence, spectrum, treemap

__all__ = ["embedding", "incidence", "spectrum", "treemap"]
