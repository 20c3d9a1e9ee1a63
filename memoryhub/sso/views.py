from collections.abc import Callable
from functools import wraps

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_POST

from memories.actions.accounts.sso import sign_on
from memories.errors import Refusal
from memoryhub.console.password_login import let_in

View = Callable[[HttpRequest], HttpResponse]


def step(view: View) -> View:
    @wraps(view)
    def page(request: HttpRequest) -> HttpResponse:
        if not settings.OIDC:
            raise Http404
        try:
            return view(request)
        except Refusal as refusal:
            context = {"refusal": refusal}
            return render(request, "sign_on/refused.html", context, status=refusal.status)

    return page


@step
@require_POST
def start(request: HttpRequest) -> HttpResponse:
    """Renders a page that sends the browser on to the provider, instead of redirecting.

    The Content-Security-Policy's `form-action` blocks a redirect after a form is submitted.
    Allowing the provider's origin is not enough: many providers redirect again, to other hosts.
    """
    from memoryhub.sso import protocol

    wanted = request.POST.get("next", "")
    url = protocol.begin(request, wanted if url_has_allowed_host_and_scheme(wanted, None) else "")
    return render(request, "sign_on/leaving.html", {"url": url})


@step
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    from memoryhub.sso import protocol

    identity, wanted = protocol.finish(request)
    return let_in(request, sign_on(identity), wanted)
