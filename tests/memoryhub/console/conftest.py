import pytest
from django.test import override_settings


@pytest.fixture(autouse=True)
def quick_hashes():
    """These tests try hundreds of passwords, and a real hash is slow on purpose."""
    with override_settings(PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"]):
        yield
