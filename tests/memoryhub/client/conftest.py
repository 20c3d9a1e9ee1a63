import os
import socket
import sys
from pathlib import Path

import httpx2
import pytest

from memoryhub.client import MemoryHub
from tests.support.adapters import EXAMPLES, Network


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def environment(monkeypatch, web, org, tmp_path):
    """As on an agent's machine: an address, a key, and no data folder before or after."""
    folder = tmp_path / "no-data"
    for name, value in {
        "MEMORYHUB_URL": web.url,
        "MEMORYHUB_API_KEY": org.agent.secret,
        "MEMORYHUB_DATA_DIR": str(folder),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(EXAMPLES.parent),
        "LANGSMITH_TRACING": "false",
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("DJANGO_SETTINGS_MODULE")
    yield
    assert not folder.exists()


@pytest.fixture
def hub(environment):
    with MemoryHub() as hub:
        yield hub


@pytest.fixture
def network(web):
    return Network(web)


@pytest.fixture
def flaky(environment, network):
    """A client whose requests cross `network`."""
    with MemoryHub(http=httpx2.Client(transport=network)) as hub:
        yield hub


@pytest.fixture
def silent():
    """A server that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


@pytest.fixture
def silent_url(silent):
    return f"http://127.0.0.1:{silent.getsockname()[1]}"


@pytest.fixture
def model(chat, org, monkeypatch):
    """The scripted model, as the agent's own. memoryhub extracts by rule."""
    org.policy(extractor="local")
    chat.reply = "Try the noodles."
    monkeypatch.setenv("OPENAI_BASE_URL", chat.url)
    monkeypatch.setenv("OPENAI_API_KEY", "scripted")
    monkeypatch.setenv("OPENAI_MODEL", "scripted")
    return chat
