"""How the policy form groups and words the settings. Their limits come from `Policy` itself."""

from typing import Any, NamedTuple, get_args

from django.utils.translation import gettext_lazy as _

from memories.rules.policy import AgeingType, PersonalKind
from memories.ui import labels


class Setting(NamedTuple):
    #: A field of `Policy`, or a field and one of its entries, such as `weights.use`.
    path: str
    label: Any
    hint: Any = ""


class Group(NamedTuple):
    heading: Any
    about: Any
    settings: list[Setting]


CHOICES = {
    "auto": _("Hold only doubtful writes"),
    "review_all": _("Hold every write"),
    "read_only": _("Refuse every write"),
    "keep": _("Keep, marked as sensitive"),
    "mask": _("Mask before storing"),
    "refuse": _("Refuse the write"),
    "at_purge": _("Can be undone until the purge"),
    "at_once": _("Is final at once"),
    "extractor.auto": _("The language model, if there is one"),
    "extractor.local": _("Local rules only"),
    "extractor.off": _("Do not extract"),
}
_KINDS = {
    "phone": _("Phone numbers"),
    "email": _("Email addresses"),
    "bank_account": _("Bank accounts"),
    "national_id": _("National ids"),
    "tax_id": _("Tax ids"),
}


def _by_type(name: str) -> list[Setting]:
    return [Setting(f"{name}.{kind}", labels.TYPES[kind]) for kind in get_args(AgeingType)]


GROUPS = [
    Group(
        _("What is held for review"),
        _("A held write is not recalled until somebody approves it."),
        [
            Setting("mode", _("Writes")),
            Setting("hold_below", _("Hold below this confidence"), _("From 0 to 1.")),
            Setting(
                "supersede_from",
                _("Confidence to replace a value"),
                _("With less, the change is held."),
            ),
            Setting(
                "heavy_use_days",
                _("Much used: days recalled"),
                _("A much-used value needs two sources to change."),
            ),
            Setting("heavy_use_window_days", _("Much used: out of the last days")),
            Setting("review_hours", _("Target time for a review, in hours")),
            Setting("hold_days", _("Days until an undecided hold lapses")),
            Setting(
                "protected_keys",
                _("Protected attributes"),
                _("One key to a line; * matches anything. Only a host key sets them unreviewed."),
            ),
        ],
    ),
    Group(
        _("How long memories are kept"),
        _("In days, for new memories whose write names no expiry. Empty means for ever."),
        [
            *(Setting(f"ttls.{kind}", label) for kind, label in labels.TYPES.items()),
            Setting(
                "grace_days",
                _("Days until a deletion is final"),
                _("Deleted and expired memories are then purged."),
            ),
            Setting("agent_hard_delete", _("An agent's hard delete")),
            Setting("transcript_days", _("Days to keep conversations")),
            Setting("rejected_days", _("Days to keep rejected writes")),
        ],
    ),
    Group(
        _("Fading"),
        _("Days until freshness has halved. Rules and procedures never fade; empty means never."),
        _by_type("fade_days"),
    ),
    Group(
        _("Asking the owner"),
        _("Days unconfirmed until a memory ranks lower and its owner is asked. Empty means never."),
        _by_type("confirm_days"),
    ),
    Group(
        _("Archiving"),
        _("Days unused until a memory is set aside. It can be restored. Empty means never."),
        _by_type("archive_days"),
    ),
    Group(
        _("Personal details"),
        _("Passwords and other secrets are always masked."),
        [
            Setting("sensitive", _("As a rule")),
            *(Setting(f"sensitive_kinds.{kind}", _KINDS[kind]) for kind in get_args(PersonalKind)),
        ],
    ),
    Group(
        _("Ranking"),
        _("How much each counts, from 0 to 1, among memories that are about equally relevant."),
        [
            Setting("weights.freshness", _("Freshness")),
            Setting("weights.importance", _("Importance")),
            Setting("weights.use", _("Frequent use")),
            Setting("weights.feedback", _("Feedback")),
        ],
    ),
    Group(
        _("Conversations"),
        _("Once a daily cap is reached, extraction waits for the next day (UTC)."),
        [
            Setting("extractor", _("Extract memories with")),
            Setting("idle_minutes", _("Quiet minutes before extraction")),
            Setting("daily_tokens", _("Model tokens a day")),
            Setting("daily_calls", _("Model calls a day")),
            Setting(
                "guidance",
                _("Guidance"),
                _("Tells the language model what is worth remembering here."),
            ),
        ],
    ),
]
