"""The systems under test. Each can write and recall, and says how long its last call took."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import orjson
import psutil
from django.conf import settings
from django.db import connections
from psycopg.conninfo import make_conninfo

from audit.actors import Actor
from memories.actions.accounts.keys import create_key
from memories.actions.accounts.organizations import create_organization
from memories.evaluation.scratch import Actions
from memories.inputs import NewKey, NewOrganization
from memories.providers.embeddings import configured_model
from memoryhub.client import MemoryHub
from memoryhub.runtime.server import Address

Writes = list[dict[str, Any]]


def new_tenant(name: str) -> tuple[Actor, str]:
    """An agent of a new organization, and its key."""
    operator = Actor.operator(create_organization(NewOrganization(name=name)).id)
    key, secret = create_key(operator, NewKey(role="agent"))
    return key.actor, secret


class System:
    seconds = 0.0

    def write(self, writes: Writes) -> list[Any]:
        return self.call("write", writes)

    def recall(self, owner_id: str, query: str, top_k: int = 5) -> list[Any]:
        return self.call("recall", owner_id, query, top_k)

    def call(self, method: str, *arguments: Any) -> list[Any]:
        raise NotImplementedError


class InProcess(System):
    """The actions, with input checking, scoping, the gate and both logs."""

    def __init__(self, actor: Actor) -> None:
        self._actions = Actions(actor)

    def call(self, method: str, *arguments: Any) -> list[Any]:
        started = time.perf_counter()
        result = getattr(self._actions, method)(*arguments)
        self.seconds = time.perf_counter() - started
        return result


class OverHttp(System):
    """Timed at the client, on a connection that is kept alive."""

    def __init__(self, port: int, secret: str) -> None:
        self._connection = HTTPConnection("127.0.0.1", port)
        self._headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}

    def call(self, method: str, *arguments: Any) -> list[Any]:
        if method == "recall":
            path, body = "recall", dict(zip(("owner_id", "query", "top_k"), arguments, strict=True))
        elif len(arguments[0]) == 1:
            path, body = "memories", arguments[0][0]
        else:
            path, body = "memories/batch", {"items": arguments[0]}
        answer = self.post(path, body)
        return [(result["id"], result["version"]) for result in answer.get("results", [answer])]

    def post(self, path: str, body: dict[str, Any]) -> Any:
        started = time.perf_counter()
        self._connection.request("POST", f"/api/v1/{path}", orjson.dumps(body), self._headers)
        answer = orjson.loads(self._connection.getresponse().read())
        self.seconds = time.perf_counter() - started
        return answer


class ThroughClient(System):
    """Our Python client, timed around its method."""

    def __init__(self, port: int, secret: str) -> None:
        self.hub = MemoryHub(f"http://127.0.0.1:{port}", secret)

    def recall(self, owner_id: str, query: str, top_k: int = 5) -> list[Any]:
        started = time.perf_counter()
        answer = self.hub.recall(query, owner_id=owner_id, top_k=top_k)
        self.seconds = time.perf_counter() - started
        return answer.results

    def context(self, owner_id: str, said: str) -> None:
        started = time.perf_counter()
        self.hub.context(query=said, owner_id=owner_id, session_id="timed")
        self.seconds = time.perf_counter() - started

    def take_turn(self, owner_id: str, said: str, reply: str) -> None:
        """What an agent pays around its own model's reply."""
        session = {"owner_id": owner_id, "session_id": "timed"}
        turns = [{"role": "user", "content": said}, {"role": "assistant", "content": reply}]
        started = time.perf_counter()
        self.hub.context(query=said, **session)
        self.hub.add_messages(turns, **session)
        self.seconds = time.perf_counter() - started


class Peer(System):
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process
        self.version = json.loads(process.stdout.readline())

    def call(self, method: str, *arguments: Any) -> list[Any]:
        print(json.dumps([method, arguments]), file=self._process.stdin, flush=True)
        result, self.seconds = json.loads(self._process.stdout.readline())
        return result


def admin_address(database: str) -> str:
    admin = settings.DATABASES["admin"]
    return make_conninfo(
        host=admin["HOST"], user=admin["USER"], password=admin["PASSWORD"], dbname=database
    )


@contextmanager
def peer(name: str, database: str, python: Path, vectors: Path) -> Iterator[Peer]:
    """A peer with a database of its own on our server."""
    with connections["admin"].cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {database}")
        if name == "mem0":
            # With a generic plan it filters after an approximate scan, and finds almost nothing.
            cursor.execute(f"ALTER DATABASE {database} SET plan_cache_mode = force_custom_plan")
    quiet = {
        "MEM0_TELEMETRY": "False",
        "LANGSMITH_TRACING": "false",
        "HF_HUB_DISABLE_TELEMETRY": "1",
    }
    arguments = [name, admin_address(database), vectors, configured_model()]
    with subprocess.Popen(
        [python, "-m", "benchmarks.peer_process", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | quiet | {"MEM0_DIR": str(settings.DATA_DIR / database)},
    ) as process:
        yield Peer(process)


@contextmanager
def web_server(vectors: Path | None) -> Iterator[tuple[int, psutil.Process]]:
    """The web server as `serve` runs it, with the model or with cached vectors."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = Address("127.0.0.1", probe.getsockname()[1], "127.0.0.1")
    application = "benchmarks.cached_web" if vectors else "memoryhub.wsgi"
    command = ["-m", "memoryhub.runtime.child", "web", address.ip, str(address.port), application]
    with subprocess.Popen(
        [sys.executable, *command],
        stdin=subprocess.PIPE,
        env=os.environ | {"BENCHMARK_VECTORS": str(vectors)},
        start_new_session=True,
    ) as process:
        while not address.is_healthy():
            assert process.poll() is None, "the web server did not start"
            time.sleep(0.1)
        yield address.port, psutil.Process(process.pid).children()[-1]
