"""The panel speaks to people who have never heard of versions or gates."""

from django.utils import formats, timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from audit.actors import ActorKind
from memories.models import Source
from memories.rules.gate import REVIEWER_ONLY
from memories.rules.vocabulary import MemoryType, Origin, Outcome
from memories.writing.proposals import Result

#: In the order they are shown.
HEADINGS: dict[str, object] = {
    MemoryType.CONSTRAINT: gettext_lazy("Rules I follow for you"),
    MemoryType.PREFERENCE: gettext_lazy("What you prefer"),
    MemoryType.FACT: gettext_lazy("About you"),
    MemoryType.TASK_STATE: gettext_lazy("In progress"),
    MemoryType.PROCEDURE: gettext_lazy("How we do things"),
    MemoryType.EVENT: gettext_lazy("What happened"),
}
ADDABLE = {
    MemoryType.FACT: gettext_lazy("Something about me"),
    MemoryType.PREFERENCE: gettext_lazy("A preference"),
    MemoryType.CONSTRAINT: gettext_lazy("Something never to do"),
}
RESTORED = {
    Outcome.CREATED: gettext_lazy("I remember this again."),
    Outcome.DUPLICATE: gettext_lazy("That is what I remember already."),
    Outcome.HELD: "",  # its card says so
}


def asks_the_owner(result: Result) -> bool:
    return result.outcome == Outcome.HELD and result.reason not in REVIEWER_ONLY


def corrected(result: Result) -> str:
    if result.outcome == Outcome.DUPLICATE:
        return _("That is what I remember already.")
    if result.outcome == Outcome.HELD:
        return _("Thank you. Someone will check this change before it is used.")
    return _("Saved, without the details that I must not keep.") if result.masked else _("Saved.")


def added(result: Result) -> str:
    return (
        _("I remember something else about this.") if asks_the_owner(result) else corrected(result)
    )


def provenance(source: Source) -> str:
    edited = source.origin in (Origin.EDITED, Origin.REVERTED)
    moment = timezone.localtime(source.recorded_at if edited else source.occurred_at)
    words = {"date": formats.date_format(moment), "speaker": source.speaker}
    if edited:
        own = source.actor_kind == ActorKind.OWNER
        return (_("You corrected this on %(date)s") if own else _("Updated on %(date)s")) % words
    if source.actor_kind == ActorKind.OWNER:
        confirmed = source.origin == Origin.CONFIRMED
        return (
            _("You confirmed this on %(date)s") if confirmed else _("You added this on %(date)s")
        ) % words
    if source.origin == Origin.INFERRED:
        return _("We worked this out on %(date)s") % words
    if source.origin == Origin.IMPORTED:
        return _("Brought in from a record of %(date)s") % words
    if source.origin == Origin.EVENT:
        return _("From our records of %(date)s") % words
    if source.speaker:
        return _("%(speaker)s told us this on %(date)s") % words
    if source.session_id or source.text:
        return _("You told us this on %(date)s") % words
    return _("Noted on %(date)s") % words
