"""Where the erasure ledger's lines are written, outside the database.

Each line is a file, numbered one past the last that its writer could see. So a line that was
written after another sorts after it, whatever the hosts' clocks say, and a lost one leaves a gap.
Two that are written at once may share a number.
"""

from contextlib import suppress
from hashlib import sha256
from typing import Any

import orjson
from django.core.files.base import ContentFile
from django.core.files.storage import Storage, storages

from audit.numbered_files import NumberedFiles

Line = dict[str, Any]


def storage() -> Storage:
    return storages["ledger"]


def append(ledger: Storage, line: Line) -> None:
    """Durable when it returns."""
    put(ledger, NumberedFiles(ledger).last_number() + 1, line)


def put(ledger: Storage, number: int, line: Line) -> None:
    text = orjson.dumps(line)
    with suppress(FileExistsError):  # the same name holds the same line
        ledger.save(name_of(ledger, number, text), ContentFile(text))


def name_of(ledger: Storage, number: int, text: bytes) -> str:
    return NumberedFiles(ledger).name(number, sha256(text).hexdigest()[:16])
