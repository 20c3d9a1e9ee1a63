"""Extraction by rule, for when no language model is configured, and checks on a model's output."""

from memories.understanding.local.clauses import asserts
from memories.understanding.local.extractor import extract
from memories.understanding.local.quoted import own_sentences
from memories.understanding.local.replies import agreed, in_first_person
from memories.understanding.local.signals import has_signal, salience

__all__ = [
    "agreed",
    "asserts",
    "extract",
    "has_signal",
    "in_first_person",
    "own_sentences",
    "salience",
]
