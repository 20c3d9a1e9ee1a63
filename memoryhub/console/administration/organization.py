from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from audit.actors import Actor
from memories.access import Permission
from memories.actions.accounts.organizations import change_organization, find_organization
from memories.errors import Refusal
from memories.inputs.accounts import MAX_ORIGINS, OrganizationChange
from memories.ui.pages import staff_page
from memoryhub.console.forms import ActionForm, Lines, form_page, posted, takes_form


class OrganizationForm(ActionForm):
    frame_origins = Lines(
        label=_("Sites that may embed it"),
        help_text=_("One to a line, such as https://app.example.com. Leave empty to allow none."),
        required=False,
    )

    def wording(self, refusal: Refusal) -> Any:
        _field, _dot, place = refusal.errors[0]["field"].partition(".")
        if not place:
            return _("List at most %(most)d sites.") % {"most": MAX_ORIGINS}
        message = _("“%(line)s” is not of the form https://host or https://host:port.")
        return message % {"line": self.cleaned_data["frame_origins"][int(place)][:100]}


@takes_form
@staff_page(Permission.MANAGE)
def settings(request: HttpRequest, actor: Actor) -> HttpResponse:
    origins = find_organization(actor).frame_origins
    form = OrganizationForm(posted(request), initial={"frame_origins": origins})
    if form.is_valid():
        with form.showing_refusals():
            change_organization(actor, OrganizationChange.parse(form.cleaned_data))
            messages.success(request, _("Saved."))
            return redirect("organization")
    return form_page(request, "administration/organization.html", form)
