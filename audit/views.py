from collections.abc import Sequence
from typing import Any

from django.forms import DateTimeInput, Form, Select
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from audit.actors import Actor
from audit.models import Entry
from audit.search import Directory, EntryFilter

PAGE_SIZE = 50


def log_page(request: HttpRequest, actor: Actor, directory: Directory) -> HttpResponse:
    found = EntryFilter(request.GET, actor, directory)
    entries = found.qs if found.is_valid() else found.qs.none()
    if (before := request.GET.get("before", "")[:18]).isdecimal():
        entries = entries.filter(id__lt=int(before))
    rows = list(entries[: PAGE_SIZE + 1])
    context = {
        "filters": filter_form(found, directory),
        "may_verify": actor.oversees_all,
        "older": rows[PAGE_SIZE - 1].id if len(rows) > PAGE_SIZE else None,
        **described(rows[:PAGE_SIZE], directory),
    }
    return render(request, "audit/log.html", context, status=200 if found.is_valid() else 400)


def filter_form(found: EntryFilter, directory: Directory) -> Form:
    fields = found.form.fields
    spaces = [("", _("Any")), *((name, name) for name in directory.namespaces.values())]
    fields["namespace"].widget = Select(choices=spaces)
    fields["since"].widget = fields["until"].widget = DateTimeInput({"type": "datetime-local"})
    return found.form


def described(entries: Sequence[Entry], directory: Directory) -> dict[str, Any]:
    """Entries with the names that their ids stand for today."""
    ids = [entry.actor_id for entry in entries] + [entry.owner_ref for entry in entries]
    return {"entries": entries, "names": directory.names(ids), "namespaces": directory.namespaces}
