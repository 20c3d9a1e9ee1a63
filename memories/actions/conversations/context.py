"""All that an agent needs before it replies: recent turns, a summary of the rest, and memories."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate, takewhile
from typing import Any

from django.db.models.functions import Left

from audit.actors import Actor
from memories import access
from memories.access import Permission
from memories.actions.compliance import key_reads
from memories.actions.conversations import browse
from memories.actions.conversations.capture import MESSAGE_TOKENS, OPENING
from memories.actions.conversations.sessions import WorkingState
from memories.actions.recall import recall
from memories.db.tenancy import tenant
from memories.inputs.conversations import ContextRequest
from memories.models import Message, Session
from memories.models.session import DIALOGUE, Speaking
from memories.recall.answer import Answer
from memories.recall.context import WINDOW_SHARE, estimate_tokens, summary_block
from memories.understanding.gist import gist

DEFAULT_BUDGET = 4_000
#: The most of the budget that each may take. The turns get what they leave.
MEMORIES_SHARE = 0.4
SUMMARY_SHARE = 0.25
MOST_TURNS = 500
MOST_LINES = 24
LINE_LENGTH = 240
QUERY_LENGTH = 2_000


@dataclass(slots=True)
class Said:
    id: str
    role: Speaking
    content: str
    speaker: str
    speaker_owner_id: str
    at: datetime

    @classmethod
    def of(cls, message: Message) -> "Said":
        return cls(
            id=message.external_id,
            role=Speaking(message.role),
            content=message.content,
            speaker=message.speaker,
            speaker_owner_id=message.speaker_owner_id,
            at=message.said_locally,
        )


@dataclass(slots=True)
class SessionContext(Answer):
    """Its `context` holds the summary as well as the memories."""

    #: The user's and the assistant's latest turns, oldest first.
    messages: list[Said]
    #: Of the turns before those.
    summary: str
    state: WorkingState


def session_context(actor: Actor, request: ContextRequest) -> SessionContext:
    access.require(actor, Permission.RECALL)
    window = request.context_window
    budget = request.token_budget or (int(window * WINDOW_SHARE) if window else DEFAULT_BUDGET)
    with tenant(actor.organization_id, by_index=True):
        session = browse.session(actor, request)
        query = request.query or (_last_asked(session) if session else "")
    share = max(int(budget * MEMORIES_SHARE), 1)
    answer = recall(actor, request.model_copy(update={"query": query, "token_budget": share}))

    messages: list[Said] = []
    summary = ""
    if session:
        with tenant(actor.organization_id, by_index=True):
            room = budget - estimate_tokens(answer.context)
            messages, summary = _conversation(session, room, int(budget * SUMMARY_SHARE))
            key_reads.note_session(actor, session)
    answer.context = "\n".join(filter(None, [answer.context, summary_block(summary)]))
    recalled: dict[str, Any] = {name: getattr(answer, name) for name in Answer.__slots__}
    return SessionContext(
        **recalled, messages=messages, summary=summary, state=WorkingState.of(session)
    )


def _last_asked(session: Session) -> str:
    asked = session.messages.filter(DIALOGUE, role=Speaking.USER).order_by("-number")
    return asked.values_list(Left("content", QUERY_LENGTH), flat=True).first() or ""


def _conversation(session: Session, room: int, for_summary: int) -> tuple[list[Said], str]:
    dialogue = session.messages.filter(DIALOGUE, number__lte=session.last_number)
    sizes = list(dialogue.order_by("-number").values_list("number", "tokens")[: MOST_TURNS + 1])

    def first_that_fits(tokens: int) -> int:
        totals = accumulate(size for _number, size in sizes[:MOST_TURNS])
        count = len(list(takewhile(lambda total: total <= tokens, totals)))
        return sizes[count - 1][0] if count else session.last_number + 1

    first, summary = first_that_fits(room), ""
    if sizes and first > sizes[-1][0]:
        first = first_that_fits(room - for_summary)
        summary = _summary(session, first, for_summary - 1)
    if sizes and first > sizes[0][0]:
        return _clipped(dialogue.get(number=sizes[0][0]), room - for_summary), summary
    return [Said.of(m) for m in dialogue.filter(number__gte=first).order_by("number")], summary


def _clipped(latest: Message, room: int) -> list[Said]:
    """The start of a turn that is too long to be given whole."""
    said, room = Said.of(latest), room - MESSAGE_TOKENS - estimate_tokens(latest.speaker + "…")
    text = said.content
    fitting = bisect_right(range(len(text)), room, key=lambda n: estimate_tokens(text[: n + 1]))
    said.content = f"{text[:fitting]}…"
    return [said] if fitting else []


def _summary(session: Session, before: int, room: int) -> str:
    """What a language model has summarized, then the weightiest sentences since."""
    written = session.summary if estimate_tokens(summary_block(session.summary)) <= room else ""
    older = session.messages.filter(
        salience__gt=0, number__gt=session.summarized_through if written else 0, number__lt=before
    )
    weightiest = older.order_by("-salience", "-number").values_list(
        "number", "speaker", "role", Left("content", OPENING)
    )
    lines = {0: written} if written else {}
    for number, speaker, role, content in weightiest[:MOST_LINES]:
        line = f"{speaker or role}: {gist(content, LINE_LENGTH)}"
        trial = "\n".join([*lines.values(), line])
        if line not in lines.values() and estimate_tokens(summary_block(trial)) <= room:
            lines[number] = line
    return "\n".join(lines[number] for number in sorted(lines))
