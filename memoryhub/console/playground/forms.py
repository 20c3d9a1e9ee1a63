"""The playgrounds' forms only lay fields out. What is typed is checked as the API checks it."""

from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.actors import Actor
from memories import access
from memories.errors import Refusal
from memories.inputs import DEFAULT_NAMESPACE
from memories.playground.recall import recalling_keys
from memories.rules.fields import MAX_CONTENT, MAX_NAME, MAX_QUOTE
from memories.ui.labels import TYPES


class TrialForm(forms.Form):
    def offer(self, field: str, choices: list[tuple[str, Any]]) -> None:
        choice = self.fields[field]
        assert isinstance(choice, forms.ChoiceField)
        choice.choices = choices

    def given(self) -> dict[str, Any]:
        typed = {name: value for name, value in self.cleaned_data.items() if value}
        return typed | {"time_zone": timezone.get_current_timezone_name()}

    def refuse(self, refusal: Refusal) -> None:
        field = refusal.errors[0]["field"] if refusal.errors else None
        self.add_error(field if field in self.fields else None, refusal.cause)


class RecallForm(TrialForm):
    owner_id = forms.CharField(label=_("Owner id"), max_length=MAX_NAME)
    query = forms.CharField(label=_("Query"), max_length=MAX_CONTENT, required=False)
    missing = forms.CharField(
        label=_("Why was this not recalled?"),
        max_length=MAX_NAME,
        required=False,
        widget=forms.TextInput({"placeholder": _("Some words of a memory, or its id")}),
    )
    key_id = forms.ChoiceField(label=_("Recall as"), required=False)
    namespaces = forms.ChoiceField(label=_("Namespace"), required=False)
    memory_types = forms.ChoiceField(
        label=_("Type"), choices=[("", _("Any")), *TYPES.items()], required=False
    )
    top_k = forms.IntegerField(
        label=_("Most results"), min_value=1, max_value=100, initial=5, required=False
    )
    token_budget = forms.IntegerField(
        label=_("Token budget"), min_value=1, max_value=10**9, required=False
    )

    def __init__(self, actor: Actor, data: Any) -> None:
        super().__init__(data)
        keys = [(str(key.id), str(key)) for key in recalling_keys(actor)]
        self.offer("key_id", [("", _("Yourself")), *keys])
        names = [(each.name, each.name) for each in access.namespaces(actor)]
        self.offer("namespaces", [("", _("Any")), *names])

    def given(self) -> dict[str, Any]:
        lists = ("namespaces", "memory_types")
        return {name: [v] if name in lists else v for name, v in super().given().items()}

    def refuse(self, refusal: Refusal) -> None:
        if refusal.status == 404:
            self.add_error("namespaces", _("That key may not read this namespace."))
        else:
            super().refuse(refusal)


class ExtractionForm(TrialForm):
    conversation = forms.CharField(
        label=_("Conversation"),
        help_text=_(
            "Begin each turn with “user:” or “assistant:”, or paste a JSON list of messages."
        ),
        max_length=MAX_QUOTE,
        widget=forms.Textarea(
            {"rows": 12, "placeholder": _("user: I am allergic to peanuts, so never order them.")}
        ),
    )
    namespace = forms.ChoiceField(label=_("Namespace"), initial=DEFAULT_NAMESPACE)
    owner_id = forms.CharField(
        label=_("Owner id"),
        max_length=MAX_NAME,
        required=False,
        widget=forms.TextInput({"placeholder": _("Somebody new")}),
    )

    def __init__(self, actor: Actor, data: Any) -> None:
        super().__init__(data)
        owned = [each.name for each in access.namespaces(actor) if not each.shared]
        self.offer("namespace", [(name, name) for name in owned])
