"""Digests and overdue warnings for reviewers. They hold counts and namespaces' names alone."""
