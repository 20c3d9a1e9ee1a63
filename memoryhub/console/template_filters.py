"""Filters that every template has."""

from collections.abc import Mapping
from typing import Any

import orjson
from django import template

from audit.actors import ActorKind
from memories import access, labels
from memories.access import Permission
from memories.models import Member

register = template.Library()

_VOCABULARIES: dict[str, Mapping[Any, Any]] = {
    "type": labels.TYPES,
    "status": labels.STATUSES,
    "reason": labels.REASONS,
    "origin": labels.ORIGINS,
    "actor": dict(ActorKind.choices),
}


@register.filter
def label(word: str, vocabulary: str) -> str:
    return _VOCABULARIES[vocabulary].get(word, word)


@register.filter
def lookup(mapping: Mapping[Any, Any], key: Any) -> Any:
    return mapping.get(key, "")


@register.filter
def as_json(value: Any) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()


@register.filter
def may(user: object, permission: str) -> bool:
    return isinstance(user, Member) and access.may(user.actor, Permission[permission])
