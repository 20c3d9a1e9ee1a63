from collections.abc import Callable
from urllib.parse import unquote

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from memories.rules.fields import zone_names

Handler = Callable[[HttpRequest], HttpResponse]

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; "
    "object-src 'none'; frame-ancestors 'none'"
)


def private_responses(respond: Handler) -> Handler:
    """No cache may keep what could be erased, and no page may load anything from elsewhere."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response["Cache-Control"] = "no-store"
        response.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        return response

    return middleware


def viewer_time_zone(respond: Handler) -> Handler:
    """Every page's script leaves the browser's zone in a cookie."""

    def middleware(request: HttpRequest) -> HttpResponse:
        zone = unquote(request.COOKIES.get("memoryhub_zone", ""))
        if not zone or zone not in zone_names():
            return respond(request)
        with timezone.override(zone):
            return respond(request)

    return middleware
