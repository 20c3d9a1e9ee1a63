"""Retiring or rolling back many memories at once, and undoing that."""
