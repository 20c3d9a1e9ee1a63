"""Applies a namespace's policy to the secrets and personal values in a request."""

from collections.abc import Callable
from typing import Any

from memories.errors import Invalid
from memories.rules.policy import Policy
from memories.rules.screening import PERSONAL, SECRETS, Finding, Kind, find, mask

#: A masked secret is also masked wherever it recurs, if it is at least this long and not all
#: letters. Anything simpler would match unrelated text by chance.
_ECHO_LENGTH = 6
_MOST_ECHOES = 20
# In {"password": {"new": …}} or {"name": "password", "value": …}, a field in _UNTELLING takes its
# label from the enclosing field, or from a sibling field in _NAMING.
_UNTELLING = ("value", "new", "old", "current", "text")
_NAMING = ("name", "key", "field", "label")
_MASK_ALL = Policy(sensitive="mask")


class Screen:
    """Masks or refuses sensitive values in text before it is stored, and records what it masked."""

    def __init__(self, policy: Policy, *, refusing: bool = True) -> None:
        """With `refusing=False`, a value that the policy refuses is masked instead of raising."""
        self._policy, self._refusing = policy, refusing
        self._masked: set[Kind] = set()
        #: Secrets masked so far, and their masks. If the assistant repeats one, it is masked again.
        self._secrets: dict[str, str] = {}

    @property
    def masked(self) -> tuple[Kind, ...]:
        return tuple(sorted(self._masked))

    def text(self, text: str, field: str, label: str = "") -> str:
        if unwanted := [f for f in find(text, label) if self._is_unwanted(f, field)]:
            for kind, start, end in unwanted:
                self._note(kind, text[start:end])
            text = mask(text, unwanted)
        for secret, stand_in in self._secrets.items():
            text = text.replace(secret, stand_in)
        return text

    def json(self, value: Any, field: str) -> Any:
        return rewritten(value, lambda text, label: self.text(text, field, label))

    def _note(self, kind: Kind, value: str) -> None:
        self._masked.add(kind)
        telling = len(value) >= _ECHO_LENGTH and not value.isalpha()
        if kind in SECRETS and telling and len(self._secrets) < _MOST_ECHOES:
            self._secrets[value] = mask(value, [Finding(kind, 0, len(value))])

    def _is_unwanted(self, finding: Finding, field: str) -> bool:
        handling = self._policy.handling(finding.kind)
        if handling == "refuse" and self._refusing:
            detail = f"holds sensitive data ({finding.kind}), which this namespace refuses"
            raise Invalid(detail, field=field, code="sensitive", status=422)
        return handling != "keep"


def rewritten(value: Any, rewrite: Callable[[str, str], str], label: str = "") -> Any:
    """Applies `rewrite(text, label)` to each key, string and integer in a JSON value. The label is
    the name of the field that holds the value, such as "password"."""
    if isinstance(value, dict):
        about = next((value[n] for n in _NAMING if isinstance(value.get(n), str)), label)
        fields: dict[str, Any] = {}
        for name, inner in value.items():
            # Two keys may get the same mask, and neither's value must be lost.
            if (shown := rewrite(name, "")) in fields:
                shown = f"{shown} {len(fields) + 1}"
            fields[shown] = rewritten(inner, rewrite, about if name in _UNTELLING else name)
        return fields
    if isinstance(value, list):
        return [rewritten(inner, rewrite, label) for inner in value]
    if type(value) not in (str, int):
        return value
    changed = rewrite(str(value), label)
    return value if changed == str(value) else changed


def sensitive_kinds(content: str, key: str, attributes: dict[str, Any]) -> list[Kind]:
    """The kinds of personal value in a memory, which it is tagged with."""
    screen = Screen(_MASK_ALL)
    screen.text(content, "content", key)
    screen.json(attributes, "attributes")
    return [kind for kind in screen.masked if kind in PERSONAL]
