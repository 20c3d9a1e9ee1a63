from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from audit.actors import Actor
from memories.access import Permission
from memories.actions.directory import Directory
from memories.errors import Conflict, Invalid, NotFound
from memories.ui.pages import attachment, staff_page
from memoryhub.console.overview.charts import charts
from review import cases
from review.figures import PERIODS, Period, figures


@require_safe
@staff_page(Permission.SEE_FIGURES)
def show(request: HttpRequest, actor: Actor) -> HttpResponse:
    try:
        asked = {name: request.GET.get(name) or None for name in ("days", "namespace")}
        period = Period.parse(asked | {"time_zone": timezone.get_current_timezone_name()})
        found = figures(actor, period)
    except (Invalid, NotFound) as refusal:
        detail = _("Choose 7, 30 or 90 days, and a namespace that exists.")
        raise type(refusal)(detail) from None
    context = {
        "period": period,
        "periods": PERIODS,
        "namespaces": Directory(actor).namespaces.values(),
        "charts": charts(found),
    }
    return render(request, "insight/overview.html", context)


@require_POST
@staff_page(Permission.MANAGE)
def download_cases(request: HttpRequest, actor: Actor) -> HttpResponse:
    try:
        return cases_file(actor)
    except Conflict as nothing:
        messages.error(request, nothing.cause)
        return redirect("overview")


def cases_file(actor: Actor) -> HttpResponse:
    return HttpResponse(cases.download(actor), "application/zip", headers=attachment(cases.ARCHIVE))
