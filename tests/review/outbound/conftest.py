import socket

import pytest

from tests.support.receivers import Mailbox, Receiver, loopback_allowed, serving


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """Every name has the address 127.0.0.1, and no resolver or proxy is asked."""

    def answer(host, port, *arguments, **options):
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port))]

    monkeypatch.setattr(socket, "getaddrinfo", answer)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def allowed():
    with loopback_allowed():
        yield


@pytest.fixture
def receiver():
    with serving(Receiver()) as server:
        yield server


@pytest.fixture
def mailbox():
    with serving(Mailbox()) as server:
        yield server
