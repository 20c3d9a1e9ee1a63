"""The chain as one file, which anybody with the public key can check with no database.

A signed first line says how many checkpoints follow. Each is followed by its entries.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from audit import chain, signing
from audit.chain import Checkpoint, Item
from audit.findings import Fault, Verification
from audit.sealed_log import SealedLog
from audit.verification import Stretch, verify

KIND = "audit export"
FORMAT = 1


class Unusable(Exception):
    """There is nothing to check. The message is one sentence that says why."""


@dataclass(frozen=True)
class Checked:
    organization: int
    exported_at: datetime
    found: Verification


def write(log: SealedLog) -> Iterator[bytes]:
    """Exports the log as it is, even if it was tampered with. `check` is what verifies it."""
    tip = log.tip()
    heading = {"kind": KIND, "format": FORMAT, "organization": log.organization}
    heading |= {"at": timezone.now(), "checkpoints": tip.number, "head": tip.head}
    yield signing.canonical(signing.signed(heading)) + b"\n"
    for _number, checkpoint, items, _seal in log.stretches(tip):
        if isinstance(checkpoint, Fault):
            opening = signing.canonical({"kind": chain.KIND, "fault": checkpoint})
        else:
            opening = checkpoint.signed()
        yield b"\n".join([opening, *(item.text for item in items), b""])


def check(lines: Iterable[bytes], trusted_key: str) -> Checked:
    lines = filter(None, map(bytes.strip, lines))
    first = next(lines, b"")
    if chain.read_object(first).get("kind") != KIND:
        raise Unusable("This is not a sealed export: `memoryhub audit export` writes one.")
    if (heading := chain.read_signed(first, KIND, trusted_key)) is None:
        raise Unusable("This export was not signed with that key, or its first line was changed.")
    if heading["format"] > FORMAT:
        raise Unusable("This export is in a newer format: check it with a newer memoryhub.")
    found = verify(_Reader(lines).stretches(heading, trusted_key))
    return Checked(heading["organization"], datetime.fromisoformat(heading["at"]), found)


class _Reader:
    def __init__(self, lines: Iterator[bytes]) -> None:
        self._lines = lines
        self._opening: bytes | None = None

    def stretches(self, heading: signing.Document, key: str) -> Iterator[Stretch]:
        if stray := next(self._items(), None):
            yield Stretch(1, Fault.NO_CHECKPOINT, iter([stray]))
            return
        last = heading["checkpoints"]
        for number in range(1, last + 1):
            if self._opening is None:
                yield Stretch(number, Fault.NO_CHECKPOINT, iter(()))
                return
            read = Checkpoint.read(self._opening, key, heading["organization"], number)
            if read and (number < last or read.head == heading["head"]):
                yield Stretch(number, read, self._items())
            elif chain.read_object(self._opening).get("fault") == Fault.NO_CHECKPOINT:
                yield Stretch(number, Fault.NO_CHECKPOINT, self._items())
            else:
                yield Stretch(number, Fault.FALSE_CHECKPOINT, self._items())
        if self._opening is not None:
            yield Stretch(last + 1, Fault.FALSE_CHECKPOINT, self._items())

    def _items(self) -> Iterator[Item]:
        """Yields entries up to the next checkpoint. A line without an id gets the last id + 1."""
        self._opening, entry_id = None, 0
        for line in self._lines:
            body = chain.read_object(line)
            if body.get("kind") == chain.KIND:
                self._opening = line
                return
            entry_id = body["id"] if isinstance(body.get("id"), int) else entry_id + 1
            yield Item(entry_id, chain.normalized(line))
