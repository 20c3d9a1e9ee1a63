"""Backs up and restores the erasure ledger.

Each backup writes its id into the ledger. A ledger without that line is another installation's, a
new one or an old copy, so it cannot be trusted to list the erasures made since the backup.
"""

from collections.abc import Iterator

import orjson
from django.core.files.storage import Storage

from audit import ledger_files
from memories.actions.compliance import ledger
from memories.errors import SetupError
from memoryhub.backup.archive import Backup, Writer

MEMBER = "erasures.jsonl"
KIND = "backup"

Lines = list[tuple[int, ledger.Line]]


def announce(backup_id: str) -> None:
    ledger.append({"kind": KIND, "id": backup_id})


def save(writer: Writer) -> None:
    """Saves the ledger with backup ids blanked, so that this copy cannot pass as the live one."""
    lines = (
        (number, {"kind": KIND, "id": None} if line["kind"] == KIND else line)
        for number, line in ledger.read(ledger.storage())
    )
    writer.add(MEMBER, (orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in lines))


def to_adopt(backup: Backup, given: Storage | None, *, do_without: bool) -> Lines:
    """The lines to add to the local ledger, in order. Unless `do_without`, raises if no complete
    ledger is available."""
    own = list(ledger.read(ledger.storage()))
    offered = list(ledger.read(given)) if given else []
    with backup.open(MEMBER) as member:
        saved: Lines = [(number, line) for number, line in map(orjson.loads, member)]
    if not do_without:
        start = _announcement(backup, offered if given else own, given)
        if missing := next(_gaps(start, own + offered + saved), None):
            raise SetupError(
                f"The erasure ledger at {given or ledger.storage()} lacks line {missing}: give a "
                "whole copy with --ledger, or pass --without-ledger to let what it erased return."
            )
    lines = {orjson.dumps(line): line for line in saved + offered}
    for line in own:
        lines.pop(orjson.dumps(line), None)
    # Backup ids go last, so that an interrupted copy is never accepted as a complete ledger.
    return sorted(lines.values(), key=lambda numbered: numbered[1]["kind"] == KIND)


def adopt(lines: Lines) -> None:
    for number, line in lines:
        ledger_files.put(ledger.storage(), number, line)


def _announcement(backup: Backup, lines: Lines, given: Storage | None) -> int:
    for number, line in lines:
        if line == {"kind": KIND, "id": backup.manifest["id"]}:
            return number
    if given:
        raise SetupError(
            f"{given} is another installation's ledger, or a copy older than this backup: "
            "give the latest ledger of the installation that was backed up."
        )
    raise SetupError(
        f"The erasure ledger for this backup is not at {ledger.storage()}: give it with "
        "--ledger PLACE, or pass --without-ledger to let data erased since the backup return."
    )


def _gaps(start: int, lines: Lines) -> Iterator[int]:
    numbers = {number for number, _line in lines}
    return (number for number in range(start, max(numbers)) if number not in numbers)
