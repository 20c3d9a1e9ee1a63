from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    PASSWORD = "password"
    TOKEN = "token"
    PRIVATE_KEY = "private_key"
    CARD = "card"
    PHONE = "phone"
    EMAIL = "email"
    BANK_ACCOUNT = "bank_account"
    NATIONAL_ID = "national_id"
    TAX_ID = "tax_id"


SECRETS = frozenset({Kind.PASSWORD, Kind.TOKEN, Kind.PRIVATE_KEY, Kind.CARD})
PERSONAL = frozenset(Kind) - SECRETS
MASKS = {kind: f"[masked {kind.replace('_', ' ')}]" for kind in Kind}


class Finding(NamedTuple):
    kind: Kind
    start: int
    end: int
