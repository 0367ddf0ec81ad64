"""A generative model of a clustered hypergraph, and the search for its best labels.

Each edge draws its own mixture of clusters from a Dirichlet(pi / t), pi being the clusters' shares
of the volume, and then draws its vertices from that mixture, in proportion to their degrees. This
is Polya's urn, or the Dirichlet-multinomial, and the *tightness* t is one over its concentration.
A large t gives an edge that keeps to one cluster, and a small one an edge
that ignores the clusters. Real data has both, so each edge also draws its t from a grid, with
probabilities fitted for each class of sizes. Edges that say nothing then count for nothing.

All scores are in nats. `observed` prepares the edges, `fit` scores one labelling by its description
length, `descent` is the loop that improves it, and `search` runs that from several proposals.
"""
