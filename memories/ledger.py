"""What has been erased, in opaque ids and outside the database, so that a restore can replay it."""

import fcntl
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from uuid import UUID

import orjson
from django.conf import settings

from memories.errors import SetupError

FILE = "erasures.jsonl"
#: The kind of a line that says that the last hold on an owner was lifted.
RELEASE = "release"

Line = dict[str, Any]


def path() -> Path:
    return settings.LEDGER_DIR / FILE


def create() -> None:
    """An empty ledger says that nothing was erased. A missing one says nothing."""
    settings.LEDGER_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    path().touch(mode=0o600)
    folder = os.open(settings.LEDGER_DIR, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def note(organization_id: int, id: UUID, kind: str, plan: Line, holds: Sequence[UUID] = ()) -> None:
    """`holds` are the owners whose legal holds deferred it."""
    append({"kind": kind, "id": id, "organization": organization_id, "plan": plan, "holds": holds})


def append(line: Line) -> None:
    """Durable when it returns. Call it before the erasure commits."""
    if not path().exists():
        create()
    with path().open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        # The break comes first, so that a line torn by a crash cannot swallow this one.
        file.write(b"\n" + orjson.dumps(line))
        file.flush()
        os.fsync(file.fileno())


def read(source: Path) -> Iterator[Line]:
    """A torn line is passed over: its erasure never committed."""
    with source.open("rb") as file:
        for text in filter(None, map(bytes.strip, file)):
            if not text.startswith(b'{"kind"'[: len(text)]):
                raise SetupError(f"{source} is not an erasure ledger.")
            try:
                yield orjson.loads(text)
            except orjson.JSONDecodeError:
                continue
