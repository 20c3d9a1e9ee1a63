"""Clients that keep an account of all that the server acknowledged to them."""

import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from random import Random
from threading import Event
from typing import Any
from uuid import uuid4

import httpx2

from benchmarks.stress import texts
from tests.support.processes import PATIENCE

STEPS_PER_OWNER = 12
PAUSE_SECONDS = 0.05
KEYS = ("locker.code", "parking.spot")

Json = dict[str, Any]


@dataclass
class Account:
    """One client alone writes for an owner, so it knows what must be stored."""

    name: str
    #: Each write, with its answer, by the reference in its text and its source.
    writes: dict[str, tuple[Json, Json]] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)
    messages: list[str] = field(default_factory=list)
    jobs: set[str] = field(default_factory=set)
    decisions: dict[str, bool] = field(default_factory=dict)
    deleted: set[str] = field(default_factory=set)
    erasure_asked: bool = False
    receipt: str | None = None

    @property
    def memory_ids(self) -> list[str]:
        return [answer["id"] for _write, answer in self.writes.values()]


class WrongAnswer(Exception):
    pass


class Client:
    #: For extraction. If the process that was extracting is killed, that takes a minute.
    waits = False

    def __init__(self, url: str, keys: dict[str, str], rng: Random, erasing: Event) -> None:
        self._http = httpx2.Client(base_url=f"{url}/api/v1/", trust_env=False, timeout=PATIENCE)
        self._keys, self._rng, self._erasing = keys, rng, erasing
        self._numbers = count()
        self.steps = 0
        self.accounts: list[Account] = []
        self.counts: Counter[str] = Counter()
        self.wrong_answers: list[str] = []

    def run(self, name: str, stop: Event) -> None:
        steps = (self.write, self.batch, self.change, self.talk, self.review, self.delete)
        with self._http:
            while not stop.is_set():
                self.accounts.append(owner := Account(f"zq{name}{len(self.accounts)}"))
                life = [self.write, *self._rng.choices([*steps, self.recall], k=STEPS_PER_OWNER)]
                for step in life + [self.erase] * (self._rng.random() < 0.5):
                    time.sleep(PAUSE_SECONDS)
                    try:
                        step(owner)
                    except WrongAnswer as wrong:
                        self.wrong_answers.append(f"{step.__name__} for {owner.name}: {wrong}")
                    self.counts[step.__name__] += 1
                    self.steps += 1

    def write(self, owner: Account, **fields: Any) -> tuple[Json, Json]:
        write = self._new_write(owner, **fields)
        answer = self.send("agent", "POST", "memories", write)
        owner.writes[write["source"]["message_id"]] = write, answer
        return write, answer

    def batch(self, owner: Account) -> None:
        items = [self._new_write(owner) for _ in range(self._rng.randint(2, 12))]
        answers = self.send("agent", "POST", "memories/batch", {"items": items})["results"]
        for write, answer in zip(items, answers, strict=True):
            owner.writes[write["source"]["message_id"]] = write, answer

    def change(self, owner: Account) -> None:
        write, answer = self.write(owner, key=self._rng.choice(KEYS), memory_type="fact")
        if answer["status"] == "active":
            owner.values[write["key"]] = write["content"]

    def review(self, owner: Account) -> None:
        key = self._rng.choice(KEYS)
        write, held = self.write(owner, key=key, memory_type="fact", confidence=0.5)
        approved = self._rng.random() < 0.5
        ruling = {"decision": "approve" if approved else "reject"}
        self.send("admin", "POST", f"reviews/{held['review_id']}/decision", ruling)
        owner.decisions[held["review_id"]] = approved
        if approved:
            owner.values[key] = write["content"]

    def talk(self, owner: Account) -> None:
        """The message has no id, so only the Idempotency-Key stands between a retry and a copy."""
        said = texts.turn(self._rng, self._reference(owner))
        body = {
            "owner_id": owner.name,
            "session_id": f"chat-{self._rng.randrange(2)}",
            "messages": [{"role": "user", "content": said}],
            "wait" if self.waits else "end": True,
        }
        owner.jobs.add(self.send("agent", "POST", "messages", body)["job"]["id"])
        owner.messages.append(said)

    def delete(self, owner: Account) -> None:
        events = [answer["id"] for write, answer in owner.writes.values() if "key" not in write]
        self.send("agent", "DELETE", f"memories/{(chosen := self._rng.choice(events))}")
        owner.deleted.add(chosen)

    def recall(self, owner: Account) -> None:
        asked = {"owner_id": owner.name, "query": texts.question(self._rng)}
        for found in self.send("agent", "POST", "recall", asked)["results"]:
            if found["id"] in owner.deleted or f"{owner.name}x" not in found["content"]:
                raise WrongAnswer(f"{found['id']} is deleted, or another owner's")

    def erase(self, owner: Account) -> None:
        """Sent once, since a second try would finish what a first had left half done."""
        owner.erasure_asked = True
        self._erasing.set()
        if answer := self._try("admin", "POST", "erasures", {"owner_id": owner.name}, {}):
            owner.receipt = answer.json()["id"]

    def send(self, role: str, method: str, path: str, body: Json | None = None) -> Json:
        headers, deadline = {"Idempotency-Key": str(uuid4())}, time.monotonic() + 2 * PATIENCE
        while not (answer := self._try(role, method, path, body, headers)):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{method} {path} was never answered.")
            time.sleep(0.1)
        self.counts["replayed"] += "Idempotent-Replayed" in answer.headers
        return answer.json() if answer.content else {}

    def _try(
        self, role: str, method: str, path: str, body: Json | None, headers: dict[str, str]
    ) -> httpx2.Response | None:
        """None if there is no telling whether it was done."""
        headers = headers | {"Authorization": f"Bearer {self._keys[role]}"}
        try:
            answer = self._http.request(method, path, json=body, headers=headers)
        except (httpx2.NetworkError, httpx2.RemoteProtocolError):
            self.counts["tries_unanswered"] += 1
            return None
        if answer.is_success:
            return answer
        if answer.is_client_error:
            raise WrongAnswer(answer.text)
        self.counts[f"tries_{answer.status_code}"] += 1
        if answer.status_code != 503:
            self.wrong_answers.append(f"{method} {path}: {answer.status_code}")
        return None

    def _new_write(self, owner: Account, **fields: Any) -> Json:
        reference = self._reference(owner)
        return {
            "owner_id": owner.name,
            "content": texts.statement(self._rng, reference),
            "memory_type": "event",
            "confidence": 0.95,
            "source": {"message_id": reference},
        } | fields

    def _reference(self, owner: Account) -> str:
        return f"{owner.name}x{next(self._numbers)}"
