"""Comparing a write that went into use before it had been compared. See writing/deferral.py."""

from uuid import UUID

from audit.actors import Actor
from memories.index.conflict_candidates import speaker_of
from memories.models import IndexEntry, Shelf, Version
from memories.rules.vocabulary import Status
from memories.writing.admit import admit
from memories.writing.changes import Changes
from memories.writing.indexing import stored_vectors
from memories.writing.proposals import Heard, Proposal, Result, copy_sources


def compare_later(writer: Actor, shelf: Shelf, version_id: UUID) -> Result | None:
    """Gives what a single write would have been answered, or None if the version stays as it is.

    The caller has locked the shelf.
    """
    stored = IndexEntry.objects.filter(version=version_id, version__shelf=shelf)
    if (entry := stored.select_related("version").first()) is None:
        return None
    changes = Changes(writer, [shelf], stored_vectors([entry]))
    changes.load([entry.version.memory_id], also=[version_id])
    version = changes.versions[version_id]
    if version.status != Status.ACTIVE:
        return None
    if version.memory.last_number > 1:
        # It has a history of its own by now, so it is left to the search for contradictions.
        Version.objects.filter(id=version_id).update(compared=False)
        return None

    sources = copy_sources(changes, version)
    proposal = Proposal(
        version, sources, is_new=True, revisits=True, inherits_pin=not version.pinned
    )
    proposal.dated = version.occurred_at != version.recorded_at
    if (first := sources[0]).extractor:
        proposal.heard = Heard(version.content, speaker_of(version.content, first.speaker, True))
    [result] = admit(changes, [proposal])
    changes.save()
    return result if isinstance(result, Result) else None
