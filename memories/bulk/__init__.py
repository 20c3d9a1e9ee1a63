"""Choosing memories for a change in bulk. The change itself is in `actions.bulk`."""
