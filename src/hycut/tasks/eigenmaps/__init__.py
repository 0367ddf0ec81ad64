"""Eigenvectors that are fit to look at, for `embed` and the pictures of a clustering."""
