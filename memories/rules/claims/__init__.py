"""How a new statement relates to an old one, judged from their words alone."""

from memories.rules.claims.reading import Reading, read
from memories.rules.claims.relations import Relation, relate

__all__ = ["Reading", "Relation", "read", "relate"]
