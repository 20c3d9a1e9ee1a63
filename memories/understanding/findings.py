"""What a reader is given, and what it finds. Both readers give the same structure."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

from memories.rules.validity import Validity
from memories.rules.vocabulary import MemoryType


@dataclass(frozen=True, slots=True)
class Turn:
    """A message of the user's or the assistant's. Other roles never reach a reader."""

    by_user: bool
    text: str
    #: In the speaker's own zone.
    at: datetime
    speaker: str = ""
    message_id: str = ""
    #: False for an earlier turn, which is there only to make sense of the new ones.
    new: bool = True


@dataclass(frozen=True, slots=True)
class Candidate:
    #: In the speaker's language, and in the first person as they said it.
    content: str
    memory_type: MemoryType
    confidence: float
    #: The words that support it, as they stand in the conversation.
    quote: str
    #: The user's turn that said it, or confirmed it.
    turn: Turn
    importance: float = 0.5
    #: For an event, when it happened. Otherwise it dates from the turn.
    occurred_at: datetime | None = None
    #: The quote is the assistant's conclusion, to which the user agreed.
    confirmed: bool = False
    key: str = ""
    attributes: dict[str, Any] = field(default_factory=dict)
    #: False if the local reader found it.
    by_model: bool = False
    #: What the assistant had just asked, if anything.
    question: str = ""
    #: The ids of the versions that a language model says it replaces.
    replaces: tuple[UUID, ...] = ()
    #: The local reader found it beside a language model. It counts only if it changes a memory.
    only_as_change: bool = False
    validity: Validity = field(default_factory=Validity)
    #: The start of the future day that a plan names. What it replaces stays true until then.
    takes_effect: datetime | None = None
    #: The plan as it would be said on that day, if it is for a lasting change.
    once_due: str = ""
    #: The turn that the words are a part of, if all of it may be taken at its word.
    whole_turn: str = ""


@dataclass(frozen=True, slots=True)
class ForgetRequest:
    words: str
    turn: Turn
    #: For "scratch that": the id of the speaker's message before this one.
    points_at: str = ""
    #: The ids of the versions that a language model says it means.
    names: tuple[UUID, ...] = ()
    #: False if only a language model takes the words for such a request.
    plain: bool = True


class Why(StrEnum):
    """Why some words gave no memory."""

    NOTHING_TO_KEEP = "nothing_to_keep"
    #: Quoted, pasted, code, or put there by the agent's own software.
    NOT_OWN_WORDS = "not_own_words"
    #: Off the record, in a role, in jest, or only to be translated or edited.
    NOT_MEANT = "not_meant"
    SECRET = "secret"
    #: A language model proposed it, and no words of the user's bear it out.
    UNSUPPORTED = "unsupported"
    NOTHING_TO_FORGET = "nothing_to_forget"
    #: Too long to be one memory, or dated beyond reason.
    INVALID = "invalid"


@dataclass(frozen=True, slots=True)
class PassedOver:
    content: str
    message_id: str
    reason: Why


Finding = Candidate | ForgetRequest | PassedOver
