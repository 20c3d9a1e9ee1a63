"""The lists of memories: those in use, and those lately forgotten."""

from typing import Any

from django.contrib import messages
from django.db.models import Case, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from audit.actors import Actor
from memories import access
from memories.access import Permission
from memories.actions.delete import delete_versions
from memories.actions.write import write_memory
from memories.errors import Forbidden, Invalid
from memories.inputs import DEFAULT_NAMESPACE, Write
from memories.models import Version
from memories.models.memory import has_status
from memories.panel import cards, wording
from memories.panel.layout import person, render_page
from memories.panel.visits import owner_page
from memories.rules.vocabulary import Status
from memories.ui.pages import content_error, page_of_rows, posted_ids, posted_text, searched

PAGE_SIZE = 30


# A search is a POST, which keeps its words out of the address.
@require_http_methods(["GET", "HEAD", "POST"])
@owner_page(Permission.READ)
def panel(request: HttpRequest, owner: Actor) -> HttpResponse:
    return _in_use(request, owner)


@require_safe
@owner_page(Permission.READ)
def forgotten(request: HttpRequest, owner: Actor) -> HttpResponse:
    deleted = cards.memories(owner).exclude(current__status=Status.ACTIVE)
    deleted = deleted.order_by("-current__changed_at")
    return render_page(request, owner, "panel/forgotten.html", _page(request, owner, deleted, "id"))


@require_POST
@owner_page(Permission.WRITE)
def add(request: HttpRequest, owner: Actor) -> HttpResponse:
    typed = {name: posted_text(request, name) for name in ("content", "memory_type", "namespace")}
    try:
        given = {name: text for name, text in typed.items() if text or name == "content"}
        write = Write.parse(given | {"owner_id": person(owner).external_id})
        result = write_memory(owner, write)
    except (Invalid, Forbidden) as refusal:
        return _in_use(request, owner, refusal.status, typed=typed, error=content_error(refusal))
    messages.success(request, wording.added(result))
    return redirect("panel-questions" if wording.asks_the_owner(result) else "panel")


@require_POST
@owner_page(Permission.DELETE)
def forget_several(request: HttpRequest, owner: Actor) -> HttpResponse:
    chosen = Version.objects.filter(memory__in=posted_ids(request), status=Status.ACTIVE)
    if count := delete_versions(owner, chosen):
        done = ngettext("%d memory forgotten.", "%d memories forgotten.", count) % count
        messages.success(request, done)
        return redirect("panel-forgotten")
    messages.error(request, _("Tick what I should forget first."))
    return redirect("panel")


def _in_use(request: HttpRequest, owner: Actor, status: int = 200, **extra: Any) -> HttpResponse:
    search = searched(request)
    found = access.versions(owner).filter(has_status(Status.ACTIVE))
    for word in search.split()[:10]:
        found = found.filter(content__icontains=word)
    kinds = [When(memory_type=kind, then=n) for n, kind in enumerate(wording.HEADINGS)]
    places = [n.name for n in access.namespaces(owner) if n.policy.mode != "read_only"]
    context = {
        "search": search,
        "kinds": wording.ADDABLE.items(),
        "places": sorted(places, key=lambda name: name != DEFAULT_NAMESPACE),
        **_page(request, owner, found.order_by(Case(*kinds), "-memory_id"), "memory_id"),
    }
    return render_page(request, owner, "panel/panel.html", context | extra, status)


def _page(request: HttpRequest, owner: Actor, found: QuerySet[Any], column: str) -> dict[str, Any]:
    number, ids = (
        request.POST.get("page") or request.GET.get("page"),
        found.values_list(column, flat=True),
    )
    page, rows = page_of_rows(cards.memories(owner), number, PAGE_SIZE, ids)
    return {"page": page, "cards": list(map(cards.card, rows))}
