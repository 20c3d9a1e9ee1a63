"""What memoryhub does around one chat completion. Its failures are logged, never raised."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any
from uuid import uuid4

from memoryhub.client import calls
from memoryhub.client.errors import MemoryHubError, Refused
from memoryhub.client.fields import MAX_MESSAGE, RecallOptions
from memoryhub.client.plans import Plan

logger = logging.getLogger("memoryhub.client")

QUERY_LENGTH = 2_000
MOST_UNSENT = 100

Message = Mapping[str, Any]


@dataclass
class Conversation:
    owner_id: str
    session_id: str
    namespace: str
    recall: RecallOptions
    #: Messages that memoryhub was not there to take. They go with the next turn.
    unsent: deque[Message] = field(default_factory=lambda: deque(maxlen=MOST_UNSENT))


class Turn:
    def __init__(self, conversation: Conversation, messages: Iterable[Any]) -> None:
        self._conversation, self._given = conversation, list(messages)
        # A history may hold the reply objects of the `openai` client as well as dicts.
        self._history = [m if isinstance(m, Mapping) else dict(m) for m in self._given]
        unanswered = takewhile(lambda m: m.get("role") != "assistant", reversed(self._history))
        self._asked = [
            _said("user", _text(message), message.get("name"))
            for message in reversed(list(unanswered))
            if message.get("role") == "user"
        ]
        self._reply: list[str] = []
        self._is_over = False

    def prompt(self) -> Plan[list[Any]]:
        """A copy of the messages, with what is remembered."""
        dialogue = [m for m in self._history if m.get("role") in ("user", "assistant")]
        while dialogue and dialogue[-1]["role"] != "user":
            dialogue.pop()
        query = _text(dialogue.pop())[-QUERY_LENGTH:].replace("\0", "") if dialogue else ""
        earlier, about = list(filter(None, map(_text, dialogue))), self._conversation
        options: RecallOptions = {"profile": True, **about.recall}
        try:
            found = yield from calls.recall(
                query, owner_id=about.owner_id, earlier_turns=earlier, **options
            )
        except MemoryHubError as error:
            logger.warning("Replying without memories: recall failed (%s)", error.code)
            return self._given
        if not found.context:
            return self._given
        # Many chat templates take one system message only, and only at the start.
        first = self._history[0] if self._history else {}
        if first.get("role") in ("system", "developer"):
            return [_extended(first, found.context), *self._given[1:]]
        return [{"role": "system", "content": found.context}, *self._given]

    def hear(self, reply: Any) -> None:
        """Takes a completion or a chunk of one. Of several choices, the first counts."""
        for choice in reply.choices or ():
            said = getattr(choice, "delta", None) or getattr(choice, "message", None)
            if not choice.index and said and said.content:
                self._reply.append(said.content)

    @contextmanager
    def abandoned_on_error(self) -> Iterator[None]:
        """If the model fails the caller will ask again, so nothing is sent."""
        try:
            yield
        except Exception:
            self._is_over = True
            raise

    def finish(self) -> Plan[None]:
        if self._is_over:
            return
        self._is_over, about = True, self._conversation
        said = [*about.unsent, *self._asked, _said("assistant", "".join(self._reply))]
        about.unsent.clear()
        if not (said := [message for message in said if message["content"]]):
            return
        try:
            yield from calls.add_messages(
                said,
                owner_id=about.owner_id,
                session_id=about.session_id,
                namespace=about.namespace,
                time_zone=about.recall.get("time_zone"),
            )
        except MemoryHubError as error:
            logger.warning("A turn was not sent for extraction (%s)", error.code)
            if not isinstance(error, Refused) or error.status == 429 or error.status >= 500:
                about.unsent.extend(said)


def _said(role: str, text: str, speaker: str | None = None) -> Message:
    """With an id, a message is stored once however often it is sent."""
    stamp = {"id": uuid4().hex, "at": datetime.now(UTC)}
    return {"role": role, "content": text[:MAX_MESSAGE], "speaker": speaker, **stamp}


def _text(message: Message) -> str:
    """Images, audio and files stay with the caller."""
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if part.get("type") == "text")


def _extended(message: Message, block: str) -> Message:
    content = message.get("content") or ""
    if isinstance(content, str):
        return {**message, "content": f"{content}\n\n{block}"}
    return {**message, "content": [*content, {"type": "text", "text": block}]}
