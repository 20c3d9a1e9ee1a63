"""Embeds what has no vector from the configured model: after an outage, or a change of model."""

from dataclasses import dataclass
from time import monotonic

from django.db.models import Q, QuerySet

from audit.actors import Actor
from memories import access, sql
from memories.access import Permission
from memories.actions.batches import change_versions
from memories.actions.changes import Changes
from memories.actions.indexing import set_vector
from memories.models import IndexEntry, Version
from memories.providers.embeddings import Vectors, embed, model_name
from memories.tenancy import tenant

BATCH = 200


@dataclass(frozen=True)
class Progress:
    model: str
    total: int
    pending: int


def progress(actor: Actor) -> Progress:
    access.require(actor, Permission.MANAGE)
    with tenant(actor.organization_id):
        return Progress(model_name(), IndexEntry.objects.count(), _pending().count())


def embed_pending(actor: Actor, seconds: float) -> None:
    """Works until all is done, the time is up or the service fails. The next run goes on."""
    deadline = monotonic() + seconds
    while embed_batch(actor) and monotonic() < deadline:
        pass


def embed_batch(actor: Actor) -> int:
    """How many were embedded: none when all is done, or the service is down."""
    with tenant(actor.organization_id):
        texts = dict(_pending().values_list("version_id", "version__content")[:BATCH])
    vectors = embed(texts.values())
    if not texts or any(vector is None for vector in vectors.values()):
        return 0
    with tenant(actor.organization_id):
        change_versions(actor, texts, lambda changes, found: _store(changes, found, vectors))
    return len(texts)


def _store(changes: Changes, versions: list[Version], vectors: Vectors) -> None:
    entries = [IndexEntry(version_id=version.id) for version in versions]
    for entry, version in zip(entries, versions, strict=True):
        set_vector(entry, vectors, version.content)
        changes.touch(version)
    sql.save(sql.update(entries, "vector", "model"))


def _pending() -> QuerySet[IndexEntry]:
    # "Not equal" could not use the index.
    return IndexEntry.objects.filter(Q(model__lt=model_name()) | Q(model__gt=model_name()))
