"""An import's counts as people read them."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from memories.ui import labels

FOUND = {
    "statements": _("Memories"),
    "conversations": _("Conversations"),
    "messages": _("Messages"),
    "owners": _("Owners"),
    "known": _("Imported before"),
}
OUTCOMES: dict[str, Any] = {
    "restored": _("Copied with their history"),
    "messages": _("Messages stored"),
    **labels.OUTCOMES,
    "known": _("Imported before"),
}


def figures(names: Mapping[str, Any], counts: Mapping[str, int]) -> list[tuple[Any, str]]:
    return [(label, f"{counts[name]:,}") for name, label in names.items() if counts.get(name)]
