"""How well chat is read, and what the reading costs."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil

from audit.actors import Actor
from benchmarks.speed import Timings, milliseconds
from memories.actions.write import write_memory
from memories.evaluation import reading
from memories.evaluation.replay import Script
from memories.evaluation.sets import CONVERSATIONS
from memories.evaluation.talking import say
from memories.inputs import Write
from memories.providers.embeddings import embed
from memories.providers.reader_model import reader
from tests.support.chat_server import memory, scripted_chat

CHAT = Path(__file__).with_name("chat")
#: Of the public sets, those that bear on reading.
PUBLIC = (
    "memdaily-zh.pairs.jsonl",
    "locomo-facts.memories.jsonl",
    "locomo-turns.memories.jsonl",
    "memdaily-zh.memories.jsonl",
)

Table = dict[str, dict[str, float]]


def figures(files: list[Path], agent: Actor) -> Table:
    return {name: row for file in files for name, row in reading.measure(file, agent)}


def with_correct_replies(agent: Actor) -> Table:
    """A scripted model that quotes each turn whole, and names the memory that a change replaces."""
    file = CHAT / "changes.pairs.jsonl"
    pairs = map(json.loads, file.read_text("utf-8").splitlines())
    changing = {pair["new"] for pair in pairs if pair["relation"] == "conflict"}

    def reply_to(request: dict[str, Any]) -> str:
        material = json.loads(request["messages"][1]["content"])
        said = material["turns"][-1]["text"]
        # Personal values are placeholders by now, so a turn is known by the row that is being sent.
        replaces = material["memories"] and sent[-1] in changing
        numbers = [each["number"] for each in material["memories"]] if replaces else []
        return json.dumps({"memories": [memory(said, action="replace", numbers=numbers)]})

    with scripted_chat() as server, _noting_turns() as sent:
        server.reply_to = reply_to
        return dict(reading.changes(file, agent, chat=True))


@contextmanager
def _noting_turns() -> Iterator[list[str]]:
    sent: list[str] = []

    def noting(actor: Actor, owner_id: str, session_id: str, messages: list[Any]) -> Any:
        sent.append(messages[-1]["content"])
        return say(actor, owner_id, session_id, messages)

    with patch.object(reading, "say", noting):
        yield sent


def memory_growth() -> int:
    """Megabytes that the reader adds to a process which has not loaded it yet."""
    embed(["The embedding model is there already."])
    before = psutil.Process().memory_info().rss
    reader().compare("A long statement. " * 40, "And a long change. " * 40)
    reader().compare("I live in Porto. " * 40, "I moved to Lisbon. " * 40)
    return round((psutil.Process().memory_info().rss - before) / 10**6)


def cpu_milliseconds(data: Path, agent: Actor) -> dict[str, Timings]:
    """This process's own time, from the action's call to its answer, embedding included."""
    talks = [talk for _place, talk in Script.read(CHAT / f"months{CONVERSATIONS}").conversations]
    seconds: dict[str, list[float]] = {"a turn": [], "a write with no key": []}
    for number, talk in enumerate(talks):
        for message in talk.messages:
            started = time.process_time()
            say(agent, f"timed-{talk.owner}", str(number), [message])
            if message.role == "user":
                seconds["a turn"].append(time.process_time() - started)
    notes = (data / "locomo-facts.memories.jsonl").read_text("utf-8").splitlines()
    for note in map(json.loads, notes[:250]):
        started = time.process_time()
        write_memory(agent, Write(owner_id="timed", content=note["content"]))
        seconds["a write with no key"].append(time.process_time() - started)
    return {name: milliseconds(each) for name, each in seconds.items()}
