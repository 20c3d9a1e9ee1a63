"""The console's menu. Each member is shown what their role may open."""

from typing import Any, NamedTuple

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from audit.actors import Actor
from memories import access
from memories.access import Permission

#: Each heading with its pages: a route's name, its label, and what it takes.
MENU: list[tuple[Any, list[tuple[str, Any, Permission]]]] = [
    (
        _("Review"),
        [
            ("reviews", _("Review queue"), Permission.REVIEW),
            ("contradictions", _("Contradictions"), Permission.REVIEW),
            ("reports", _("Reported as wrong"), Permission.REVIEW),
        ],
    ),
    (
        _("Insight"),
        [
            ("overview", _("Overview"), Permission.SEE_FIGURES),
            ("recall-playground", _("Recall playground"), Permission.MANAGE),
            ("extraction-playground", _("Extraction playground"), Permission.MANAGE),
        ],
    ),
    (
        _("Compliance"),
        [
            ("owners", _("Owners"), Permission.AUDIT),
            ("requests", _("Requests"), Permission.ANSWER_OWNERS),
            ("legal-holds", _("Legal holds"), Permission.ANSWER_OWNERS),
            ("receipts", _("Erasure receipts"), Permission.ANSWER_OWNERS),
            ("audit", _("Audit log"), Permission.AUDIT),
            ("bulk", _("Bulk changes"), Permission.CHANGE_IN_BULK),
            ("export", _("Export"), Permission.ANSWER_OWNERS),
        ],
    ),
    (
        _("Administration"),
        [
            ("shared", _("Shared memories"), Permission.WRITE),
            ("namespaces", _("Namespaces"), Permission.MANAGE),
            ("members", _("Members"), Permission.MANAGE),
            ("keys", _("API keys"), Permission.MANAGE),
            ("webhooks", _("Webhooks"), Permission.MANAGE),
            ("channels", _("Reminders"), Permission.MANAGE),
            ("imports", _("Import"), Permission.MANAGE),
            ("jobs", _("Stalled jobs"), Permission.MANAGE),
            ("organization", _("Settings"), Permission.MANAGE),
        ],
    ),
    (_("Personal"), [("account", _("Account"), Permission.READ)]),
]


class Item(NamedTuple):
    name: str
    label: str
    url: str
    current: bool


class Group(NamedTuple):
    heading: str
    items: list[Item]


def menu(actor: Actor, path: str) -> list[Group]:
    groups = []
    for heading, pages in MENU:
        allowed = [(n, label, reverse(n)) for n, label, needs in pages if access.may(actor, needs)]
        if items := [Item(*page, f"{path}/".startswith(f"{page[2]}/")) for page in allowed]:
            groups.append(Group(heading, items))
    return groups
