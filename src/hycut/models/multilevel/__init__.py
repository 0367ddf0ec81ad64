"""Coarsening a hypergraph level by level, for bisection and for balanced partitions."""
