from contextlib import ExitStack

import pytest

from tests.support.identity_provider import identity_provider
from tests.support.sign_on import configured


@pytest.fixture(scope="session")
def running_provider():
    with identity_provider() as provider:
        yield provider


@pytest.fixture
def configure(running_provider, org):
    with ExitStack() as stack:
        yield lambda **changed: stack.enter_context(
            configured(running_provider.environment(org, "http://localhost:8000", **changed))
        )


@pytest.fixture
def provider(running_provider, configure):
    configure()
    yield running_provider
    running_provider.faults.clear()
