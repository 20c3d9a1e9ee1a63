"""Makes the index entries that recall ranks by."""

from collections.abc import Iterable, Sequence

import numpy as np

from memories.digests import digest_number
from memories.language.terms import analyze
from memories.models import IndexEntry, Source, Version
from memories.models.index_entry import REPORTED
from memories.providers.embeddings import Vectors, model_name
from memories.rules.repeats import details


def new_entries(
    versions: Sequence[Version], sources: Sequence[Source], vectors: Vectors
) -> list[IndexEntry]:
    first_sessions = {source.version_id: source.session_id for source in reversed(sources)}
    entries = []
    for version in versions:
        entry = IndexEntry(
            organization_id=version.organization_id,
            version_id=version.id,
            analysis=analyze(version.content, version.key, details(version.attributes)),
            session=_session_number(version, first_sessions.get(version.id, "")),
        )
        if version.flagged_at:
            entry.feedback = REPORTED
        set_vector(entry, vectors, version.content)
        entries.append(entry)
    return entries


def stored_vectors(entries: Iterable[IndexEntry]) -> Vectors:
    """The stored vectors that the configured embedding model made, keyed by their text."""
    arrays = ((e, np.array(e.vector, np.float32)) for e in entries if e.vector is not None)
    return {e.version.content: vector for e, vector in arrays if e.model == model_name(vector)}


def set_vector(entry: IndexEntry, vectors: Vectors, content: str) -> None:
    if (vector := vectors[content]) is not None:
        entry.vector, entry.model = vector, model_name(vector)


def _session_number(version: Version, session_id: str) -> int:
    return digest_number("session", version.shelf_id, session_id) if session_id else 0
