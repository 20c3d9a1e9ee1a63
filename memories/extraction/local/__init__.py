"""Extraction by rule, for when no language model is configured, and checks on a model's output."""

from memories.extraction.local.clauses import asserts
from memories.extraction.local.extractor import extract
from memories.extraction.local.quoted import own_sentences
from memories.extraction.local.replies import agreed, in_first_person
from memories.extraction.local.signals import has_signal, salience

__all__ = [
    "agreed",
    "asserts",
    "extract",
    "has_signal",
    "in_first_person",
    "own_sentences",
    "salience",
]
