"""Backs up and restores the audit checkpoints. They are copied as they are, never signed again."""

from collections.abc import Iterator
from datetime import datetime
from functools import cache
from hashlib import sha256

import orjson
from django.utils import timezone

from audit import checkpoint_files, handovers
from audit.chain import Checkpoint
from audit.findings import Restore
from memories.actions.compliance.seals import log_of
from memories.models import Organization
from memoryhub.backup import tables, unfinished
from memoryhub.backup.archive import Backup, Writer

MEMBER = "checkpoints.jsonl"
HANDOVERS = "handovers.jsonl"
#: Latin-1 round-trips any bytes, so even a corrupted checkpoint can be stored in JSON.
_AS_TEXT = "latin-1"


def last_numbers() -> dict[int, int]:
    return {each: checkpoint_files.last_number(each) for each in checkpoint_files.organizations()}


def save(writer: Writer, before_snapshot: dict[int, int]) -> None:
    """Saves the checkpoints whose entries are certain to be in the database snapshot: those written
    before it began, and those that have a seal in it."""
    noted = dict(tables.run("SELECT organization_id, max(number) FROM audit_seal GROUP BY 1"))
    lines = (
        orjson.dumps([organization, number, text.decode(_AS_TEXT)]) + b"\n"
        for organization, number, text in _filed()
        if number <= max(before_snapshot.get(organization, 0), noted.get(organization, 0))
    )
    writer.add(MEMBER, lines)
    signed = ([name, text.decode(_AS_TEXT)] for name, text in handovers.files())
    writer.add(HANDOVERS, (orjson.dumps(each) + b"\n" for each in signed))


def survey(backup: Backup) -> unfinished.Notes:
    """Works out what each audit log will lose in the restore. Call it before replacing data."""
    now, taken_at = timezone.now(), datetime.fromisoformat(backup.manifest["taken_at"])
    earlier_attempt = unfinished.notes()
    present = set(Organization.objects.values_list("id", flat=True))
    notes: unfinished.Notes = {
        organization: [] for organization in backup.manifest["organizations"]
    }
    lost = dict.fromkeys(notes, 0)
    log_for = cache(log_of)  # each log reads its handovers once
    for organization, number in _not_in(backup):
        checkpoint = log_for(organization).checkpoint(number)
        if organization in notes and isinstance(checkpoint, Checkpoint):
            lost[organization] += len(checkpoint.ids)
            notes[organization] += checkpoint.restores  # so that earlier restores stay on record
    for organization, restores in notes.items():
        if attempted := earlier_attempt.get(organization):
            restores[:] = attempted
            if attempted[-1].backup_taken_at != taken_at:
                restores.append(Restore(now, taken_at, lost[organization]))
        else:
            problems = log_of(organization).verify().problems if organization in present else []
            bad_entry = problems[0].entry if problems else None
            restores.append(Restore(now, taken_at, lost[organization], bad_entry))
    return notes


def replace(backup: Backup) -> None:
    label = f"{timezone.now():%Y%m%dT%H%M%S.%fZ}"
    for organization, number in _not_in(backup):
        checkpoint_files.set_aside(organization, number, label)
    for organization, number, text in _saved(backup):
        if checkpoint_files.read(organization, number) is None:
            checkpoint_files.add(organization, number, text)
    if backup.has(HANDOVERS):
        with backup.open(HANDOVERS) as lines:
            for name, signed in map(orjson.loads, lines):
                handovers.put(name, signed.encode(_AS_TEXT))


def _not_in(backup: Backup) -> list[tuple[int, int]]:
    saved = {(*place, sha256(text).digest()) for *place, text in _saved(backup)}
    return [
        (organization, number)
        for organization, number, text in _filed()
        if (organization, number, sha256(text).digest()) not in saved
    ]


def _filed() -> Iterator[tuple[int, int, bytes]]:
    for organization in checkpoint_files.organizations():
        for number in checkpoint_files.numbers(organization):
            if (text := checkpoint_files.read(organization, number)) is not None:
                yield organization, number, text


def _saved(backup: Backup) -> Iterator[tuple[int, int, bytes]]:
    with backup.open(MEMBER) as lines:
        for organization, number, text in map(orjson.loads, lines):
            yield organization, number, text.encode(_AS_TEXT)
