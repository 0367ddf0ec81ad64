"""Several relations among the same vertices, their features among them."""
