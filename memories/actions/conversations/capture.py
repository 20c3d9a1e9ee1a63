"""Converts posted messages to rows, skips those already stored, and makes turns for a reader."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from django.utils import timezone

from memories.db import sql
from memories.errors import Invalid
from memories.inputs.conversations import Messages
from memories.models import Message, Session
from memories.models.owner import all_ids_of, kept_id
from memories.models.session import DIALOGUE, Speaking
from memories.recall.context import estimate_tokens, without_context
from memories.rules.fields import CLOCK_SKEW
from memories.rules.screen import Screen
from memories.rules.screening.bare_values import BARE_VALUE, answers
from memories.understanding.findings import Turn
from memories.understanding.signals import highest_salience

#: How many characters of a message are examined to score its importance for a summary.
OPENING = 4_000
#: The tokens that a model's chat template adds to each message.
MESSAGE_TOKENS = 4
#: What a reader is given in place of a turn from a pause.
UNHEARD = "…"

_SPOKEN = (Speaking.USER, Speaking.ASSISTANT)
_LATEST_SPOKEN = """
    SELECT digest FROM memories_message WHERE session_id = %s AND role IN ('user', 'assistant')
    ORDER BY number DESC LIMIT %s
"""


def captured(
    posted: Messages, screen: Screen, session: Session | None, *, imported: bool = False
) -> list[Message]:
    """Builds masked `Message` rows from a request. The caller numbers and saves them."""
    now = timezone.now()
    speakers = {given.speaker_owner_id for given in posted.messages} - {""}
    others = speakers and speakers - all_ids_of(posted.owner_id)
    kept_ids = {speaker_id: kept_id(speaker_id) for speaker_id in others}
    messages: list[Message] = []
    for place, given in enumerate(posted.messages):
        at = _local(given.at, posted.time_zone, now)
        if at > now + CLOCK_SKEW:
            detail = "is in the future: send its offset, or `time_zone`"
            raise Invalid(detail, field=f"messages.{place}.at")
        text = without_context(given.content)
        label = answers(text, _last_said(messages, session)) if BARE_VALUE.fullmatch(text) else ""
        content = screen.text(text, f"messages.{place}.content", label)
        speaker_owner_id = kept_ids.get(given.speaker_owner_id, "")
        speaker = given.speaker.strip() or (speaker_owner_id and given.speaker_owner_id)
        message = Message(
            external_id=given.id,
            role=given.role,
            speaker=speaker,
            speaker_owner_id=speaker_owner_id,
            content=content,
            at=min(at, now),
            utc_offset=int((at.utcoffset() or timedelta()).total_seconds()),
            tokens=estimate_tokens(speaker + content) + MESSAGE_TOKENS,
        )
        # In an import only the user's turns are scored for the summary, because scoring the
        # assistant's long replies would be a third of the import's work.
        if message.role in ((Speaking.USER,) if imported else _SPOKEN):
            most = highest_salience(content[:OPENING])
            message.salience = most and 2 * most + (message.role == Speaking.USER)
        messages.append(message)
    return messages


def unseen(session: Session, messages: list[Message], deleted: Collection[int]) -> list[Message]:
    """Returns the messages that the session does not have yet.

    Many agents send the whole history each time, with ids or without. `deleted` holds the positions
    in `messages` of turns that were deleted with an earlier session of the same id.
    """
    for message in messages:
        message.digest = message.digest_in(session.id)
    ids = {message.external_id for message in messages} - {""}
    stored = session.messages.filter(external_id__in=ids).values_list("external_id", flat=True)
    seen = set(stored) if ids else set()
    known = [n for n, message in enumerate(messages) if message.external_id in seen]

    placed = list(enumerate(messages))
    kept = [(place, message) for place, message in placed if place not in deleted]
    known.append(_last_resent(session, kept))
    if deleted and kept:
        # The user may have said deleted words again, in which case the transcript has them. So also
        # look for an overlap that includes the deleted turns.
        known.append(_last_resent(session, placed[kept[0][0] :]))
    start = max(known) + 1

    new = []
    for place, message in kept:
        if message.external_id not in seen if message.external_id else place >= start:
            new.append(message)
            seen.add(message.external_id)
    return new


def turns(messages: Iterable[Message], *, new: bool = True) -> list[Turn]:
    """Converts messages to the turns that a reader is given.

    A turn from a pause becomes a placeholder. If it were left out, a "yes" that answered it would
    seem to confirm the turn before.
    """
    return [
        Turn(
            by_user=message.role == Speaking.USER,
            text=UNHEARD if message.paused else message.content,
            at=message.said_locally,
            speaker=message.speaker,
            message_id=message.external_id,
            new=new and not message.paused,
        )
        for message in messages
        if message.role in _SPOKEN and (message.content or message.paused)
    ]


def _last_said(before: list[Message], session: Session | None) -> str:
    for message in reversed(before):
        if message.role in _SPOKEN and message.content:
            return message.content
    latest = session and session.messages.filter(DIALOGUE).order_by("-number").first()
    return latest.content if latest else ""


def _last_resent(session: Session, placed: list[tuple[int, Message]]) -> int:
    """Returns the position of the last message that repeats the end of the transcript, or -1.

    System prompts change from call to call, so only user and assistant turns are compared. A turn
    sent alone never counts as resent, because a user may say "yes" twice.
    """
    spoken = [(n, message) for n, message in placed if message.role in _SPOKEN]
    if len(spoken) < 2 or all(message.external_id for _n, message in spoken):
        return -1
    stored = [digest for (digest,) in sql.run(_LATEST_SPOKEN, [session.id, len(spoken)])][::-1]
    given = [message.digest for _n, message in spoken]
    counts = (n for n in range(len(stored), 0, -1) if given[:n] == stored[-n:])
    return next((spoken[count - 1][0] for count in counts), -1)


def _local(at: datetime | None, zone_name: str | None, now: datetime) -> datetime:
    zone = ZoneInfo(zone_name) if zone_name else UTC
    if at is None:
        return now.astimezone(zone)
    if at.tzinfo is None:
        return at.replace(tzinfo=zone)
    # Many callers stamp messages in UTC wherever the speaker is, so prefer the named time zone.
    return at if at.utcoffset() else at.astimezone(zone)
