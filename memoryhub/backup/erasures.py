"""The erasure ledger's part in a backup and a restore.

Each backup writes its id into the ledger. A ledger without that line is another installation's,
or a new one, or an old copy, and its silence about later erasures means nothing.
"""

from collections.abc import Iterator
from pathlib import Path

import orjson

from memories import ledger
from memories.errors import SetupError
from memoryhub.backup.archive import Backup, Writer

MEMBER = "erasures.jsonl"
KIND = "backup"


def announce(backup_id: str) -> None:
    ledger.append({"kind": KIND, "id": backup_id})


def save(writer: Writer) -> None:
    """The erasures so far, without the lines that would pass this copy off as the ledger."""
    lines = (line for line in ledger.read(ledger.path()) if line["kind"] != KIND)
    writer.add(MEMBER, (orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in lines))


def to_adopt(backup: Backup, given: Path | None, *, do_without: bool) -> list[ledger.Line]:
    """What this machine's ledger lacks, in the order to add it. Refuses if there is no ledger."""
    own = list(_read_if_there(ledger.path()))
    if given and given.is_dir():
        given /= ledger.FILE
    offered = list(ledger.read(given)) if given else []
    knows_backup = any(
        line["kind"] == KIND and line["id"] == backup.manifest["id"]
        for line in (offered if given else own)
    )
    if given and not knows_backup:
        raise SetupError(
            f"{given} is another installation's ledger, or a copy older than this backup: "
            "give the latest ledger of the installation that was backed up."
        )
    if not (knows_backup or do_without):
        raise SetupError(
            f"The erasure ledger for this backup is not at {ledger.path()}: give it with "
            "--ledger PATH, or pass --without-ledger to let data erased since the backup return."
        )
    with backup.open(MEMBER) as saved:
        lines = {orjson.dumps(line): line for line in (*map(orjson.loads, saved), *offered)}
    for line in own:
        lines.pop(orjson.dumps(line), None)
    # Backups last, so that a ledger copied only in part vouches for none.
    return sorted(lines.values(), key=lambda line: line["kind"] == KIND)


def adopt(lines: list[ledger.Line]) -> None:
    ledger.create()
    for line in lines:
        ledger.append(line)


def _read_if_there(path: Path) -> Iterator[ledger.Line]:
    return ledger.read(path) if path.exists() else iter(())
