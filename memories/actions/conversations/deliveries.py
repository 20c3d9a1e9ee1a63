"""The stored text that an answer to posted messages can hold."""

from collections.abc import Iterable

from audit.actors import Actor
from memories import access
from memories.actions.compliance import key_reads
from memories.actions.conversations.steps import Extracted
from memories.db.tenancy import tenant
from memories.rules.vocabulary import Outcome


def note_forgotten(actor: Actor, results: Iterable[Extracted]) -> None:
    """A request to forget is answered with the memories that it means, which delivers them.

    Every other result only gives the caller's own words back.
    """
    meant = {
        (each.id, each.version)
        for each in results
        if each.outcome in (Outcome.FORGOTTEN, Outcome.HELD) and each.review_id is None
    }
    if meant:
        with tenant(actor.organization_id):
            versions = access.versions(actor).filter(memory__in=[id for id, _number in meant])
            key_reads.note_versions(
                actor, (v for v in versions if (v.memory_id, v.number) in meant)
            )
