"""Reading an identity from what the provider said."""

from contextlib import suppress
from typing import Any

from memories.actions.accounts.members import checked_address
from memories.errors import Invalid
from memories.rules.sso import Identity, SignOn

Claims = dict[str, Any]


def identity_in(sign_on: SignOn, token: Claims, userinfo: Claims) -> Identity:
    """Reads the ID token, then the userinfo response: providers differ in where claims go."""
    groups = _claim(token, sign_on.groups_claim)
    if groups is None:
        groups = _claim(userinfo, sign_on.groups_claim)
    listed = groups if isinstance(groups, list) else [groups]
    return Identity(
        issuer=sign_on.issuer,
        subject=token["sub"],
        email=_verified_address(sign_on, token) or _verified_address(sign_on, userinfo),
        groups=frozenset(group for group in listed if isinstance(group, str)),
    )


def _verified_address(sign_on: SignOn, claims: Claims) -> str:
    email, verified = claims.get("email"), _claim(claims, sign_on.verified_claim)
    # ASCII only: lower() turns the Kelvin sign into "k", which could match another's address.
    if (verified is True or verified == "true") and isinstance(email, str) and email.isascii():
        with suppress(Invalid):
            return checked_address(email)
    return ""


def _claim(claims: Claims, name: str) -> Any:
    """A name with dots is a path into nested claims, unless a claim has that very name."""
    if name in claims:
        return claims[name]
    outer, _, inner = name.partition(".")
    return _claim(claims[outer], inner) if isinstance(claims.get(outer), dict) else None
