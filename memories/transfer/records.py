"""What a reader makes of a file, whatever its format."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from django.utils.translation import gettext_lazy as _


@dataclass(frozen=True)
class Options:
    time_zone: str = "UTC"
    """For times without an offset."""
    date_order: Literal["", "day_first", "month_first"] = ""
    """How to read 01/02/2026. Left empty, such a date is refused unless its column settles it."""


@dataclass(frozen=True)
class Statement:
    """One memory, for the gate."""

    place: str
    """Where in the file, such as "row 7". It never holds users' text."""
    source_id: str
    """The original id, or empty."""
    fields: dict[str, Any]
    """Those of `memories.inputs.Write`, as JSON values and not yet validated."""


@dataclass(frozen=True)
class Conversation:
    """Messages, for extraction."""

    place: str
    id: str
    messages: list[dict[str, Any]]
    """As `memories.sessions.inputs.MessageInput` takes them. May be more than one batch."""


@dataclass(frozen=True)
class Skipped:
    place: str
    reason: str
    """A key of `SKIP_REASONS`."""


Record = Statement | Conversation | Skipped


@dataclass(frozen=True)
class Reading:
    format: str
    """A key of `FORMATS`."""
    records: Iterator[Record]
    """Lazy, and in the same order every time. Raises `Invalid` on reaching what it cannot read."""
    progress: Callable[[], float]
    """How much has been read, from 0 to 1."""


FORMATS = {
    "chatgpt": "ChatGPT",
    "claude": "Claude",
    "opencode": "opencode",
    "workbuddy": "WorkBuddy / CodeBuddy",
    "messages": _("Plain messages"),
    "mem0": "mem0",
    "hindsight": "Hindsight",
    "markdown": "Markdown",
    "csv": "CSV",
    "xlsx": "Excel",
    "memoryhub": "memoryhub",
}
SKIP_REASONS = {
    "no_content": _("Has no content"),
    "no_messages": _("Has no message from the user"),
    "do_not_remember": _("Marked as not to be remembered"),
    "malformed": _("Not in the shape that this format has"),
    "replaced": _("Replaced by a later memory"),
    "file_reference": _("Refers to another file, which is not followed"),
    "no_header": _("Has no content column"),
    "unknown_file": _("Not in a format that can be imported"),
}
