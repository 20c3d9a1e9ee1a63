"""Taking a version back as if it had not been accepted. Nothing is deleted."""

from audit.events import Event
from memories.models import Version
from memories.rules.vocabulary import Status
from memories.writing.changes import Changes
from memories.writing.proposals import Proposal, carry_over


def withdraw(changes: Changes, version: Version) -> None:
    changes.set_status(version, Status.WITHDRAWN)
    changes.log(Event.MEMORY_WITHDRAWN, version)


def reinstatement(changes: Changes, past: Version) -> Proposal:
    """Brings back, as a new version, one that was accepted before."""
    proposal = carry_over(changes, past)
    proposal.returns_to = past.memory
    proposal.restores = proposal.approved = True
    return proposal


def can_return(changes: Changes, past: Version) -> bool:
    return past.expires_at is None or past.expires_at > changes.now
