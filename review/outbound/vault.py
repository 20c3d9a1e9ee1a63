"""Encrypts secrets that must be read back, such as webhooks'. The key is not in the database."""

from base64 import urlsafe_b64encode
from hashlib import sha256

from cryptography.fernet import Fernet

from memories.digests import digest


def encrypt(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode()


def decrypt(stored: str) -> str:
    return _cipher().decrypt(stored).decode()


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(sha256(digest("vault").encode()).digest()))
