"""Finds secrets, which are masked for good, and personal values, which are kept and tagged."""

from memories.rules.screening.finder import find
from memories.rules.screening.kinds import PERSONAL, SECRETS, Finding, Kind
from memories.rules.screening.masking import Placeholders, mask

__all__ = ["PERSONAL", "SECRETS", "Finding", "Kind", "Placeholders", "find", "mask"]
