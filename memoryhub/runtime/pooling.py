"""Support for connection poolers, which may run each transaction in a different session."""

from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from memories.errors import SetupError

_SETTINGS = {DEFAULT_DB_ALIAS: "MEMORYHUB_DATABASE_URL", "admin": "MEMORYHUB_DATABASE_ADMIN_URL"}


def prepare_if_safe(connection: BaseDatabaseWrapper, **signal: Any) -> None:
    """Enables prepared statements, but by default not behind a pooler: they are per session."""
    if connection.alias == DEFAULT_DB_ALIAS:
        wanted = settings.DATABASE_PREPARE
        if wanted or (wanted is None and not _may_change_session(connection)):
            connection.connection.prepare_threshold = 1


def require_own_session(alias: str, purpose: str) -> None:
    if _may_change_session(connections[alias]):
        raise SetupError(
            f"{_SETTINGS[alias]} leads to a connection pooler, but {purpose} needs a session of "
            "its own: point it at PostgreSQL itself."
        )


def _may_change_session(connection: BaseDatabaseWrapper) -> bool:
    """Detects a pooler: the process id that it reports on connecting is not the backend's."""
    if settings.DATABASE_KEEPS_SESSIONS:
        return False
    connection.ensure_connection()
    with connection.wrap_database_errors:
        [(serving,)] = connection.connection.execute("SELECT pg_backend_pid()")
    return serving != connection.connection.info.backend_pid
