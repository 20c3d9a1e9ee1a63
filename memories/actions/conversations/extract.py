"""Runs the namespace's reader over some turns, and returns the writes and deletions it finds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.conf import settings
from django.db.models import Q

from memories.actions.conversations import capture
from memories.actions.conversations.forget import Forgetting
from memories.actions.conversations.metering import model_for
from memories.actions.conversations.steps import Step
from memories.actions.write import DerivedWrite
from memories.errors import Invalid
from memories.inputs.conversations import SessionName
from memories.language.speakers import attributed, is_personal
from memories.models import Namespace, Session, Shelf
from memories.models.session import DIALOGUE
from memories.rules.vocabulary import Origin
from memories.understanding import known, local_reader, model_reader
from memories.understanding.findings import Candidate, Finding, ForgetRequest, PassedOver, Turn, Why
from memories.understanding.local_reader import LocalReader
from memories.writing.proposals import Heard

#: Earlier turns that a reader sees, to make sense of the new ones.
EARLIER_TURNS = 4
#: The most characters of new turns in one call to the language model. With the prompt and the
#: related memories, this fits a context of 8,000 tokens.
PORTION = 4_000
#: The local reader takes fewer characters at a time, because the shelf stays locked while the
#: resulting statements are compared with stored memories.
LOCAL_PORTION = 500


def reader_for(session: Session | None) -> LocalReader:
    """Returns a local reader that knows whether the session is in the middle of a role-play."""
    if not (session and session.fiction_message_id):
        return LocalReader()
    opening = session.messages.filter(external_id=session.fiction_message_id)
    return LocalReader(next(iter(capture.turns(opening, new=False)), None))


def earlier_turns(session: Session, through: int) -> list[Turn]:
    latest = session.messages.filter(DIALOGUE | Q(paused=True), number__lte=through)
    latest = latest.order_by("-number")
    return capture.turns(reversed(latest[:EARLIER_TURNS]), new=False)


def portions(
    turns: Sequence[Turn], earlier: Sequence[Turn] = (), most: int = PORTION
) -> Iterator[list[Turn]]:
    """Splits turns into groups that fit one call. Each group starts with a few earlier turns."""
    start = size = 0
    for end, turn in enumerate(turns, 1):
        size += model_reader.shown_length(turn)
        if end == len(turns) or size + model_reader.shown_length(turns[end]) > most:
            before = [*earlier, *turns[max(start - EARLIER_TURNS, 0) : start]][-EARLIER_TURNS:]
            yield [*(replace(each, new=False) for each in before), *turns[start:end]]
            start, size = end, 0


def read_portion(
    reader: LocalReader,
    name: SessionName,
    namespace: Namespace,
    shelf: Shelf | None,
    turns: Sequence[Turn],
) -> list[Step]:
    """Reads one group of turns. This may wait for a language model, so hold no lock meanwhile."""
    policy = namespace.policy
    if policy.extractor == "off" or (shelf and shelf.paused):
        return []
    read_turns = reader.read(turns)
    found = [each for read in read_turns for each in local_reader.findings(read)]
    if read_turns and (ask := model_for(namespace)):
        keys, related = (known.keys(shelf), known.related(shelf, read_turns)) if shelf else ([], [])
        by_model = model_reader.read(
            ask, turns, read_turns, keys=keys, related=related, guidance=policy.guidance
        )
        places = {id(turn): place for place, turn in enumerate(turns)}
        found = sorted(
            [*by_model, *filter(None, map(_as_backstop, found))],
            key=lambda each: 0 if isinstance(each, PassedOver) else places[id(each.turn)],
        )
    return [_as_step(each, name, namespace) for each in found]


def _as_backstop(found: Finding) -> Finding | None:
    """Reduces a finding of the local reader when a language model has read the same turns.

    The model decides which new facts to keep. The local reader's findings still count if they
    change a memory or ask to forget one, so that a weak model cannot make updates worse.
    """
    if isinstance(found, Candidate):
        return replace(found, only_as_change=True)
    return None if isinstance(found, PassedOver) and found.reason == Why.NOTHING_TO_KEEP else found


def _as_step(found: Finding, name: SessionName, namespace: Namespace) -> Step:
    if isinstance(found, ForgetRequest):
        return Forgetting(found, name)
    if isinstance(found, PassedOver):
        return found
    try:
        return _as_write(found, name, namespace)
    except Invalid:
        return PassedOver(found.content, found.turn.message_id, Why.INVALID)


def _as_write(candidate: Candidate, name: SessionName, namespace: Namespace) -> DerivedWrite:
    turn, key = candidate.turn, candidate.key
    speaker = "" if turn.speaker == name.owner_id else turn.speaker
    content = attributed(candidate.content, speaker)
    protected = namespace.policy.protects(key)
    return DerivedWrite.parse(
        {
            "owner_id": name.owner_id,
            "namespace": name.namespace,
            "content": content,
            "memory_type": candidate.memory_type,
            "attributes": candidate.attributes,
            "importance": candidate.importance,
            "confidence": candidate.confidence,
            "occurred_at": candidate.occurred_at or turn.at,
            "valid_from": candidate.validity.start,
            "valid_until": candidate.validity.end,
            "source": {
                "session_id": name.session_id,
                "message_id": turn.message_id,
                "speaker": turn.speaker,
                "text": candidate.quote,
            },
            "origin": Origin.CONFIRMED if candidate.confirmed else Origin.STATED,
            "said_at": turn.at,
            "extractor": settings.LLM_MODEL if candidate.by_model else "local",
            "heard": Heard(
                words=attributed(candidate.quote, speaker) if candidate.by_model else content,
                speaker=speaker,
                question=candidate.question,
                replaces=candidate.replaces,
                only_as_change=candidate.only_as_change,
                takes_effect=candidate.takes_effect,
                once_due=candidate.once_due,
                whole_turn=candidate.whole_turn,
            ),
            # If the model guesses a protected key, treat it as given, so that a reviewer decides.
            "key": key if protected else None,
            # In a group chat, Ann's phone number must not replace Bob's. So a speaker's statement
            # about themselves gets no key.
            "guessed_key": "" if protected or (speaker and is_personal(candidate.content)) else key,
        }
    )
