"""Import and export, each at two sizes ten times apart. Embedding is included."""

import csv
import io
import json
import random
import tempfile
import uuid
import zipfile
from collections.abc import Iterator
from time import perf_counter
from typing import Any, BinaryIO

from audit.actors import Actor
from memories.actions.accounts.organizations import create_organization
from memories.actions.export import ExportRequest, export
from memories.actions.imports import control
from memories.actions.imports.receive import receive
from memories.actions.imports.work import work
from memories.inputs import NewOrganization
from memories.transfer.items import Destination

ROWS, CONVERSATIONS = (300, 3_000), (20, 200)
ROWS_AN_OWNER, TURNS = 50, 10

_THINGS = ("invoice", "parcel", "contract", "laptop", "ticket", "refund", "sample", "licence")
_CITIES = ("Lisbon", "Suzhou", "Leeds", "Chengdu", "Austin", "Osaka", "Lyon", "Perth")
_REPLY = "Here is how I would go about it, one step at a time. " * 20

Figures = dict[str, float]


def transfer(
    rows: tuple[int, ...] = ROWS, conversations: tuple[int, ...] = CONVERSATIONS
) -> dict[str, Figures]:
    """Seconds in all, and milliseconds for each row, conversation or memory."""
    results = {}
    for count in rows:
        operator, file = _organization(), io.BytesIO(sheet(count))
        results[f"import a sheet, {count} rows"] = _import(operator, file, count)
        results[f"import it again, {count} rows"] = _import(operator, file, count)
        with tempfile.TemporaryFile() as copy:
            started = perf_counter()
            copy.writelines(export(operator, ExportRequest()))
            results[f"export, {count} memories"] = _figures(started, count)
            results[f"import the export, {count} memories"] = _import(_organization(), copy, count)
    for count in conversations:
        file = io.BytesIO()
        write_chatgpt_export(file, count)
        results[f"import ChatGPT, {count} conversations"] = _import(_organization(), file, count)
    return results


def sheet(count: int) -> bytes:
    chance, text = random.Random(count), io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["owner_id", "content", "occurred_at"])
    for n in range(count):
        thing, city = chance.choice(_THINGS), chance.choice(_CITIES)
        said = f"The {thing} {n} went to {city}." if n % 2 else f"订单{n}已寄往{city}。"
        writer.writerow([f"owner-{n // ROWS_AN_OWNER}", said, "2025-05-03"])
    return text.getvalue().encode()


def write_chatgpt_export(file: BinaryIO, count: int) -> None:
    with zipfile.ZipFile(file, "w") as archive, archive.open("conversations.json", "w") as member:
        for n, conversation in enumerate(_conversations(count)):
            member.write((b"," if n else b"[") + json.dumps(conversation).encode())
        member.write(b"]")


def _conversations(count: int) -> Iterator[dict[str, Any]]:
    """The first turn of each states something. The rest are questions, with long replies."""
    chance = random.Random(count)
    for n in range(count):
        mapping = {}
        for turn in range(TURNS):
            thing, city = chance.choice(_THINGS), chance.choice(_CITIES)
            asked = f"How do I send {thing} {n}?" if turn else f"I own a {thing} {n} from {city}."
            message = {
                "id": f"{n}-{turn}",
                "author": {"role": "assistant" if turn % 2 else "user"},
                "create_time": 1_700_000_000.0 + 600 * n + turn,
                "content": {"content_type": "text", "parts": [_REPLY if turn % 2 else asked]},
            }
            mapping[str(turn)] = {"parent": str(turn - 1) if turn else None, "message": message}
        yield {"id": f"chat-{n}", "current_node": str(TURNS - 1), "mapping": mapping}


def _organization() -> Actor:
    return Actor.operator(create_organization(NewOrganization(name=uuid.uuid4().hex)).id)


def _import(operator: Actor, file: BinaryIO, count: int) -> Figures:
    started = perf_counter()
    run = receive(operator, file, "upload", Destination(owner_id="owner"))
    control.start(operator, run.id, by_workers=False)
    finished = work(operator.organization_id, run.id, seconds=3_600)
    assert finished and not finished.is_busy and not finished.skipped
    return _figures(started, count)


def _figures(started: float, count: int) -> Figures:
    seconds = perf_counter() - started
    return {"seconds": round(seconds, 2), "ms_each": round(1_000 * seconds / count, 2)}
