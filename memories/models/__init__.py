from memories.models.idempotency import IdempotentRequest
from memories.models.index_entry import IndexEntry
from memories.models.links import PanelLink, SignInLink
from memories.models.memory import Memory, Version
from memories.models.namespace import Namespace
from memories.models.organization import Organization
from memories.models.owner import Owner
from memories.models.principals import ApiKey, Member
from memories.models.recall_log import Delivery, Recall
from memories.models.shelf import Shelf
from memories.models.source import Source
from memories.models.tombstone import Tombstone

__all__ = [
    "ApiKey",
    "Delivery",
    "IdempotentRequest",
    "IndexEntry",
    "Member",
    "Memory",
    "Namespace",
    "Organization",
    "Owner",
    "PanelLink",
    "Recall",
    "Shelf",
    "SignInLink",
    "Source",
    "Tombstone",
    "Version",
]
