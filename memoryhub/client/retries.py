"""Whether a failed call is tried again, and when."""

import random
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx2
from pydantic import ValidationError

from memoryhub.client.answers import Problem
from memoryhub.client.errors import MemoryHubError, Refused, Unreachable
from memoryhub.client.plans import Call

FIRST_PAUSE = 0.25
#: A server that asks for a longer wait gets no retry; the caller finds it in `retry_after`.
LONGEST_PAUSE = 30.0

_BUSY = 429
_PASSING = {_BUSY, 502, 503, 504}
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)


def pause_or_raise(call: Call, failure: httpx2.HTTPError, *, tries: int, retries: int) -> float:
    """The seconds to wait before another try."""
    error: MemoryHubError
    if isinstance(failure, httpx2.HTTPStatusError):
        asked = _retry_after(failure.response)
        error, cause = Refused(_problem(failure.response), asked), None
        status = failure.response.status_code
        again = status == _BUSY or (status in _PASSING and call.repeatable)
    else:
        asked, cause = None, failure
        where = failure.request.url.netloc.decode()
        error = Unreachable(f"No answer from memoryhub at {where} ({type(failure).__name__}).")
        again = call.repeatable or isinstance(failure, _NEVER_SENT)

    if not again or tries > retries or (asked or 0) > LONGEST_PAUSE:
        raise error from cause
    backoff = min(FIRST_PAUSE * 2 ** (tries - 1), LONGEST_PAUSE) * random.uniform(0.5, 1)
    return backoff if asked is None else asked


def _problem(response: httpx2.Response) -> Problem:
    try:
        return Problem.model_validate_json(response.content)
    except ValidationError:  # a proxy's own page
        status = response.status_code
        detail = f"The server answered {status} {response.reason_phrase}."
        return Problem(status=status, code=f"http_{status}", detail=detail)


def _retry_after(response: httpx2.Response) -> float | None:
    value = response.headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    with suppress(ValueError):
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    return None
