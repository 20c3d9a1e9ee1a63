"""Memories that were reported as wrong: their queue, the decision, and its screen."""
