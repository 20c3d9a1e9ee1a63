"""Conversations as agents send them and read them back. The writers are in `actions`."""
