"""memoryhub's API from Python, and the adapters built on it. None of it needs Django."""

from memoryhub.client.errors import MemoryHubError, Refused, Unreachable
from memoryhub.client.hub import AsyncMemoryHub, MemoryHub

__all__ = ["AsyncMemoryHub", "MemoryHub", "MemoryHubError", "Refused", "Unreachable"]
