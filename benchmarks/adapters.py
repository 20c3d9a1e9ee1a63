"""Recall and a single write through each adapter, beside plain HTTP to the same server."""

import asyncio
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from itertools import count
from types import SimpleNamespace
from typing import Any

import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from langgraph.store.base import PutOp
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from openai.types.chat import ChatCompletion

from benchmarks.speed import Timings, interleave, milliseconds
from benchmarks.systems import OverHttp, System
from memoryhub.client import AsyncMemoryHub, MemoryHub
from memoryhub.client.langgraph import Held, MemoryHubStore
from memoryhub.client.openai import Chat

OWNER_SIZE = 100
RECALLS, WRITES, WARM_UP, ROUND = 110, 60, 10, 10
#: Each of these starts Python afresh.
COMMANDS = 3
MEMORYHUB = [sys.executable, "-m", "memoryhub"]


class Adapter(System):
    """Each has an owner of its own, with the same memories."""

    def __init__(self, *, recall: Callable[[str], Any], write: Callable[[str], Any]) -> None:
        self._methods = {"recall": recall, "write": write}

    def call(self, method: str, *arguments: Any) -> Any:
        started = time.perf_counter()
        result = self._methods[method](*arguments)
        self.seconds = time.perf_counter() - started
        return result


def measure(
    port: int, secret: str, texts: Sequence[str], queries: Sequence[str]
) -> dict[str, Timings]:
    """In milliseconds. Takes the key of a new tenant, 160 distinct texts and 110 queries."""
    known, new = texts[:OWNER_SIZE], texts[OWNER_SIZE : OWNER_SIZE + WRITES]
    url = f"http://127.0.0.1:{port}"
    environment = os.environ | {"MEMORYHUB_URL": url, "MEMORYHUB_API_KEY": secret}
    with ExitStack() as stack:
        hub = stack.enter_context(MemoryHub(url, secret))
        portal = stack.enter_context(start_blocking_portal())
        for owner in ("http", "sync", "async", "chat", "stdio", "mcp"):
            hub.remember_all({"content": text, "owner_id": owner} for text in known)
        adapters: dict[str, System] = {
            "Python client": _client(hub),
            "Python client, async": stack.enter_context(_async_client(url, secret)),
            "openai helper": _Chatting(hub),
            "LangGraph store": _store(hub, known),
            "MCP over stdio": stack.enter_context(_mcp(portal, _stdio(environment))),
            "MCP over HTTP": stack.enter_context(_mcp(portal, _streamable(environment))),
        }
        adapters = {"plain HTTP": _plain(OverHttp(port, secret))} | adapters

        def timed(method: str, turns: Sequence[str]) -> dict[str, Timings]:
            seconds = interleave(adapters, turns, lambda n, t: adapters[n].call(method, t), ROUND)
            return {name: milliseconds(each[WARM_UP:]) for name, each in seconds.items()}

        recalls, writes = timed("recall", queries[:RECALLS]), timed("write", new)
        hub.remember_all({"content": text, "owner_id": "git"} for text in known)
    recalls["git command"], writes["git command"] = _git(environment, new, queries)
    return {
        name: {f"recall {share}": ms for share, ms in recalls[name].items()}
        | {f"write {share}": ms for share, ms in writes[name].items()}
        for name in recalls
    }


def _plain(api: OverHttp) -> Adapter:
    return Adapter(
        recall=lambda query: api.recall("http", query),
        write=lambda text: api.write([{"owner_id": "http", "content": text}]),
    )


def _client(hub: MemoryHub) -> Adapter:
    return Adapter(
        recall=lambda query: hub.recall(query, owner_id="sync"),
        write=lambda text: hub.remember(text, owner_id="sync"),
    )


@contextmanager
def _async_client(url: str, secret: str) -> Iterator[Adapter]:
    hub = AsyncMemoryHub(url, secret)
    with asyncio.Runner() as loop:
        yield Adapter(
            recall=lambda query: loop.run(hub.recall(query, owner_id="async")),
            write=lambda text: loop.run(hub.remember(text, owner_id="async")),
        )
        loop.run(hub.close())


