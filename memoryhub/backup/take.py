"""Taking a backup, while the server runs or not."""

from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

from django.utils import timezone

from audit import log
from audit.actors import Actor
from audit.events import Event
from memories.actions.compliance.lasting_entries import complete_ledger
from memories.actions.compliance.seals import seal
from memories.db.tenancy import tenant
from memories.models import Organization
from memoryhub.backup import archive, checkpoints, erasures, tables, uploads


def back_up(path: Path) -> None:
    tables.require_admin_role()
    backup_id = str(uuid4())
    with archive.writing(path) as writer:
        complete_ledger()
        erasures.announce(backup_id)
        for organization in Organization.objects.values_list("id", flat=True):
            seal(Actor.operator(organization))
        filed = checkpoints.last_numbers()
        with tables.snapshot():
            organizations = list(Organization.objects.using("admin").values_list("id", flat=True))
            manifest = {
                "id": backup_id,
                "version": version("memoryhub"),
                "taken_at": timezone.now(),
                "organizations": organizations,
                **tables.save(writer),
            }
            checkpoints.save(writer, filed)
            uploads.save(writer)
        erasures.save(writer)
        writer.finish(manifest)
    for organization in organizations:
        with tenant(organization):
            log.record(Actor.operator(organization), Event.BACKUP_TAKEN, backup=backup_id)
