"""Runs a scrub's steps in order, and records the outcome."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connections, transaction
from django.utils import timezone
from django_q.models import Task

from memories.errors import Conflict
from memories.models import Scrub
from memories.models.scrub import ScrubError, Unreached
from memoryhub.runtime.cluster import Cluster
from memoryhub.scrub import (
    admin,
    leftovers,
    locking,
    online,
    open_transactions,
    schedule,
    statistics,
    tables,
    wal,
)

#: The advisory lock that lets one process at a time scrub.
SCRUB_LOCK = 0x73637275

_HAS_REPLICAS = "SELECT FROM pg_stat_replication UNION SELECT FROM pg_replication_slots"


def scrub_now() -> Scrub:
    """Scrubs all that the database's privileges allow, and raises if any of that fails."""
    with _alone():
        return _scrub()


def scrub_if_due() -> None:
    with _alone():
        if schedule.is_due():
            _scrub()


@contextmanager
def _alone() -> Iterator[None]:
    if "admin" not in settings.DATABASES:
        yield  # without the admin role a scrub rewrites nothing, so it needs no lock
        return
    try:
        # Do not wait for the lock: a waiting query holds a snapshot, which blocks the other scrub.
        if not admin.value("SELECT pg_try_advisory_lock(%s)", [SCRUB_LOCK]):
            raise Conflict("Another scrub is running.", code="scrub_running")
        abandoned = Scrub.objects.filter(started_at__isnull=False, finished_at=None, error="")
        abandoned.update(error=ScrubError.INTERRUPTED)
        yield
    finally:
        connections["admin"].close()


def _scrub() -> Scrub:
    with transaction.atomic():
        scrub = Scrub.objects.select_for_update().filter(started_at=None).first() or Scrub()
        scrub.started_at = timezone.now()
        scrub.save()
    try:
        Task.objects.filter(stopped__lt=scrub.started_at).delete()
        unreached = set(_clean() if "admin" in settings.DATABASES else Unreached)
    except Exception as error:
        scrub.error = error.code if isinstance(error, admin.Incomplete) else ScrubError.UNEXPECTED
        scrub.save()
        raise
    scrub.unreached = [code.value for code in Unreached if code in unreached]
    scrub.finished_at = timezone.now()
    scrub.save()
    return scrub


def _clean() -> Iterator[Unreached]:
    """Runs the scrub's steps, and yields the places that they could not clean. The WAL is replaced
    after the tables and statistics, because rewriting those writes to it."""
    admin.run("SET statement_timeout = 0")
    if admin.is_superuser():
        # Shorter than LOCK_TIMEOUT, so that PostgreSQL cancels a blocking autovacuum in time, and
        # so that in a deadlock the scrub is aborted and not a request.
        admin.run("SET deadlock_timeout = '50ms'")
    locking.politely(online.COPY, online.discard)
    mark = open_transactions.outwait_deleted_rows()
    own = list(filter(tables.may_rewrite, tables.personal()))
    for table in own:
        tables.rewrite(table, mark)
    if own != tables.personal():
        yield from (Unreached.TABLES, Unreached.STATISTICS)
    if not statistics.renew(own):
        yield Unreached.STATISTICS

    if settings.EMBEDDED_DATABASE:
        leftovers.remove()
        if not wal.replace():
            raise admin.Incomplete(ScrubError.WAL_KEPT, "PostgreSQL kept its old WAL segments")
        Cluster().empty_log()
    else:
        yield from (Unreached.LOGS, Unreached.LEFTOVER_FILES)
        if not wal.replace():
            yield Unreached.WAL
    if admin.run(_HAS_REPLICAS):
        yield Unreached.REPLICAS
    if admin.value("SELECT current_setting('archive_mode') <> 'off'"):
        yield Unreached.ARCHIVES
