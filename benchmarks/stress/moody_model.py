"""A language model that finds one memory in each new turn, when it is in the mood."""

import json
import time
from collections import Counter
from typing import Any

from tests.support.chat_server import ChatServer, memory

TIMEOUT_SECONDS = 1
WELL = "well"
MOODS = (WELL, "hangs", WELL, "fails", WELL, "rubbish")
_RUBBISH = (
    "",
    "Sure! Here are the memories:",
    '{"memories": [{"quote": "I bou',
    '{"memories": [7, null, {"content": []}]}',
    '{"memories": "\\ud800\\u0000"}',
    '{"a":' * 5_000,
)


class MoodyModel(ChatServer):
    mood = WELL

    def __init__(self) -> None:
        super().__init__()
        self.calls: Counter[str] = Counter()

    @property
    def status(self) -> int:
        return (500, 429, 503, 401)[len(self.requests) % 4] if self.mood == "fails" else 200

    @property
    def body(self) -> bytes | None:
        is_due = self.mood == "rubbish" and len(self.requests) % (len(_RUBBISH) + 1) == 0
        return b"<html>\xff\x00 Bad gateway" if is_due else None

    def reply_to(self, request: dict[str, Any]) -> str:
        self.calls[mood := self.mood] += 1
        if mood == "hangs":
            time.sleep(3 * TIMEOUT_SECONDS)
        if mood == "rubbish":
            return _RUBBISH[self.calls[mood] % len(_RUBBISH)]
        turns = json.loads(request["messages"][1]["content"])["turns"]
        return json.dumps({"memories": [memory(turn["text"]) for turn in turns if turn["new"]]})
