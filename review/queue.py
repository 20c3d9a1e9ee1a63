"""The queue is a query over held versions."""

from dataclasses import dataclass
from uuid import UUID

import django_filters
from django.db.models import Q, QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _

from audit.actors import Actor
from memories import access
from memories.access import Permission
from memories.labels import REASONS
from memories.models import Version
from memories.models.memory import has_status
from memories.rules.vocabulary import Status
from review.models import Decision


class State(TextChoices):
    PENDING = "pending", _("Waiting")
    LAPSED = "lapsed", _("Lapsed")
    APPROVED = "approved", _("Approved")
    REJECTED = "rejected", _("Rejected")
    #: Settled without a decision: by a newer statement, a second source, a deletion or expiry.
    CLOSED = "closed", _("Closed without a decision")


_STATES = {
    State.PENDING: has_status(Status.HELD),
    State.LAPSED: has_status(Status.LAPSED),
    State.APPROVED: Q(decision__approved=True),
    State.REJECTED: Q(decision__approved=False),
    State.CLOSED: Q(decision=None) & ~has_status(Status.HELD) & ~has_status(Status.LAPSED),
}


class ReviewFilter(django_filters.FilterSet):
    status = django_filters.ChoiceFilter(
        label=_("Status"),
        choices=State.choices,
        empty_label=None,
        initial=State.PENDING,
        method=lambda reviews, _name, state: reviews.filter(_STATES[state]),
    )
    reason = django_filters.ChoiceFilter(
        label=_("Reason"), choices=list(REASONS.items()), empty_label=_("Any")
    )
    namespace = django_filters.CharFilter("shelf__namespace__name", label=_("Namespace"))
    owner_id = django_filters.CharFilter("shelf__owner__external_id")

    def filter_queryset(self, reviews: QuerySet[Version]) -> QuerySet[Version]:
        self.form.cleaned_data["status"] = self.form.cleaned_data.get("status") or State.PENDING
        return super().filter_queryset(reviews)


@dataclass(frozen=True)
class Review:
    proposed: Version
    #: The version it would replace.
    challenged: Version | None

    @property
    def decision(self) -> Decision | None:
        return getattr(self.proposed, "decision", None)

    @property
    def state(self) -> State:
        if self.decision:
            return State.APPROVED if self.decision.approved else State.REJECTED
        waiting = {Status.HELD: State.PENDING, Status.LAPSED: State.LAPSED}
        return waiting.get(self.proposed.status_now, State.CLOSED)


def proposals(actor: Actor) -> QuerySet[Version]:
    """Every version that was ever held in the actor's namespaces, oldest first."""
    access.require(actor, Permission.REVIEW)
    held = access.versions(actor).exclude(reason="")
    return held.select_related("decision").prefetch_related("sources").order_by("id")


def reviews(proposed: list[Version]) -> list[Review]:
    pairs = [Q(memory_id=v.memory_id, number=v.challenges) for v in proposed if v.challenges]
    olds = Version.objects.filter(Q(*pairs, _connector=Q.OR)) if pairs else Version.objects.none()
    found = {(old.memory_id, old.number): old for old in olds.prefetch_related("sources")}
    return [Review(v, found.get((v.memory_id, v.challenges or 0))) for v in proposed]


def find_review(actor: Actor, review_id: UUID) -> Review:
    if found := reviews(list(proposals(actor).filter(id=review_id))):
        return found[0]
    raise access.no_such_review()
