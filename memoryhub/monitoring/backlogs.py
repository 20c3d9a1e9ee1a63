"""Measures pending work from the database, so that every process and host reports the same."""

from collections import Counter
from datetime import datetime

from django.db.models import Count, Min
from django.utils import timezone
from django_q.models import OrmQ, Schedule

from memories.db.tenancy import tenant
from memories.models import Job, Organization, Version
from memories.models.job import JobStatus
from memories.models.memory import has_status
from memories.rules.vocabulary import Status


def worker_delay() -> float:
    """How many seconds the most overdue schedule or the oldest queued task has been waiting."""
    due = Schedule.objects.aggregate(at=Min("next_run"))["at"]
    # A task's `lock` is when it was queued, until a worker takes it and moves that ahead.
    queued = OrmQ.objects.aggregate(at=Min("lock"))["at"]
    return max(_since(due), _since(queued))


def waiting() -> dict[str, float]:
    """Over all organizations."""
    totals: Counter[str] = Counter()
    oldest = 0.0
    for organization_id in Organization.objects.values_list("id", flat=True):
        with tenant(organization_id):
            due = Job.objects.filter(run_at__lte=timezone.now())
            jobs = due.aggregate(count=Count("*"), at=Min("run_at"))
            totals["jobs_due"] += jobs["count"]
            totals["jobs_failed"] += Job.objects.filter(status=JobStatus.FAILED).count()
            totals["held_writes"] += Version.objects.filter(has_status(Status.HELD)).count()
        oldest = max(oldest, _since(jobs["at"]))
    counts = {name: totals[name] for name in ("jobs_due", "jobs_failed", "held_writes")}
    return counts | {"job_delay_seconds": oldest}


def _since(moment: datetime | None) -> float:
    return max(0.0, (timezone.now() - moment).total_seconds()) if moment else 0.0
