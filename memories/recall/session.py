"""The end of a conversation. It is read by the same statement that records who received it."""

from datetime import datetime
from typing import Any, NamedTuple

import orjson

from audit.actors import Actor, ActorKind
from memories.db import sql
from memories.inputs.conversations import ContextRequest
from memories.models.base import new_id
from memories.recall.follow_ups import EARLIER_TURNS
from memories.rules.fields import fold_case

MOST_TURNS = 500
MOST_LINES = 24

# In session.sql.
_READ = """
    SELECT memories_read_session(
        %s, %s, %s, %s, %s, %s::bigint[], %s, %s, %s, %s, %s, %s, %s)::text
"""


class Line(NamedTuple):
    """The opening of a turn, for a summary. They sort from the slightest to the weightiest."""

    salience: int
    number: int
    speaker: str
    role: str
    content: str


class Turn(NamedTuple):
    salience: int
    number: int
    speaker: str
    role: str
    content: str
    tokens: int
    id: str
    speaker_owner_id: str
    at: str
    utc_offset: int


class SessionEnd(NamedTuple):
    #: Newest first.
    turns: list[Turn]
    has_older: bool
    #: The weightiest of the turns before `turns`.
    older: list[Line]
    summary: str
    summarized_through: int
    state: dict[str, Any] | None
    state_version: int
    state_expires_at: datetime | None


def read_session(
    actor: Actor, request: ContextRequest, *, budget: int, opening: int
) -> SessionEnd | None:
    """The turns that could fit into `budget`, and `opening` characters of some older ones."""
    sees_all = actor.oversees_all or actor.all_namespaces
    [(found,)] = sql.run(
        _READ,
        (
            *(actor.organization_id, request.owner_id),
            *(request.namespace, fold_case(request.namespace), request.session_id),
            None if sees_all else list(actor.namespace_ids),
            *(budget, EARLIER_TURNS + 2, MOST_TURNS, MOST_LINES, opening),
            *(new_id(), actor.id if actor.kind == ActorKind.KEY else None),
        ),
    )
    if found is None:
        return None
    turns, has_older, older, summary, through, state, version, expiry = orjson.loads(found)
    return SessionEnd(
        turns=list(map(Turn._make, turns)),
        has_older=has_older,
        older=list(map(Line._make, older)),
        summary=summary,
        summarized_through=through,
        state=state,
        state_version=version,
        state_expires_at=expiry and datetime.fromisoformat(expiry),
    )
