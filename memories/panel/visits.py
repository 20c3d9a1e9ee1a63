"""Getting into the panel, staying there, and leaving."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from memories.access import Permission
from memories.actions import links, panel_links
from memories.errors import Forbidden, Refusal
from memories.models import PanelLink
from memories.pages import View, refusal_page, serve

VISIT = "panel_visit"


# The token in the address is the secret, and a host application may post to it from its own page.
@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def enter(request: HttpRequest, token: str) -> HttpResponse:
    """Only the POST spends the link, so a chat program's preview cannot."""
    try:
        if request.method != "POST":
            links.peek(PanelLink, token)
            return render(request, "panel/enter.html")
        visit = panel_links.open_panel(token)
    except Refusal as refusal:
        return refusal_page(request, refusal)
    request.session.cycle_key()
    request.session[VISIT] = str(visit)
    return redirect("panel")


@require_POST
def leave(request: HttpRequest) -> HttpResponse:
    request.session.pop(VISIT, None)
    return render(request, "panel/left.html")


def owner_page(permission: Permission) -> Callable[[View], View]:
    """Calls `view(request, owner, ...)` during a visit that has the permission."""

    def decorate(view: View) -> View:
        @wraps(view)
        def page(request: HttpRequest, **arguments: Any) -> HttpResponse:
            visit = request.session.get(VISIT)
            if (owner := visit and panel_links.visitor(visit)) is None:
                ended = _("Your visit has ended. Open this page again from the app you came from.")
                return refusal_page(request, Forbidden(ended, code="visit_ended"))
            return serve(view, request, owner, permission, arguments)

        return page

    return decorate
