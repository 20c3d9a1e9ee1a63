"""Storing chat turns, making memories of them, and giving an agent its context."""
