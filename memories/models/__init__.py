from memories.models.attempts import Attempts
from memories.models.bulk_change import BulkChange, BulkChangeItem
from memories.models.compliance import Erasure, LegalHold, SubjectRequest
from memories.models.contradiction import Contradiction
from memories.models.deleted_session import DeletedSession
from memories.models.feedback import FeedbackQuery, Report
from memories.models.idempotency import IdempotentRequest
from memories.models.imports import Import, ImportMark, ImportRepeat, Mention, SkippedRow, Upload
from memories.models.index_entry import IndexEntry
from memories.models.job import Job
from memories.models.links import PanelLink, SignInLink
from memories.models.memory import Memory, Version
from memories.models.model_use import ModelUse
from memories.models.moved_memory import MovedMemory
from memories.models.namespace import Namespace
from memories.models.organization import Organization
from memories.models.owner import Owner
from memories.models.pause import PausedTurn, PausePeriod
from memories.models.principals import ApiKey, Member
from memories.models.recall_log import Delivery, Recall
from memories.models.scrub import Scrub
from memories.models.session import Message, Session
from memories.models.shelf import Shelf
from memories.models.source import Source
from memories.models.tally import Tally, TallyMark
from memories.models.tombstone import Tombstone

__all__ = [
    "ApiKey",
    "Attempts",
    "BulkChange",
    "BulkChangeItem",
    "Contradiction",
    "DeletedSession",
    "Delivery",
    "Erasure",
    "FeedbackQuery",
    "IdempotentRequest",
    "Import",
    "ImportMark",
    "ImportRepeat",
    "IndexEntry",
    "Job",
    "LegalHold",
    "Member",
    "Memory",
    "Mention",
    "Message",
    "ModelUse",
    "MovedMemory",
    "Namespace",
    "Organization",
    "Owner",
    "PanelLink",
    "PausePeriod",
    "PausedTurn",
    "Recall",
    "Report",
    "Scrub",
    "Session",
    "Shelf",
    "SignInLink",
    "SkippedRow",
    "Source",
    "SubjectRequest",
    "Tally",
    "TallyMark",
    "Tombstone",
    "Upload",
    "Version",
]
