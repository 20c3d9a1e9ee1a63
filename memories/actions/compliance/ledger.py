"""Erasures and legal holds, in opaque ids and outside the database, for a restore to replay.

Each line is a file, numbered one past the last that its writer could see. So a line that was
written after another sorts after it, whatever the hosts' clocks say, and a lost one leaves a gap.
Two that are written at once may share a number. Their order does not matter: erasures that touch
the same rows take turns, and each writes its line before it gives up its locks.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import Any
from uuid import UUID

import orjson
from django.core.files.base import ContentFile
from django.core.files.storage import Storage, storages

from audit.numbered_files import NumberedFiles
from memories.errors import SetupError

#: The kind of a line that says that a legal hold was placed.
HOLD = "hold"
#: The kind of a line that says that the last hold on an owner was lifted.
RELEASE = "release"
#: The kind of a line that says that imported files were removed.
UPLOADS = "uploads"

Line = dict[str, Any]


def storage() -> Storage:
    return storages["ledger"]


def note(organization_id: int, id: UUID, kind: str, plan: Line, holds: Sequence[UUID] = ()) -> None:
    """`holds` are the owners whose legal holds deferred it."""
    append({"kind": kind, "id": id, "organization": organization_id, "plan": plan, "holds": holds})


def append(line: Line) -> None:
    """Durable when it returns. Call it before the erasure commits."""
    put(NumberedFiles(storage()).last_number() + 1, line)


def put(number: int, line: Line) -> None:
    text = orjson.dumps(line)
    with suppress(FileExistsError):  # the same name holds the same line
        storage().save(_name(number, text), ContentFile(text))


def read(source: Storage) -> Iterator[tuple[int, Line]]:
    """Each line with its number, in order."""
    for number, name in NumberedFiles(source):
        with source.open(name) as file:
            text = file.read()
        if name != _name(number, text):
            raise SetupError(
                f"{source}/{name} is damaged, or no line of an erasure ledger: "
                "copy it again, or move it away."
            )
        yield number, orjson.loads(text)


def _name(number: int, text: bytes) -> str:
    return NumberedFiles(storage()).name(number, sha256(text).hexdigest()[:16])
