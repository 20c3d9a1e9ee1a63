"""The queue's page: the list, and one item in full."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.forms import Select
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.actors import Actor
from memories import access
from memories.actions.compliance.staff_reads import note_reading
from memories.actions.decisions import keep_both
from memories.actions.directory import Directory
from memories.db import keyset
from memories.models import Version
from memories.ui.excerpt import excerpt
from memories.ui.pages import page_of_rows, render_about, reveals
from memories.writing.heavy_use import days_used
from review import claims, queue
from review.diff import compared
from review.models import Decision

PAGE_SIZE = 30
#: For how long the page offers to undo a reviewer's last decision.
UNDO_WINDOW = timedelta(minutes=15)


def render_queue(
    request: HttpRequest,
    actor: Actor,
    review_id: UUID | None,
    status: int = 200,
    results: Sequence[tuple[Version, str]] = (),
    **extra: Any,
) -> HttpResponse:
    """`results` are those of a decision on several: each hold, and what stood in the way."""
    directory = Directory(actor)
    found = queue.ReviewFilter(request.GET, actor)
    spaces = [("", _("Any")), *((name, name) for name in directory.namespaces.values())]
    found.form.fields["namespace"].widget = Select(choices=spaces)
    page, listed = page_of_rows(found.qs.prefetch_related(None), request.GET.get("page"), PAGE_SIZE)

    rows = [queue.Review(version, None) for version in listed]
    review = _open(actor, review_id, rows)
    last = None if results else _last(actor)
    context = {"filters": found.form, "page": page, "rows": rows, "last": last, **extra}
    context |= {"results": results, "undoable": [hold for hold, problem in results if not problem]}
    if review:
        context |= _details(review, directory, revealed=reveals(request))
        context["neighbours"] = _neighbours(actor, found.qs, review.proposed)
    around = [*listed, *(hold for hold, _problem in results), *([last.version] if last else [])]
    owners = [version.shelf.owner_id for version in around]
    focus = [review.proposed.shelf.owner_id] if review else []
    if reveals(request):
        note_reading(actor, set(owners) - set(focus))  # only the open item is ever revealed
    shown = focus if reveals(request) else owners + focus
    return render_about(request, actor, shown, "review/queue.html", context, status)


def following(actor: Actor, found: QuerySet[Version], hold: Version) -> UUID | None:
    """The next item in a list's order that nobody else is working on."""
    later = keyset.after(found, keyset.position(found, hold))
    return claims.free_for(actor, later).values_list("id", flat=True).first()


def _open(actor: Actor, review_id: UUID | None, rows: list[queue.Review]) -> queue.Review | None:
    """Claims the item asked for, or else the first that is free."""
    if review_id is None and rows:
        waiting = [row.proposed.id for row in rows if _is_claimable(actor, row)]
        review_id = next((id for id in waiting if claims.take(actor, id)), rows[0].proposed.id)
    review = queue.find_review(actor, review_id) if review_id else None
    claims.release_others(actor, review_id)
    if review and _is_claimable(actor, review):
        mine = claims.take(actor, review.proposed.id)
        # Read again if it is another's, to say whose.
        return review if mine and not review.claim else queue.find_review(actor, review.proposed.id)
    return review


def _is_claimable(actor: Actor, review: queue.Review) -> bool:
    """A reviewer cannot approve their own proposal, so viewing it must not lock others out."""
    return review.state == queue.State.PENDING and review.proposed.proposed_by_id != actor.id


def _neighbours(actor: Actor, found: QuerySet[Version], hold: Version) -> dict[str, UUID | None]:
    backwards = [str(o)[1:] if str(o)[0] == "-" else f"-{o}" for o in found.query.order_by]
    return {
        "next": following(actor, found, hold),
        "previous": following(actor, found.order_by(*backwards), hold),
    }


def _last(actor: Actor) -> Decision | None:
    own = Decision.objects.filter(access.within_reach(actor, "version__shelf"), actor_id=actor.id)
    decision = own.select_related("version__shelf").order_by("-id").first()
    recent = decision and not decision.undone_at and decision.at > timezone.now() - UNDO_WINDOW
    return decision if recent else None


def _details(review: queue.Review, directory: Directory, *, revealed: bool) -> dict[str, Any]:
    proposed, old = review.proposed, review.challenged
    removed, added = compared(old or proposed, proposed, revealed=revealed)
    window = proposed.shelf.namespace.policy.heavy_use_window_days
    sources = list(proposed.sources.all())
    people = [source.actor_id for source in (*sources, *(old.sources.all() if old else ()))]
    people += [each.actor_id for each in (review.decision, review.claim) if each]
    return {
        "review": review,
        "may_keep_both": old and not keep_both.is_protected(proposed, old),
        "removed": removed,
        "added": added,
        "excerpt": excerpt(proposed.shelf_id, sources[0], revealed=revealed),
        "use": old and {"days": days_used(old, window), "window": window},
        "names": directory.names(people),
    }
