"""Points this process at another installation: a second database in the tests' own cluster."""

import io
import os
from contextlib import contextmanager
from unittest.mock import patch
from uuid import uuid4

import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connections
from django.test import override_settings

from memories.errors import SetupError
from memories.index import cache
from memories.recall import scope
from memoryhub.runtime.configuration import Environment
from memoryhub.storage.places import storage_settings
from tests.support.cast import as_admin_role


def command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()


def refusal(*arguments):
    with pytest.raises(SetupError) as raised:
        command(*arguments)
    return str(raised.value)


@contextmanager
def storing(**given):
    """Keeps files where these MEMORYHUB_ settings say."""
    with (
        patch.dict(os.environ, {f"MEMORYHUB_{name}": str(value) for name, value in given.items()}),
        override_settings(STORAGES=storage_settings(Environment(), settings.DATA_DIR)),
    ):
        yield


@contextmanager
def installed_in(folder, template="template1", **storage):
    name = f"other_{uuid4().hex}"
    as_admin_role(f"CREATE DATABASE {name} TEMPLATE {template}")
    _forget_the_database()
    with pytest.MonkeyPatch.context() as changed:
        for alias in settings.DATABASES:
            changed.setitem(connections[alias].settings_dict, "NAME", name)
        changed.setattr(settings, "EMBEDDED_DATABASE", False)
        changed.setattr(settings, "DATABASE_KEEPS_SESSIONS", False)
        changed.setattr(settings, "DATA_DIR", folder)
        try:
            with storing(**storage):
                yield name
        finally:
            _forget_the_database()


def _forget_the_database():
    """Another one has other shelves under the same ids."""
    connections.close_all()
    cache.clear()
    scope._last_seen.clear()
