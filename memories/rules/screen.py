"""What a namespace's policy makes of the secrets and personal values in a request."""

from typing import Any

from memories.errors import Invalid
from memories.rules.policy import Policy
from memories.rules.screening import PERSONAL, Finding, Kind, find, mask


class Screen:
    """Every text passes one before it is stored. It remembers which kinds it masked."""

    def __init__(self, policy: Policy, *, refusing: bool = True) -> None:
        """Without `refusing`, what the policy refuses is masked, and the rest is not lost."""
        self._policy, self._refusing = policy, refusing
        self._masked: set[Kind] = set()

    @property
    def masked(self) -> tuple[Kind, ...]:
        return tuple(sorted(self._masked))

    def text(self, text: str, field: str, label: str = "") -> str:
        if not (unwanted := [f for f in find(text, label) if self._is_unwanted(f, field)]):
            return text
        self._masked.update(finding.kind for finding in unwanted)
        return mask(text, unwanted)

    def json(self, value: Any, field: str, label: str = "") -> Any:
        if isinstance(value, dict):
            return {self.text(k, field): self.json(v, field, k) for k, v in value.items()}
        if isinstance(value, list):
            return [self.json(inner, field, label) for inner in value]
        if type(value) not in (str, int):
            return value
        screened = self.text(str(value), field, label)
        return value if screened == str(value) else screened

    def _is_unwanted(self, finding: Finding, field: str) -> bool:
        handling = self._policy.handling(finding.kind)
        if handling == "refuse" and self._refusing:
            detail = f"holds sensitive data ({finding.kind}), which this namespace refuses"
            raise Invalid(detail, field=field, code="sensitive", status=422)
        return handling != "keep"


def sensitive_kinds(content: str, key: str, attributes: dict[str, Any]) -> list[Kind]:
    """The kinds of personal value in a memory, which it is tagged with."""
    screen = Screen(_MASK_ALL)
    screen.text(content, "content", key)
    screen.json(attributes, "attributes")
    return [kind for kind in screen.masked if kind in PERSONAL]


_MASK_ALL = Policy(sensitive="mask")
