"""Turning what is known about each vertex into edges: words, values and neighbourhoods."""
