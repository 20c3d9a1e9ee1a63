"""Reading memories back, for the API and the screens."""

from uuid import UUID

import django_filters
from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from audit.actors import Actor
from audit.time_filter import TimeFilter
from memories import access
from memories.access import Permission
from memories.models import Memory, Source, Version
from memories.models.base import choices
from memories.models.memory import has_status
from memories.rules.vocabulary import MemoryType, Status


class MemoryFilter(django_filters.FilterSet):
    owner_id = django_filters.CharFilter("shelf__owner__external_id")
    namespace = django_filters.CharFilter("shelf__namespace__name")
    status = django_filters.ChoiceFilter(
        choices=choices(Status),
        initial=Status.ACTIVE,
        method=lambda memories, _name, status: with_status(memories, status),
    )
    memory_type = django_filters.ChoiceFilter("current__memory_type", choices=choices(MemoryType))
    key = django_filters.CharFilter("current__key", lookup_expr="iexact")
    since = TimeFilter("current__occurred_at", lookup_expr="gte")
    until = TimeFilter("current__occurred_at", lookup_expr="lte")


def with_status(memories: QuerySet[Memory], status: str) -> QuerySet[Memory]:
    return memories.filter(has_status(status, "current__"))


def memories(actor: Actor) -> QuerySet[Memory]:
    """Newest first, each with `contested` and its current version's `first_sources`."""
    access.require(actor, Permission.READ)
    challenges = Version.objects.filter(
        has_status(Status.HELD) | has_status(Status.LAPSED),
        memory=OuterRef("id"),
        challenges=OuterRef("current__number"),
    )
    first = Prefetch("current__sources", Source.objects.all()[:1], to_attr="first_sources")
    found = access.memories(actor).annotate(
        contested=Exists(challenges) | Q(current__flagged_at__isnull=False)
    )
    return found.prefetch_related(first).order_by("-id")


def memory(actor: Actor, memory_id: UUID) -> Memory:
    if (found := memories(actor).filter(id=memory_id).first()) is None:
        raise access.no_such_memory()
    return found


def versions(actor: Actor, memory_id: UUID) -> QuerySet[Version]:
    access.require(actor, Permission.READ)
    return (
        access.find_memory(actor, memory_id).versions.prefetch_related("sources").order_by("number")
    )
