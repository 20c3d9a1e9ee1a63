"""What votes and reports do to a version's rank."""

import math

from django.db.models import Count, Q

from memories.models import Delivery, IndexEntry, Report, Version
from memories.models.index_entry import REPORTED
from memories.writing.changes import Changes


def carry_report(changes: Changes, version: Version) -> None:
    """Carries a "this is wrong" report over to a new version that has the same text."""
    same_words = Report.objects.filter(
        decision="", version__memory=version.memory_id, version__content=version.content
    )
    if report := same_words.order_by("id").last():
        Report.objects.filter(id=report.id).update(version=version.id)
        version.flagged_at = report.reported_at
        weigh_feedback(changes, version)


def weigh_feedback(changes: Changes, version: Version) -> None:
    """Sets what feedback adds to a version's score. No vote counts while a report waits."""
    weight = REPORTED if version.flagged_at else _by_votes(version)
    IndexEntry.objects.filter(version_id=version.id).update(feedback=weight)
    changes.touch(version)


def _by_votes(version: Version) -> float:
    votes = Delivery.objects.filter(memory_id=version.memory_id, version=version.number).aggregate(
        up=Count("at", filter=Q(helpful=True)), down=Count("at", filter=Q(helpful=False))
    )
    return math.tanh((votes["up"] - votes["down"]) / 2)
