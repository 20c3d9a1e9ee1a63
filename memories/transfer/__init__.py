"""Bringing memories in, and taking them out."""
