"""What the screens for members and for keys have in common."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from audit.actors import Actor, Role
from memories import access
from memories.actions.accounts import grants
from memories.actions.directory import Directory
from memories.inputs.accounts import MAX_GRANTS
from memories.models.principals import Principal
from memoryhub.console.forms import ActionForm

PAGE_SIZE = 50
ROLE_HINTS = {
    Role.AGENT: _("Writes and recalls memories."),
    Role.HOST: _("Your own back end: also opens owners' panels and sets protected attributes."),
    Role.REVIEWER: _("Decides on held writes."),
    Role.COMPLIANCE: _("Reads the audit log, and exports or erases an owner's data."),
    Role.ADMIN: _("Does everything. Manages the organization only if given every namespace."),
}


def role_field(roles: Iterable[Role]) -> forms.ChoiceField:
    choices = [(role.value, role.label) for role in roles]
    return forms.ChoiceField(label=_("Role"), choices=choices, initial=choices[0][0])


class GrantsForm(ActionForm):
    role_hints = ROLE_HINTS

    all_namespaces = forms.BooleanField(required=False, initial=True)
    namespaces = forms.MultipleChoiceField(required=False)
    propose = forms.MultipleChoiceField(required=False)

    def __init__(self, actor: Actor, data: Any, of: Principal | None = None, **initial: Any):
        spaces = access.namespaces(actor)
        if of:
            initial |= grants.named(of, {space.id: space.name for space in spaces})
        super().__init__(data, initial=initial)
        self.ordinary = [space.name for space in spaces if not space.shared]
        self.shared = [space.name for space in spaces if space.shared]
        for name, offered in (("namespaces", self.ordinary), ("propose", [])):
            field: Any = self.fields[name]
            field.choices = [(each, each) for each in offered + self.shared]

    def clean(self) -> None:
        named = {*self.cleaned_data.get("namespaces", ()), *self.cleaned_data.get("propose", ())}
        if not (named or self.cleaned_data["all_namespaces"]):
            self.add_error("namespaces", _("Choose at least one namespace."))
        elif len(named) > MAX_GRANTS:
            self.add_error("namespaces", _("Choose at most %(most)d.") % {"most": MAX_GRANTS})


def list_page(
    request: HttpRequest, actor: Actor, template: str, found: QuerySet[Any]
) -> HttpResponse:
    page = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, template, {"page": page, "namespaces": Directory(actor).namespaces})
