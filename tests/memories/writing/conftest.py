import pytest

from tests.support.clock import day
from tests.support.shipping import HOME


@pytest.fixture
def home(org):
    return org.agent.write(HOME, key="address", occurred_at=day(-100))
