"""What sorts of thing a value names: "Monday at 3pm" names a day and a time."""

import re
from collections.abc import Iterable

from memories.rules.claims import lexicon

MEASURES = frozenset({"day", "time", "number", "address"})
_RENAMED = {"weekday": "day", "daytime": "time"}
_SORTS = {word: _RENAMED.get(kind, kind) for word, kind in lexicon.ALTERNATIVES.items()}
_SORTS |= dict.fromkeys([*lexicon.MONTHS, "月", "tomorrow", "明天"], "day")
_SORTS |= dict.fromkeys(["am", "pm", "noon", "点"], "time")
_FORMS = re.compile(
    r"(?P<time>\d\d?:\d\d)|(?P<day>\d{4}-\d\d-|\d\d?/\d)|(?P<address>.+@)|(?P<number>\d)"
)


def sorts(value: Iterable[str]) -> set[str]:
    found = set()
    for word in " ".join(value).split():
        if word in _SORTS:
            found.add(_SORTS[word])
        elif form := _FORMS.match(word):
            found.add(str(form.lastgroup))
    return found - {"number"} if "day" in found or "time" in found else found
