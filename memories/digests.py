"""Keyed hashes. Without the key, which is not in the database, a guess cannot be checked."""

import secrets
from functools import cache
from hashlib import blake2b, sha256

from django.conf import settings


def digest(purpose: str, *parts: object) -> str:
    message = repr((purpose, *parts)).encode()
    return blake2b(message, key=_key(), digest_size=20).hexdigest()


def digest_number(purpose: str, *parts: object) -> int:
    """A shorter one, for a column in which a rare collision does no harm."""
    return int(digest(purpose, *parts)[:15], 16)


def hash_check() -> str:
    return digest("hash check")


def new_token() -> str:
    return secrets.token_hex(20)


@cache
def _key() -> bytes:
    return sha256(settings.HASH_KEY.encode()).digest()
