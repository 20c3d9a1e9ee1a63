"""Erasing a large owner, and purging all of an organization's memories."""

import time
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from itertools import cycle, islice
from multiprocessing import get_context

import django
from django.utils import timezone

from audit.actors import Actor
from benchmarks.growth import watched
from memories.actions.compliance.erase import erase_owner
from memories.actions.maintenance.sweep import sweep
from memories.actions.recall import recall
from memories.actions.write import write_memories
from memories.db.tenancy import tenant
from memories.inputs import MAX_BATCH, Question, Write
from memories.models import Memory, Version
from memories.rules.vocabulary import Status


def erase(agent: Actor, texts: list[str], memories: int) -> dict[str, float]:
    owner, words = f"leaving-{memories}", cycle(texts)
    writes = (Write(owner_id=owner, content=next(words), key=f"k{n}") for n in range(memories))
    while batch := list(islice(writes, MAX_BATCH)):
        write_memories(agent, batch)
    for query in texts[:100]:
        recall(agent, Question(owner_id=owner, query=query))

    started = time.perf_counter()
    erasure = erase_owner(Actor.operator(agent.organization_id), owner)
    seconds = round(time.perf_counter() - started, 2)
    return {"memories": erasure.counts["memories"], "seconds": seconds}


def purge(organization_id: int) -> dict[str, float]:
    """In a fresh process, whose heap has no slack that could hide growth."""
    with ProcessPoolExecutor(1, get_context("spawn"), django.setup) as process:
        return process.submit(_expire_and_sweep, organization_id).result()


def _expire_and_sweep(organization_id: int) -> dict[str, float]:
    long_ago = timezone.now() - timedelta(days=365)
    with tenant(organization_id):
        Version.objects.filter(status=Status.ACTIVE).update(expires_at=long_ago)
        before = Memory.objects.count()

    with watched() as figures:
        sweep(Actor.system(organization_id))
        with tenant(organization_id):
            Memory.objects.exclude(removed_at=None).update(removed_at=long_ago)
        sweep(Actor.system(organization_id))
    with tenant(organization_id):
        return {"memories": before - Memory.objects.count(), **figures}
