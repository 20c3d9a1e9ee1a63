"""How long a scrub takes, and the longest that a request waits meanwhile."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from uuid import uuid4

from django.db import connection

from audit.actors import Actor
from benchmarks.pages import BIG
from memories.actions.compliance.erase import erase_owner
from memories.actions.recall import recall
from memories.actions.write import write_memories
from memories.inputs import Question, Write
from memoryhub.scrub.run import scrub_now


def measure(agent: Actor, texts: list[str]) -> dict[str, float]:
    """In an organization that `pages.fill` has filled with `texts`. A failed request raises."""
    erased, writer = f"erased-{uuid4()}", f"writer-{uuid4()}"
    write_memories(agent, [Write(owner_id=erased, content=text) for text in texts[:100]])
    erase_owner(Actor.operator(agent.organization_id), erased)

    def ask(n: int) -> None:
        recall(agent, Question(owner_id=BIG, query=texts[n % len(texts)]))

    def write(n: int) -> None:
        write_memories(agent, [Write(owner_id=writer, content=texts[n % len(texts)])])

    ask(0)  # the first reads the owner's index, which is no pause
    over = Event()
    with ThreadPoolExecutor() as threads:
        asking, writing = (threads.submit(_repeat, request, over) for request in (ask, write))
        started = time.perf_counter()
        try:
            scrub_now()
        finally:
            over.set()
        seconds = time.perf_counter() - started
    recalls, writes = asking.result(), writing.result()
    return {
        "seconds": round(seconds, 1),
        "longest_recall_ms": round(1000 * max(recalls)),
        "longest_write_ms": round(1000 * max(writes)),
        "requests": len(recalls) + len(writes),
    }


def _repeat(request: Callable[[int], None], over: Event) -> list[float]:
    seconds: list[float] = []
    try:
        while not over.wait(0.01):
            started = time.perf_counter()
            request(len(seconds))
            seconds.append(time.perf_counter() - started)
    finally:
        connection.close()
    return seconds
