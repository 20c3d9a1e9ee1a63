from functools import partial
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from audit.actors import Actor
from memories.access import Permission
from memories.actions.decisions.contradictions import PairRuling
from memories.actions.directory import Directory
from memories.models import Contradiction
from memories.models.contradiction import Settlement
from memories.ui.pages import render_about, revealable, reveals, staff_page
from review.contradictions import queue
from review.diff import compared
from review.page import PAGE_SIZE
from review.settling import settle_or_explain


@revealable
@staff_page(Permission.REVIEW)
def show(request: HttpRequest, actor: Actor, id: UUID | None = None) -> HttpResponse:
    return _page(request, actor, id)


@require_POST
@staff_page(Permission.REVIEW)
def decide(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    keep = request.POST.get("keep")
    decision = Settlement.KEEP_ONE if keep else request.POST.get("decision")
    ruling = {"decision": decision, "keep": keep}
    return settle_or_explain(
        request,
        lambda typed: queue.decide(actor, id, PairRuling.parse(ruling | typed)),
        editing=decision == Settlement.MERGE,
        same_page=partial(_page, request, actor, id),
        queue="contradictions",
    )


def _page(
    request: HttpRequest, actor: Actor, pair_id: UUID | None, status: int = 200, **extra: Any
) -> HttpResponse:
    filters = {"status": request.GET.get("status") or "pending"}
    found = queue.ContradictionFilter(filters, queue.contradictions(actor))
    page = Paginator(found.qs, PAGE_SIZE).get_page(request.GET.get("page"))
    pair = queue.find_contradiction(actor, pair_id) if pair_id else next(iter(page), None)
    context = {
        "filters": found.form,
        "page": page,
        **extra,
        **(_details(actor, pair, reveals(request)) if pair else {}),
    }
    shown = [] if reveals(request) else list(page)
    owners = [each.older.shelf.owner_id for each in (*shown, pair) if each]
    return render_about(request, actor, owners, "review/contradictions.html", context, status)


def _details(actor: Actor, pair: Contradiction, revealed: bool) -> dict[str, Any]:
    people = [source.actor_id for version in pair.versions for source in version.sources.all()]
    return {
        "pair": pair,
        "sides": list(zip(pair.versions, compared(*pair.versions, revealed=revealed), strict=True)),
        "names": Directory(actor).names([*people, pair.actor_id]),
    }
