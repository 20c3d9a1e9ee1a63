"""Keyed hashes. Without the key, which is not in the database, a guess cannot be checked."""

import secrets
from functools import cache
from hashlib import blake2b, sha256

from django.conf import settings


def digest(purpose: str, *parts: object) -> str:
    message = repr((purpose, *parts)).encode()
    return blake2b(message, key=_key(), digest_size=20).hexdigest()


def hash_check() -> str:
    return digest("hash check")


def new_token() -> str:
    return secrets.token_hex(20)


@cache
def _key() -> bytes:
    return sha256(settings.HASH_KEY.encode()).digest()