class _Chatting(System):
    """A recall is the wait before the model is called, and a write the wait after it."""

    def __init__(self, hub: MemoryHub) -> None:
        model: Any = SimpleNamespace(chat=SimpleNamespace(completions=self))
        self._chat = Chat(model, hub, owner_id="chat", session_id="chat", timeout=30)
        self._reply = ChatCompletion.construct(choices=[{"index": 0, "message": {"content": "OK"}}])

    def create(self, **request: Any) -> ChatCompletion:
        self._asked = time.perf_counter()
        return self._reply

    def call(self, method: str, *arguments: Any) -> Any:
        started = time.perf_counter()
        reply = self._chat.create(messages=[{"role": "user", "content": arguments[0]}])
        before, after = self._asked - started, time.perf_counter() - self._asked
        self.seconds = before if method == "recall" else after
        return reply


def _store(hub: MemoryHub, known: Sequence[str]) -> Adapter:
    store, labels, keys = MemoryHubStore(hub, owner_at=0), ("store",), map(str, count())

    def put(*texts: str) -> None:
        with suppress(Held):
            store.batch([PutOp(labels, next(keys), {"text": text}) for text in texts])

    put(*known)
    return Adapter(recall=lambda query: store.search(labels, query=query, limit=5), write=put)


@contextmanager
def _mcp(portal: BlockingPortal, connection: Any) -> Iterator[Adapter]:
    """Timed with the SDK's own client, which is part of the figure."""
    with portal.wrap_async_context_manager(connection) as client:

        def use(tool: str, **arguments: str) -> None:
            result = portal.call(client.call_tool, tool, arguments)
            assert not result.is_error, result.content

        yield Adapter(
            recall=lambda query: use("recall", query=query),
            write=lambda text: use("remember", content=text),
        )


def _stdio(environment: dict[str, str]) -> Client:
    program, *arguments = *MEMORYHUB, "mcp", "--owner", "stdio"
    return Client(StdioServerParameters(command=program, args=arguments, env=environment))


@asynccontextmanager
async def _streamable(environment: dict[str, str]) -> Any:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], secrets.token_hex()
    url, bearer = f"http://127.0.0.1:{port}/mcp", {"Authorization": f"Bearer {token}"}
    command = [*MEMORYHUB, "mcp", "--owner", "mcp", "--transport", "http", "--port", str(port)]
    with subprocess.Popen(command, env=environment | {"MEMORYHUB_MCP_TOKEN": token}) as process:
        try:
            async with httpx2.AsyncClient(headers=bearer, trust_env=False) as http:
                while not await _answers(http, url):
                    assert process.poll() is None, "the MCP server did not start"
                    await asyncio.sleep(0.1)
                async with Client(streamable_http_client(url, http_client=http)) as client:
                    yield client
        finally:
            process.terminate()


async def _answers(http: httpx2.AsyncClient, url: str) -> bool:
    with suppress(httpx2.ConnectError):
        return bool(await http.options(url))
    return False


def _git(
    environment: dict[str, str], texts: Sequence[str], queries: Sequence[str]
) -> tuple[Timings, Timings]:
    """The whole command, from starting Python. The hook does not make a commit wait for it."""
    with tempfile.TemporaryDirectory() as folder:

        def run(*command: str) -> float:
            started = time.perf_counter()
            subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
            return time.perf_counter() - started

        author, recalls, writes = ("-c", "user.name=Ann", "-c", "user.email=a@example.com"), [], []
        run("git", "init")
        for number, text, query in zip(range(COMMANDS), texts, queries, strict=False):
            run("touch", f"{number}.py")
            run("git", "add", "--all")
            run("git", *author, "commit", "--message", text)
            writes.append(run(*MEMORYHUB, "git", "record", "--owner", "git"))
            recalls.append(run(*MEMORYHUB, "git", "recall", "--owner", "git", "--", query))
    return milliseconds(recalls), milliseconds(writes)
