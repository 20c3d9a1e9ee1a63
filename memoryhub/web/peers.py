"""Receives from and sends to the other end of a connection, and gives up on one that stalls."""

import asyncio
from collections.abc import Callable
from typing import Any

from django.conf import settings
from granian.rsgi.types import RSGIProtocolClosed, RSGIReadError

from memories.errors import Refusal

#: A peer has PEER_TIMEOUT seconds for each piece of this size. A limit on silence alone would let
#: it stay for ever by sending a byte now and then.
PIECE = 256 * 2**10

Headers = list[tuple[str, str]]


class PeerGone(Exception):
    """The peer has hung up or stopped reading, so there is nobody to answer."""


class TooSlow(Refusal):
    status = 408
    code = "too_slow"

    def __init__(self) -> None:
        pace = f"{PIECE // 2**10} KB in {settings.PEER_TIMEOUT} s"
        super().__init__(f"arrived too slowly: send at least {pace}", field="body")


class Peer:
    """Wraps Granian's protocol object for one request."""

    def __init__(self, protocol: Any, caller: str) -> None:
        self._protocol, self.caller = protocol, caller
        self._reader: Any = None
        self._writer: Any = None
        self._hung_up: asyncio.Future[None] | None = None
        self.has_more = True

    async def receive(self, *, whole: bool = False) -> bytes:
        """The next piece of the body. `whole` is a quicker way for a body of at most one piece."""
        try:
            async with asyncio.timeout(settings.PEER_TIMEOUT):
                if whole:
                    self.has_more = False
                    return await self._protocol.read()
                self._reader = self._reader or self._protocol.reader()
                piece = bytearray()
                while self.has_more and len(piece) <= PIECE:
                    data, ended = await self._reader.read()
                    piece += data
                    self.has_more = not ended
                return bytes(piece)
        except TimeoutError:
            raise TooSlow from None
        except (RSGIReadError, RSGIProtocolClosed):
            raise PeerGone from None

    def answer(self, status: int, headers: Headers, body: bytes) -> None:
        """Hands over a whole short answer without waiting. Any thread may call it."""
        self._protocol.write_bytes(status, headers, body)

    def begin(self, status: int, headers: Headers) -> None:
        """Starts a long answer, whose body follows through `send`."""
        self._writer = self._protocol.writer(status, headers)

    async def send(self, data: bytes) -> None:
        try:
            for start in range(0, len(data), PIECE):
                async with asyncio.timeout(settings.PEER_TIMEOUT):
                    await self._writer.write_bytes(data[start : start + PIECE])
        except (TimeoutError, RSGIProtocolClosed):
            raise PeerGone from None

    def break_off(self) -> None:
        """Ends a long answer in such a way that the peer cannot take it for complete."""
        if self._writer:
            self._writer.abort()

    def on_hang_up(self, callback: Callable[[object], None]) -> None:
        self._hung_up = self._hung_up or asyncio.ensure_future(self._protocol.watch())
        self._hung_up.add_done_callback(callback)

    def close(self) -> None:
        if self._hung_up:
            self._hung_up.cancel()
        # Granian's future keeps its callbacks, which refer to this peer. Python's collector cannot
        # see into it, so the cycle would never be freed.
        self._hung_up = None
