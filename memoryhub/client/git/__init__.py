"""`memoryhub git`: why each commit was made, and where, for coding agents."""
