"""What applies to all of an owner's memories at once: pause, download and erase."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from audit.actors import Actor
from memories.access import Permission
from memories.actions.compliance import receipts
from memories.actions.compliance.access_download import export_own
from memories.actions.compliance.erase import erase_owner
from memories.actions.pause import set_paused
from memories.panel.layout import person, render_page
from memories.panel.visits import end_visit, owner_page
from memories.ui.pages import json_download


@require_safe
@owner_page(Permission.READ)
def settings(request: HttpRequest, owner: Actor) -> HttpResponse:
    return render_page(request, owner, "panel/everything.html", {"may_pause": owner.all_namespaces})


@require_POST
@owner_page(Permission.PAUSE)
def pause(request: HttpRequest, owner: Actor) -> HttpResponse:
    set_paused(owner, person(owner).external_id, request.POST.get("paused") != "no")
    return redirect("panel-data")


@require_POST
@owner_page(Permission.READ)
def save_a_copy(request: HttpRequest, owner: Actor) -> HttpResponse:
    return json_download("my-memories.json", export_own(owner))


@require_POST
@owner_page(Permission.DELETE)
def erase(request: HttpRequest, owner: Actor) -> HttpResponse:
    if "sure" not in request.POST:
        messages.error(request, _("Tick the box to show that you mean it."))
        return redirect("panel-data")
    receipt = receipts.receipt(erase_owner(owner, person(owner).external_id))
    end_visit(request)
    return render(request, "panel/erased.html", {"receipt": receipt})
