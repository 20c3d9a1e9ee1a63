"""Getting into the panel, staying there, and leaving.

Tabs share their cookies, and each may show another owner. So the browser's session only says
which visits it may use, and each link and form names its own visit in its address.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from memories.access import Permission
from memories.actions.accounts import links, panel_links
from memories.errors import Forbidden, Refusal
from memories.models import Organization, PanelLink
from memories.ui.pages import View, refusal_page, serve

#: In the session: the id of each visit that this browser has begun, and whether it is still open.
VISITS = "panel_visits"
MOST_VISITS = 20
#: For a page that shows nothing and offers nothing, such as the one for a dead link.
ANYWHERE = ["*"]


# The token in the address is the secret, and a host application may post to it from its own page.
@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def enter(request: HttpRequest, token: str) -> HttpResponse:
    """Only the POST spends the link, so a chat program's preview cannot."""
    try:
        origins = links.peek(PanelLink, token).organization.frame_origins
        if request.method != "POST":
            return _framed(render(request, "panel/enter.html"), origins)
        visit = panel_links.open_panel(token)
    except Refusal as refusal:
        return _framed(refusal_page(request, refusal), ANYWHERE)
    request.session.cycle_key()
    begun = [*request.session.get(VISITS, {}).items(), (str(visit), True)]
    request.session[VISITS] = dict(begun[-MOST_VISITS:])
    return _framed(redirect(reverse("panel") + _query(str(visit))), origins)


@require_POST
def leave(request: HttpRequest) -> HttpResponse:
    end_visit(request)
    return _framed(render(request, "panel/left.html"), ANYWHERE)


def end_visit(request: HttpRequest) -> None:
    if visit := _open_visit(request):
        request.session[VISITS] = request.session[VISITS] | {visit: False}


def owner_page(permission: Permission) -> Callable[[View], View]:
    """Calls `view(request, owner, ...)` during a visit that has the permission."""

    def decorate(view: View) -> View:
        @wraps(view)
        def page(request: HttpRequest, **arguments: Any) -> HttpResponse:
            visit = _open_visit(request)
            if visit is None or (owner := panel_links.visitor(visit)) is None:
                ended = _("Your visit has ended. Open this page again from the app you came from.")
                return _framed(
                    refusal_page(request, Forbidden(ended, code="visit_ended")), ANYWHERE
                )
            origins = Organization.objects.get(id=owner.organization_id).frame_origins
            request.visit_query = _query(visit)  # type: ignore[attr-defined]
            response = serve(view, request, owner, permission, arguments)
            if "Location" in response:
                response["Location"] += _query(visit)
            return _framed(response, origins)

        return page

    return decorate


def _open_visit(request: HttpRequest) -> str | None:
    """An address that names no visit works only in a browser that has never begun a second."""
    begun = request.session.get(VISITS, {})
    visit = request.GET.get("visit", next(iter(begun)) if len(begun) == 1 else "")
    return visit if begun.get(visit) else None


def _query(visit: str) -> str:
    return f"?visit={visit}"


def _framed(response: HttpResponse, origins: list[str]) -> HttpResponse:
    """Tells the middleware which sites may show the response in an iframe."""
    response.frame_ancestors = origins  # type: ignore[attr-defined]
    return response
