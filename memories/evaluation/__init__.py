"""Scoring recall against a labelled set."""
