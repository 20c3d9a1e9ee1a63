from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import push_url

from audit.actors import Actor
from memories.access import Permission
from memories.errors import Conflict, Forbidden, Invalid, Refusal
from memories.ui.pages import content_error, posted_ids, posted_text, revealable, staff_page
from review import actions, queue
from review.page import following, render_queue


@revealable
@staff_page(Permission.REVIEW, snapshot=False)
def show(request: HttpRequest, actor: Actor, id: UUID | None = None) -> HttpResponse:
    return render_queue(request, actor, id)


@require_safe
@staff_page(Permission.REVIEW)
def count(request: HttpRequest, actor: Actor) -> HttpResponse:
    return render(request, "review/count.html", {"backlog": queue.backlog(actor)})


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
        "seen": request.POST.get("seen"),
    }
    hold = queue.find_review(actor, id).proposed
    try:
        actions.decide(actor, id, actions.Ruling.parse(ruling))
    except (Invalid, Conflict, Forbidden) as refusal:
        messages.error(request, content_error(refusal))
        page = render_queue(request, actor, id, refusal.status, typed=typed, editing=amended)
        return push_url(page, False)
    return _go_to(request, following(actor, queue.ReviewFilter(request.GET, actor).qs, hold))


@require_POST
@staff_page(Permission.REVIEW)
def decide_many(request: HttpRequest, actor: Actor) -> HttpResponse:
    ids, ruling = _ticked(request), {"decision": request.POST.get("decision")}
    rulings = actions.Rulings.parse({"items": [ruling | {"id": each} for each in ids]})
    holds = queue.proposals(actor).prefetch_related(None).in_bulk(ids)
    results = [
        (holds[each], result.cause if isinstance(result, Refusal) else "")
        for each, result in zip(ids, actions.decide_many(actor, rulings), strict=True)
        if each in holds
    ]
    approving = ruling["decision"] != "reject"
    return push_url(render_queue(request, actor, None, results=results, approving=approving), False)


@require_POST
@staff_page(Permission.REVIEW)
def undo(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    review_id = actions.undo(actor, id).review_id
    messages.success(request, _("Undone."))
    return _go_to(request, review_id)


@require_POST
@staff_page(Permission.REVIEW)
def undo_many(request: HttpRequest, actor: Actor) -> HttpResponse:
    results = actions.undo_many(actor, _ticked(request))
    refused = [result.cause for result in results if isinstance(result, Refusal)]
    counts = {"undone": len(results) - len(refused), "all": len(results)}
    messages.success(request, _("Undone: %(undone)d of %(all)d.") % counts)
    for cause in dict.fromkeys(refused):
        messages.error(request, cause)
    return _go_to(request, None)


@require_POST
@staff_page(Permission.REVIEW)
def reopen(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    if review_id := actions.reopen(actor, id).review_id:
        return redirect("review", review_id)
    messages.success(request, _("This is remembered already."))
    return redirect("reviews")


def _ticked(request: HttpRequest) -> list[UUID]:
    if not 0 < len(ids := posted_ids(request)) <= actions.MOST_TOGETHER:
        raise Invalid(_("Tick between 1 and %(most)d items.") % {"most": actions.MOST_TOGETHER})
    return ids


def _go_to(request: HttpRequest, review_id: UUID | None) -> HttpResponse:
    """Keeps the filters."""
    place = reverse("review", args=[review_id]) if review_id else reverse("reviews")
    return redirect(f"{place}?{request.GET.urlencode()}".rstrip("?"))
