"""What the screens of contradictions and of reports do with a reviewer's form."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django_htmx.http import push_url

from memories.errors import Conflict, Forbidden, Invalid
from memories.ui.pages import content_error, posted_text


def settle_or_explain(
    request: HttpRequest,
    settle: Callable[[dict[str, Any]], object],
    *,
    editing: bool,
    same_page: Callable[..., HttpResponse],
    queue: str,
) -> HttpResponse:
    """`settle` is given the note and any new words. A refusal keeps what was typed on the page."""
    typed = {"note": posted_text(request, "note"), "content": posted_text(request, "content")}
    try:
        settle(typed if editing else {"note": typed["note"]})
    except (Invalid, Conflict, Forbidden) as refusal:
        messages.error(request, content_error(refusal))
        return push_url(same_page(refusal.status, typed=typed, editing=editing), False)
    messages.success(request, _("Settled."))
    return redirect(queue)
