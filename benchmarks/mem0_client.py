"""Search and add through mem0's own client, beside the same calls on our API."""

import os
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings

from benchmarks import speed
from benchmarks.corpus import Corpus
from benchmarks.systems import OverHttp, new_tenant

CLIENT, HTTP = "mem0's client", "memoryhub over HTTP"
OWNERS = 10
MEMORIES_EACH = 100
TURNS = 120
WARM_UP = 20


class Timed:
    """Keeps the time of the last call, as a `System` does."""

    seconds = 0.0

    def call(self, method: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        started = time.perf_counter()
        method(*arguments, **options)
        self.seconds = time.perf_counter() - started


def measure(port: int, corpus: Corpus) -> dict[str, dict[str, speed.Timings]]:
    """Milliseconds at the caller, for owners of 100 memories. The server needs the real model."""
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(settings.DATA_DIR / "mem0-client")}
    from mem0 import MemoryClient

    secret = new_tenant("mem0 client")[1]
    client = MemoryClient(host=f"http://127.0.0.1:{port}", api_key=secret)
    ours, theirs = OverHttp(port, secret), Timed()
    texts = iter(write["content"] for write in corpus.writes)
    ours.write(
        [{"owner_id": _owner(n), "content": next(texts)} for n in range(OWNERS * MEMORIES_EACH)]
    )

    def search(name: str, turn: int) -> None:
        # Each side has queries of its own, so that neither finds a vector that the other left.
        query = corpus.queries[(2 * turn + (name == HTTP)) % len(corpus.queries)]
        if name == HTTP:
            ours.recall(_owner(turn), query)
        else:
            theirs.call(client.search, query, filters={"user_id": _owner(turn)}, top_k=5)

    def add_verbatim(name: str, turn: int) -> None:
        if name == HTTP:
            ours.write([{"owner_id": _owner(turn), "content": next(texts)}])
        else:
            theirs.call(client.add, next(texts), user_id=_owner(turn), infer=False)

    def add_extracting(name: str, turn: int) -> None:
        said = [{"role": "user", "content": next(texts)}]
        if name == HTTP:
            session = {"owner_id": _owner(turn), "session_id": str(turn)}
            ours.post("messages", session | {"messages": said, "wait": True})
        else:
            theirs.call(client.add, said, user_id=_owner(turn))

    results = {}
    for operation in (search, add_verbatim, add_extracting):
        seconds = speed.interleave({CLIENT: theirs, HTTP: ours}, range(TURNS), operation, each=10)
        results[operation.__name__] = {
            n: speed.milliseconds(s[WARM_UP:]) for n, s in seconds.items()
        }
    return results


def _owner(turn: int) -> str:
    return f"owner-{turn % OWNERS}"
