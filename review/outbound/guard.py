"""Judges each connection as it is made, whichever library makes it.

Apprise opens its own sockets, so the check sits in the one place that all pass: the interpreter's
`socket.connect` audit event. The name has been resolved by then, and cannot be resolved again.
"""

import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from ipaddress import ip_address
from typing import Any

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from review.outbound.addresses import is_allowed

#: For a whole exchange, however slowly the other side lets its bytes through.
SECONDS = 15.0


class Failure(TextChoices):
    PRIVATE_ADDRESS = "private_address", _("The address is private, and not allowed")
    TIMEOUT = "timeout", _("No answer in time")
    UNREACHABLE = "unreachable", _("Could not connect")
    REDIRECT = "redirect", _("Redirected, which is never followed")
    REFUSED = "refused", _("Not accepted")


@dataclass
class Guard:
    refused: bool = False
    timed_out: bool = False
    connections: list[socket.socket] = field(default_factory=list)

    def admit(self, connection: socket.socket, address: Any) -> None:
        with suppress(ValueError):
            if not self.timed_out and is_allowed(ip_address(address[0])):
                # TLS takes the original over, so a copy is the way to hang up on it.
                self.connections.append(connection.dup())
                return
        self.refused = True
        raise PermissionError("This address may not be connected to.")

    def hang_up(self) -> None:
        self.timed_out = True
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def explain(self, otherwise: Failure) -> Failure:
        """Libraries wrap or swallow our exception, so the guard is asked what went wrong."""
        if self.timed_out:
            return Failure.TIMEOUT
        return Failure.PRIVATE_ADDRESS if self.refused and not self.connections else otherwise


_current: ContextVar[Guard | None] = ContextVar("guard", default=None)


@contextmanager
def guarded() -> Iterator[Guard]:
    """Binds this thread alone."""
    _listen()
    guard = Guard()
    token, timer = _current.set(guard), threading.Timer(SECONDS, guard.hang_up)
    timer.start()
    try:
        yield guard
    finally:
        _current.reset(token)
        timer.cancel()
        timer.join()
        for connection in guard.connections:
            connection.close()


@cache
def _listen() -> None:
    """A hook cannot be removed, so only a worker that has something to send gets one."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.connect" and (guard := _current.get()):
            guard.admit(*arguments)

    sys.addaudithook(hook)
