"""Each shelf's vectors and terms in memory. Recall ranks by them, and writes search them."""
