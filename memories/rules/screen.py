"""What a namespace's policy makes of the secrets and personal values in a request."""

from collections.abc import Callable
from typing import Any

from memories.errors import Invalid
from memories.rules.policy import Policy
from memories.rules.screening import PERSONAL, SECRETS, Finding, Kind, find, mask

#: A shorter secret, or a plain word, would be found by chance in other text.
_ECHO_LENGTH = 6
_MOST_ECHOES = 20
# Fields that say nothing themselves, as in {"password": {"new": …}} or {"name": …, "value": …}.
_UNTELLING = ("value", "new", "old", "current", "text")
_NAMING = ("name", "key", "field", "label")
_MASK_ALL = Policy(sensitive="mask")


class Screen:
    """Every text passes one before it is stored. It remembers what it masked."""

    def __init__(self, policy: Policy, *, refusing: bool = True) -> None:
        """Without `refusing`, what the policy refuses is masked, and the rest is not lost."""
        self._policy, self._refusing = policy, refusing
        self._masked: set[Kind] = set()
        #: So that an assistant who says a secret back does not undo the masking.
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
    """JSON with each text or whole number rewritten, in the light of the name it is filed under."""
    if isinstance(value, dict):
        about = next((value[n] for n in _NAMING if isinstance(value.get(n), str)), label)
        return {
            rewrite(name, ""): rewritten(inner, rewrite, about if name in _UNTELLING else name)
            for name, inner in value.items()
        }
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
