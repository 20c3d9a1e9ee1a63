"""Why an action said no. Messages never quote what the caller sent, so they are safe to keep."""

from typing import Any

from django.utils.functional import Promise


class Refusal(Exception):
    status = 400
    code = "invalid"
    #: Seconds after which the same request may succeed.
    retry_after = 0

    def __init__(
        self, detail: str | Promise, *, field: str = "", code: str = "", status: int = 0
    ) -> None:
        super().__init__(str(detail))
        self.code, self.status = code or self.code, status or self.status
        self.errors: list[dict[str, Any]] = [{"field": field, "detail": str(detail)}] * bool(field)

    def __str__(self) -> str:
        named = "; ".join(f"{error['field']}: {error['detail']}" for error in self.errors)
        return named or super().__str__()

    @property
    def cause(self) -> str:
        """The message without its field, for a form that shows it beside that field."""
        return super().__str__()


class Invalid(Refusal):
    pass


class Forbidden(Refusal):
    status = 403
    code = "forbidden"


class NotFound(Refusal):
    """Also what a caller may not see."""

    status = 404
    code = "not_found"


class Conflict(Refusal):
    status = 409
    code = "conflict"


class TooLarge(Refusal):
    status = 413
    code = "too_large"


class SetupError(Exception):
    """Something an operator must put right. The message is one sentence that says what."""


class StorageDown(SetupError):
    """Not a `Refusal`, which a view may catch and then commit: this must undo the whole request."""

    def __init__(self, storage: object, cause: str | None) -> None:
        super().__init__(f"The storage at {storage} cannot be used ({cause}).")


class Unavailable(Exception):
    """A model server did not answer usefully. The message holds nothing of the request."""


class Declined(Unavailable):
    """The model will not read this text, though it reads others: its moderation has flagged it."""


class CutOff(Unavailable):
    """The model's reply reached its limit of tokens."""


class CapReached(Refusal):
    """A namespace has used the language model as much as it may today."""

    status = 429
    code = "daily_cap"
    retry_after = 3600


class Busy(Refusal):
    status = 429
    code = "busy"
    retry_after = 5
