from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.forms import Select
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import push_url

from audit.actors import Actor
from memories.access import Permission
from memories.directory import Directory
from memories.errors import Conflict, Forbidden, Invalid
from memories.pages import content_error, posted_text, staff_page
from memories.recall.log import days_used
from review import actions, queue
from review.diff import diff

PAGE_SIZE = 30


@require_safe
@staff_page(Permission.REVIEW)
def show(request: HttpRequest, actor: Actor, id: UUID | None = None) -> HttpResponse:
    return _page(request, actor, id)


@require_POST
@staff_page(Permission.REVIEW)
def decide(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    typed = {"note": posted_text(request, "note"), "content": posted_text(request, "content")}
    choice = request.POST.get("decision")
    amended = choice == "amend"
    ruling = {
        "decision": "approve" if amended else choice,
        "content": typed["content"] if amended else None,
        "note": typed["note"],
    }
    try:
        actions.decide(actor, id, actions.Ruling.parse(ruling))
    except (Invalid, Conflict, Forbidden) as refusal:
        messages.error(request, content_error(refusal))
        page = _page(request, actor, id, refusal.status, typed=typed, editing=amended)
        return push_url(page, False)
    messages.success(request, _("Rejected.") if choice == "reject" else _("Approved."))
    following = _filtered(request, actor).qs.filter(id__gt=id).first()
    place = reverse("review", args=[following.id]) if following else reverse("reviews")
    return redirect(f"{place}?{request.GET.urlencode()}".rstrip("?"))


@require_POST
@staff_page(Permission.REVIEW)
def reopen(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    if review_id := actions.reopen(actor, id).review_id:
        return redirect("review", review_id)
    messages.success(request, _("This is remembered already."))
    return redirect("reviews")


def _filtered(request: HttpRequest, actor: Actor) -> queue.ReviewFilter:
    return queue.ReviewFilter(request.GET, queue.proposals(actor))


def _page(
    request: HttpRequest, actor: Actor, review_id: UUID | None, status: int = 200, **extra: Any
) -> HttpResponse:
    directory = Directory(actor)
    found = _filtered(request, actor)
    spaces = [("", _("Any")), *((name, name) for name in directory.namespaces.values())]
    found.form.fields["namespace"].widget = Select(choices=spaces)
    page = Paginator(found.qs, PAGE_SIZE).get_page(request.GET.get("page"))
    review_id = review_id or (page[0].id if page else None)
    context = {"filters": found.form, "page": page, **extra}
    if review_id:
        context |= _details(queue.find_review(actor, review_id), directory)
    return render(request, "review/queue.html", context, status=status)


def _details(review: queue.Review, directory: Directory) -> dict[str, Any]:
    proposed, old = review.proposed, review.challenged
    removed, added = diff(old.content if old else proposed.content, proposed.content)
    window = proposed.shelf.namespace.policy.heavy_use_window_days
    sources = [*proposed.sources.all(), *(old.sources.all() if old else ())]
    people = [source.actor_id for source in sources]
    return {
        "review": review,
        "removed": removed,
        "added": added,
        "use": old and {"days": days_used(old, window), "window": window},
        "names": directory.names([*people, review.decision.actor_id if review.decision else None]),
    }
