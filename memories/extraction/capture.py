"""Messages as they are stored, and as an extractor reads them."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from django.utils import timezone

from memories.actions.proposals import CLOCK_SKEW
from memories.errors import Invalid
from memories.extraction.candidates import Turn
from memories.extraction.local import salience
from memories.language.sentences import sentences
from memories.models import Message, Session
from memories.models.session import Speaking
from memories.recall.context import estimate_tokens, without_context
from memories.rules.screen import Screen
from memories.sessions.inputs import Messages

#: How much of a message is looked at for its place in a summary.
OPENING = 4_000
#: What a chat template adds to each message.
MESSAGE_TOKENS = 4

_SPOKEN = (Speaking.USER, Speaking.ASSISTANT)
_BARE_VALUE = re.compile(r"(?![A-Za-z']+[.!?]*$)[!-~]{3,200}")
_QUESTION_END = re.compile(r"(?:是多少|是什么|,? please)?[呢吗\W]*$")


def captured(posted: Messages, screen: Screen, session: Session | None) -> list[Message]:
    """Unsaved and unnumbered."""
    now = timezone.now()
    messages: list[Message] = []
    for place, given in enumerate(posted.messages):
        at = _local(given.at, posted.time_zone, now)
        if at > now + CLOCK_SKEW:
            detail = "is in the future: send its offset, or `time_zone`"
            raise Invalid(detail, field=f"messages.{place}.at")
        text = without_context(given.content)
        label = _asked_for(messages, session) if _BARE_VALUE.fullmatch(text) else ""
        content = screen.text(text, f"messages.{place}.content", label)
        message = Message(
            external_id=given.id,
            role=given.role,
            speaker=given.speaker.strip(),
            content=content,
            at=min(at, now),
            utc_offset=int((at.utcoffset() or timedelta()).total_seconds()),
            tokens=estimate_tokens(given.speaker + content) + MESSAGE_TOKENS,
        )
        if message.role in _SPOKEN:
            most = max(map(salience, sentences(content[:OPENING])), default=0)
            message.salience = most and 2 * most + (message.role == Speaking.USER)
        messages.append(message)
    return messages


def resent(messages: Sequence[Message], latest: Sequence[Message]) -> int:
    """How many of some messages without ids are the end of the transcript over again.

    Many agents send the whole history each time. One message alone may really be said twice.
    """
    for count in range(min(len(messages), len(latest)), 1, -1):
        pairs = zip(messages, latest[-count:], strict=False)
        if all(_same(message, stored) for message, stored in pairs):
            return count
    return 0


def turns(messages: Iterable[Message], *, new: bool = True) -> list[Turn]:
    return [
        Turn(m.role == Speaking.USER, m.content, m.said_locally, m.speaker, m.external_id, new)
        for m in messages
        if m.role in _SPOKEN and m.content
    ]


def _asked_for(before: list[Message], session: Session | None) -> str:
    """A bare value answers the turn before it, which may have asked for a password."""
    if not before and session:
        before = list(session.messages.filter(number=session.last_number))
    return _QUESTION_END.sub("", before[-1].content[-100:]) if before else ""


def _same(message: Message, stored: Message) -> bool:
    same_speaker = (message.role, message.speaker) == (stored.role, stored.speaker)
    # An erasure may have blanked the stored one, and it must not come back.
    return same_speaker and (stored.content == message.content or stored.redacted)


def _local(at: datetime | None, zone_name: str | None, now: datetime) -> datetime:
    zone = ZoneInfo(zone_name) if zone_name else UTC
    if at is None:
        return now.astimezone(zone)
    if at.tzinfo is None:
        return at.replace(tzinfo=zone)
    # Servers stamp messages in UTC wherever the speaker is.
    return at if at.utcoffset() else at.astimezone(zone)
