from functools import partial
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from audit.actors import Actor
from memories.access import Permission
from memories.actions.directory import Directory
from memories.models import Report
from memories.models.feedback import Remedy
from memories.ui.pages import render_about, revealable, reveals, staff_page
from review.reports import queue
from review.reports.settle import ReportRuling, settle
from review.settling import settle_or_explain

PAGE_SIZE = 50
MOST_SOURCES = 10


@revealable
@staff_page(Permission.REVIEW)
def show(request: HttpRequest, actor: Actor, id: UUID | None = None) -> HttpResponse:
    return _page(request, actor, id)


@require_POST
@staff_page(Permission.REVIEW)
def decide(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    decision = request.POST.get("decision")
    return settle_or_explain(
        request,
        lambda typed: settle(actor, id, ReportRuling.parse({"decision": decision} | typed)),
        editing=decision == Remedy.CORRECT,
        same_page=partial(_page, request, actor, id),
        queue="reports",
    )


def _page(
    request: HttpRequest, actor: Actor, report_id: UUID | None, status: int = 200, **extra: Any
) -> HttpResponse:
    filters = {"status": request.GET.get("status") or "pending"}
    found = queue.ReportFilter(filters, queue.reports(actor))
    newest_first = filters["status"] == "decided"
    listed = found.qs.reverse() if newest_first else found.qs
    page = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page"))
    report = queue.find_report(actor, report_id) if report_id else next(iter(page), None)
    context = {"filters": found.form, "page": page, **extra}
    if report:
        context |= _details(actor, report)
    about = [report] if reveals(request) else [*page, report]  # the list stays redacted
    owners = [each.version.shelf.owner_id for each in about if each]
    return render_about(request, actor, owners, "reports/queue.html", context, status)


def _details(actor: Actor, report: Report) -> dict[str, Any]:
    version = report.version
    sources = list(version.sources.all()[:MOST_SOURCES])
    reporters = [each | {"id": each["id"] and UUID(each["id"])} for each in report.reporters]
    people = [report.actor_id, *(s.actor_id for s in sources), *(r["id"] for r in reporters)]
    return {
        "report": report,
        "version": version,
        "sources": sources,
        "reporters": reporters,
        "names": Directory(actor).names(people),
    }
