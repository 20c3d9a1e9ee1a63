from django.contrib.sessions.backends import db


class SessionStore(db.SessionStore):
    """Django would look up any cookie, and PostgreSQL fails on one that holds a NUL."""

    def _validate_session_key(self, key: str | None) -> bool:
        return key is not None and key.isascii() and key.isalnum()
