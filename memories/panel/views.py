from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from audit.actors import Actor, Role
from memories import access, browse
from memories.access import Permission
from memories.actions.delete import delete_memory, restore_memory
from memories.actions.edit import edit_memory
from memories.actions.erase import erase_memory
from memories.errors import Conflict, Invalid, NotFound
from memories.inputs import Edit
from memories.models import Memory, Owner, Version
from memories.models.memory import has_status
from memories.pages import content_error, is_partial, posted_text
from memories.panel import wording
from memories.panel.visits import owner_page
from memories.rules.vocabulary import Status

PAGE_SIZE = 50


@require_safe
@owner_page(Permission.READ)
def panel(request: HttpRequest, owner: Actor) -> HttpResponse:
    kinds = [When(current__memory_type=kind, then=n) for n, kind in enumerate(wording.HEADINGS)]
    in_use = browse.with_status(_memories(owner), Status.ACTIVE)
    return _list(request, owner, "panel/panel.html", in_use.order_by(Case(*kinds), "-id"))


@require_safe
@owner_page(Permission.READ)
def forgotten(request: HttpRequest, owner: Actor) -> HttpResponse:
    deleted = _memories(owner).filter(removed_at__isnull=False)
    return _list(request, owner, "panel/forgotten.html", deleted.order_by("-removed_at"))


@require_safe
@owner_page(Permission.READ)
def card(request: HttpRequest, owner: Actor, id: UUID) -> HttpResponse:
    _find(owner, id)
    return _card(request, owner, id)


@require_http_methods(["GET", "POST"])
@owner_page(Permission.EDIT)
def correct(request: HttpRequest, owner: Actor, id: UUID) -> HttpResponse:
    memory = _find(owner, id)
    if request.method == "GET":
        return _form(request, memory, memory.current.content)
    content, seen = posted_text(request, "content"), request.POST.get("version", "")[:9]
    try:
        edit = Edit.parse({"content": content, "version": int(seen) if seen.isdecimal() else None})
        result = edit_memory(owner, id, edit)
    except Invalid as refusal:
        return _form(request, memory, content, content_error(refusal), refusal.status)
    except Conflict as refusal:
        return _form(request, _find(owner, id), content, refusal.cause, refusal.status)
    return _card(request, owner, id, wording.CORRECTED[result.outcome])


@require_POST
@owner_page(Permission.DELETE)
def forget(request: HttpRequest, owner: Actor, id: UUID) -> HttpResponse:
    delete_memory(owner, _find(owner, id).id)
    return _card(request, owner, id)


@require_POST
@owner_page(Permission.RESTORE)
def undo(request: HttpRequest, owner: Actor, id: UUID) -> HttpResponse:
    result = restore_memory(owner, _find(owner, id).id)
    return _card(request, owner, id, wording.RESTORED[result.outcome])


@require_POST
@owner_page(Permission.DELETE)
def erase(request: HttpRequest, owner: Actor, id: UUID) -> HttpResponse:
    erase_memory(owner, _find(owner, id).id)
    return _card(request, owner, id, _("Erased for good."))


def _memories(owner: Actor) -> QuerySet[Memory]:
    """What is or was in use. A write that was never accepted is not the owner's to see here."""
    own_holds = Version.objects.filter(has_status(Status.HELD), proposed_by_id=owner.id)
    used = has_status(Status.ACTIVE, "current__") | Q(current__status=Status.DELETED)
    own_undo = Q(
        current__status=Status.HELD, current__changed_by_role=Role.OWNER, removed_at__isnull=False
    )
    return (
        browse.memories(owner)
        .filter((used & Q(current__activated_at__isnull=False)) | own_undo)
        .annotate(correction_waits=Exists(own_holds.filter(memory=OuterRef("id"))))
    )


def _find(owner: Actor, memory_id: UUID) -> Memory:
    if (memory := _memories(owner).filter(id=memory_id).first()) is None:
        raise NotFound(_("I no longer remember this."))
    return memory


def _list(
    request: HttpRequest, owner: Actor, template: str, memories: QuerySet[Memory]
) -> HttpResponse:
    page = Paginator(memories, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "cards": [_facts(memory) for memory in page],
        "name": Owner.objects.filter(id=str(owner.id))
        .values_list("display_name", flat=True)
        .first(),
        "read_only": not access.may(owner, Permission.EDIT),
    }
    return render(request, template, context)


def _facts(memory: Memory) -> dict[str, Any]:
    source = memory.current.first_sources[0]  # type: ignore[attr-defined]
    grace = timedelta(days=memory.shelf.namespace.policy.grace_days)
    return {
        "memory": memory,
        "heading": wording.HEADINGS[memory.current.memory_type],
        "source": source,
        "provenance": wording.provenance(source),
        "purged_at": memory.removed_at and memory.removed_at + grace,
    }


def _card(request: HttpRequest, owner: Actor, memory_id: UUID, notice: Any = "") -> HttpResponse:
    if not is_partial(request):
        if notice:
            messages.success(request, notice)
        return redirect("panel")
    memory = _memories(owner).filter(id=memory_id).first()
    context = {"card": memory and _facts(memory), "notice": notice, "read_only": owner.read_only}
    return render(request, "panel/card.html", context)


def _form(
    request: HttpRequest, memory: Memory, content: str, error: str = "", status: int = 200
) -> HttpResponse:
    template = "panel/correct_form.html" if is_partial(request) else "panel/correct.html"
    context = {"memory": memory, "content": content, "error": error, "stale": status == 409}
    return render(request, template, context, status=status)
