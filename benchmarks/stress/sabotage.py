"""Shows that each check can fail, by doing the damage that it looks for."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.db import connections, transaction
from django.db.models import Model, QuerySet

from benchmarks.stress.aftermath import Aftermath
from memories.models import Erasure, Job, Message, Owner, Source, Version
from memories.models.base import new_id
from review.models import Decision
from tests.support.processes import Installation


def noticed(intact: Aftermath) -> dict[str, bool]:
    """Each piece of damage is rolled back."""
    written = Source.objects.filter(extractor="")
    extracted = Source.objects.exclude(extractor="")
    keyed = Version.objects.filter(status="active").exclude(key="")
    deleted = Version.objects.filter(status="deleted")
    damage: dict[str, tuple[Callable[[Aftermath], Any], Callable[[], Any]]] = {
        "a write lost": (Aftermath.writes, lambda: _one(written).delete()),
        "a write doubled": (Aftermath.writes, lambda: _copy(written)),
        "a change lost": (Aftermath.changes, lambda: _one(keyed).update(status="superseded")),
        "a decision lost": (Aftermath.decisions, lambda: _one(Decision.objects.all()).delete()),
        "a delete lost": (Aftermath.deletes, lambda: _one(deleted).update(status="active")),
        "a message doubled": (
            Aftermath.messages,
            lambda: _copy(Message.objects.all(), number=0, external_id="copy"),
        ),
        "a job unfinished": (
            Aftermath.jobs,
            lambda: _one(Job.objects.all()).update(status="running"),
        ),
        "a job run twice": (Aftermath.jobs, lambda: _copy(extracted)),
        "an erased owner's name left": (
            Aftermath.erasures,
            lambda: _copy(Owner.objects.all(), external_id=intact.erased[0].name),
        ),
        "a receipt lost": (Aftermath.receipts_and_ledger, lambda: Erasure.objects.all().delete()),
    }
    found = {}
    for name, (check, harm) in damage.items():
        with transaction.atomic():
            harm()
            found[name] = any(check(replace(intact)))
            transaction.set_rollback(True)
    found["a ledger line lost"] = any(replace(intact, in_ledger=set()).receipts_and_ledger())
    return found


def noticed_in_audit_log(here: Installation) -> bool:
    """This cannot be rolled back, since another process must see it. So it comes last."""
    with connections["admin"].cursor() as cursor:
        cursor.execute("DELETE FROM audit_entry WHERE id = (SELECT min(id) + 1 FROM audit_entry)")
    return "FAILED" in here.run("audit", "verify").stdout


def _one(rows: QuerySet[Any]) -> QuerySet[Any]:
    return rows.filter(pk__in=rows.values("pk")[:1])


def _copy(rows: QuerySet[Any], **changed: Any) -> None:
    row: Model = rows[0]
    vars(row).update(changed, id=new_id())
    row.save(force_insert=True)
