"""Helpers for the steps of a scrub: running SQL as the admin role, and polling with a timeout."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from django.db import connections

from memories.errors import SetupError
from memories.models.scrub import ScrubError

#: How long a scrub waits for any one thing before it gives up.
PATIENCE_SECONDS = 120.0


class Incomplete(SetupError):
    def __init__(self, code: ScrubError, cause: str) -> None:
        super().__init__(f"The scrub did not finish: {cause}.")
        self.code = code


def run(statement: str, params: Sequence[Any] = ()) -> list[Any]:
    with connections["admin"].cursor() as cursor:
        cursor.execute(statement, params or None)
        return cursor.fetchall() if cursor.description is not None else []


def value(statement: str, params: Sequence[Any] = ()) -> Any:
    return run(statement, params)[0][0]


def is_superuser() -> bool:
    return bool(value("SELECT current_setting('is_superuser')::boolean"))


def eventually(condition: Callable[[], bool], *, every: float) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(every)
    return True
