"""Masks sensitive values, either permanently or only during a call to a language model."""

import re
from collections import Counter
from collections.abc import Iterable

from memories.rules.screening.finder import find
from memories.rules.screening.kinds import MASKS, PERSONAL, SECRETS, Finding

_NAME = rf"(?:{'|'.join(sorted(PERSONAL)).upper()})_\d+"
# Small models drop the brackets.
_TOKEN = re.compile(rf"\[{_NAME}\]|\b{_NAME}\b", re.ASCII)


def mask(text: str, findings: Iterable[Finding]) -> str:
    pieces, done = [], 0
    for kind, start, end in sorted(findings, key=lambda finding: finding.start):
        pieces += [text[done:start], MASKS[kind]]
        done = max(done, end)
    return "".join(pieces) + text[done:]


class Placeholders:
    """Replaces personal values with tokens such as [PHONE_1]. Use one instance per model call."""

    def __init__(self) -> None:
        self._tokens: dict[str, str] = {}
        self._values: dict[str, str] = {}
        self._issued: Counter[str] = Counter()

    def hide(self, text: str, label: str = "") -> str:
        pieces, done = [], 0
        for kind, start, end in find(text, label):
            stand_in = MASKS[kind] if kind in SECRETS else self._token(kind, text[start:end])
            pieces += [self._escape(text[done:start]), stand_in]
            done = end
        return "".join(pieces) + self._escape(text[done:])

    def restore(self, text: str) -> str | None:
        """The text with its values back, or None if it names a token that was never issued."""
        try:
            return _TOKEN.sub(lambda token: self._values[token[0].strip("[]")], text)
        except KeyError:
            return None

    def _escape(self, text: str) -> str:
        """Replaces text that already looks like a token, so that `restore` returns it unchanged."""
        return _TOKEN.sub(lambda m: self._token(m[0].lstrip("[").rpartition("_")[0], m[0]), text)

    def _token(self, kind: str, value: str) -> str:
        if value not in self._tokens:
            prefix = kind.upper()
            self._issued[prefix] += 1
            name = f"{prefix}_{self._issued[prefix]}"
            self._tokens[value], self._values[name] = f"[{name}]", value
        return self._tokens[value]
