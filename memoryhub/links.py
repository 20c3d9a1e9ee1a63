from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse


def absolute(request: HttpRequest, path: str) -> str:
    """Behind a proxy the request does not know the address that people use."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def way_in(token: str | None) -> str:
    """Where a member goes first: to choose a password or, with passwords off, to sign in."""
    return reverse("password", args=[token]) if token else reverse("login")
