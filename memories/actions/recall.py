"""Recall: scope first, then rank, then read and log what is delivered."""

import math
from typing import Any
from uuid import UUID

import numpy as np
from django.utils import timezone

from audit.actors import Actor
from memories import access
from memories.access import Permission
from memories.inputs import Question
from memories.models.base import new_id
from memories.models.memory import local_time
from memories.providers.embeddings import embed
from memories.recall import log
from memories.recall.answer import Answer, Awaiting, FirstSource, Recalled
from memories.recall.context import WINDOW_SHARE, build_context
from memories.recall.explain import explain
from memories.recall.ranking import Ranked
from memories.recall.reach import Reached, reach
from memories.recall.search import Search
from memories.tenancy import tenant

RETRIES = 2


def recall(actor: Actor, question: Question) -> Answer:
    access.require(actor, Permission.RECALL)
    vector = embed([question.query])[question.query] if question.query else None
    with tenant(actor.organization_id):
        # If a result is replaced between ranking and reading, rank again to find its successor.
        for _ in range(RETRIES):
            if answer := _attempt(actor, question, vector, insist=True):
                return answer
        answer = _attempt(actor, question, vector, insist=False)
    assert answer
    return answer


def _attempt(
    actor: Actor, question: Question, vector: np.ndarray | None, *, insist: bool
) -> Answer | None:
    now = timezone.now()
    shelves = reach(actor, question)
    search = Search(question, vector, shelves, now)
    ranked = search.results()
    ranked_ids = {result.id for result in ranked}
    wanted = ranked + [rule for rule in search.pinned() if rule.id not in ranked_ids]

    owner_ref = next((s.owner_ref for s in shelves if s.owner_id == question.owner_id), None)
    request = log.Request(new_id(), actor, now, owner_ref, past=question.as_of is not None)
    answers = len(ranked) if question.query and not request.past else 0
    least = len(wanted) if insist else 0
    rows = log.deliver(request, [UUID(bytes=w.id) for w in wanted], answers=answers, least=least)
    if len(rows) < least:
        return None

    found = {n: _recalled(row, wanted[n], shelves[wanted[n].pool], question) for n, *row in rows}
    results = [memory for place, memory in found.items() if place < len(ranked)]
    pinned = [memory for memory in found.values() if memory.pinned]
    awaiting = [Awaiting(s.owner_id, s.namespace, key) for s in shelves for key in s.awaiting]
    context = build_context(pinned, results, awaiting, _budget(question))
    named = question.explain
    return Answer(
        recall_id=request.id,
        results=results,
        context=context.text,
        pinned=pinned,
        dropped_pinned=context.dropped_pinned,
        awaiting_review=awaiting,
        keywords_only=bool(question.query) and vector is None,
        explanation=explain(actor, search, ranked, named) if isinstance(named, UUID) else None,
    )


def _recalled(row: list[Any], ranked: Ranked, shelf: Reached, question: Question) -> Recalled:
    memory_id, number, content, memory_type, key, attributes, occurred_at, utc_offset, *rest = row
    pinned, contested, *source = rest
    is_main = shelf.owner_id == question.owner_id
    return Recalled(
        id=memory_id,
        version=number,
        content=content,
        memory_type=memory_type,
        key=key or None,
        attributes=attributes,
        occurred_at=local_time(occurred_at, utc_offset),
        pinned=pinned,
        contested=contested,
        source=FirstSource(*source),
        owner_id=shelf.owner_id,
        namespace=shelf.namespace,
        scope="shared" if shelf.owner_id is None else "owner" if is_main else "related",
        score=ranked.score,
        parts=ranked.parts if question.explain else None,
    )


def _budget(question: Question) -> float:
    return question.token_budget or (question.context_window or math.inf) * WINDOW_SHARE
