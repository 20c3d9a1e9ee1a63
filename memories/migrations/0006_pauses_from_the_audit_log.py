from django.db import migrations, models
from django.utils import timezone

from memories.models.pause import owner_digest


def record_pauses(apps, schema_editor):
    """The audit log knows when each pause began and ended, and so which messages fell in one."""

    def rows(model):
        return apps.get_model(model).objects.using(schema_editor.connection.alias)

    entries = rows("audit.Entry").filter(event__in=["owner.paused", "owner.resumed"])
    ever_paused = models.Q(paused=True) | models.Q(id__in=entries.values("owner_ref"))
    for owner in rows("memories.Owner").filter(ever_paused):
        theirs = entries.filter(organization_id=owner.organization_id, owner_ref=owner.id)
        periods, started_at = [], None
        for event, at in theirs.order_by("id").values_list("event", "at"):
            if event == "owner.paused":
                started_at = started_at or at
            elif started_at:
                periods.append((started_at, at))
                started_at = None
        if owner.paused:
            periods.append((started_at or timezone.now(), None))

        for started_at, ended_at in periods:
            rows("memories.PausePeriod").create(
                organization_id=owner.organization_id,
                owner_digest=owner_digest(owner.organization_id, owner.external_id),
                started_at=started_at,
                ended_at=ended_at,
            )
            during = (started_at, ended_at or timezone.now())
            said = rows("memories.Message").filter(session__shelf__owner=owner)
            said.filter(stored_at__range=during).update(paused=True)


class Migration(migrations.Migration):
    dependencies = [("audit", "0001_initial"), ("memories", "0006_pauses_and_speakers")]
    operations = [migrations.RunPython(record_pauses, migrations.RunPython.noop)]
