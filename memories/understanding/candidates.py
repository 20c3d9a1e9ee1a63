"""What an extractor reads, and what it proposes."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from memories.rules.vocabulary import MemoryType


@dataclass(frozen=True, slots=True)
class Turn:
    """A message of the user's or the assistant's. Other roles never reach an extractor."""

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
