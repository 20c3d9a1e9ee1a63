"""Whether the audit log is as it was sealed."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from audit.actors import Actor
from memories.access import Permission
from memories.actions.compliance import seals
from memories.ui.pages import staff_page
from memoryhub.audit_export import export_sealed_log
from memoryhub.console.forms import takes_form


@takes_form
@staff_page(Permission.VERIFY)
def show(request: HttpRequest, actor: Actor) -> HttpResponse:
    found = seals.verify_log(actor) if request.method == "POST" else None
    context = {"found": found, "state": seals.seal_state(actor), "most": seals.MOST_COUNTED}
    return render(request, "audit/integrity.html", context)


@require_safe
@staff_page(Permission.VERIFY, snapshot=False)
def export(request: HttpRequest, actor: Actor) -> Any:
    return export_sealed_log(actor)
