from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from audit.actors import Actor
from memories.access import Permission
from memories.actions.export import ExportRequest
from memories.errors import NotFound
from memories.rules.fields import MAX_NAME
from memories.ui.pages import staff_page
from memoryhub import downloads
from memoryhub.console.forms import ActionForm, form_page, posted, takes_form


class ExportForm(ActionForm):
    owner_id = forms.CharField(
        label=_("Owner id"),
        help_text=_("Leave it empty to export the whole organization."),
        required=False,
        max_length=MAX_NAME,
        empty_value=None,
    )
    masked = forms.BooleanField(
        label=_("Mask phone numbers, emails, bank accounts, and national and tax ids"),
        required=False,
    )


@takes_form
@staff_page(Permission.ANSWER_OWNERS)
def export(request: HttpRequest, actor: Actor) -> Any:
    form = ExportForm(posted(request))
    if form.is_valid():
        try:
            return downloads.exported(actor, ExportRequest.parse(form.cleaned_data))
        except NotFound:
            form.add_error("owner_id", _("Nothing is remembered about an owner with this id."))
    return form_page(request, "transfer/export.html", form)
