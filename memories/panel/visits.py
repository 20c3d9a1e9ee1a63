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
from memories.actions.accounts import links, panel_links
from memories.errors import Forbidden, Refusal
from memories.models import Organization, PanelLink
from memories.ui.pages import View, refusal_page, serve

VISIT = "panel_visit"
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
    request.session[VISIT] = str(visit)
    return _framed(redirect("panel"), origins)


@require_POST
def leave(request: HttpRequest) -> HttpResponse:
    request.session.pop(VISIT, None)
    return _framed(render(request, "panel/left.html"), ANYWHERE)


def owner_page(permission: Permission) -> Callable[[View], View]:
    """Calls `view(request, owner, ...)` during a visit that has the permission."""

    def decorate(view: View) -> View:
        @wraps(view)
        def page(request: HttpRequest, **arguments: Any) -> HttpResponse:
            visit = request.session.get(VISIT)
            if (owner := visit and panel_links.visitor(visit)) is None:
                ended = _("Your visit has ended. Open this page again from the app you came from.")
                return _framed(
                    refusal_page(request, Forbidden(ended, code="visit_ended")), ANYWHERE
                )
            origins = Organization.objects.get(id=owner.organization_id).frame_origins
            return _framed(serve(view, request, owner, permission, arguments), origins)

        return page

    return decorate


def _framed(response: HttpResponse, origins: list[str]) -> HttpResponse:
    """Tells the middleware which sites may show the response in an iframe."""
    response.frame_ancestors = origins  # type: ignore[attr-defined]
    return response
