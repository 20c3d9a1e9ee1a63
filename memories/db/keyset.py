"""Keyset pagination, which stays correct while rows are added and deleted."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.db.models import Model, Q, QuerySet

M = TypeVar("M", bound=Model)


def columns(found: QuerySet[Any]) -> list[str]:
    """The columns that a queryset is ordered by. The last one must be unique."""
    return [str(order).lstrip("-") for order in found.query.order_by]


def position(found: QuerySet[M], row: M) -> list[Any]:
    return [getattr(row, column) for column in columns(found)]


def after(found: QuerySet[M], values: Sequence[Any]) -> QuerySet[M]:
    later, equal = Q(), Q()
    for order, column, value in zip(found.query.order_by, columns(found), values, strict=True):
        later |= equal & Q(**{f"{column}__{'gt' if order == column else 'lt'}": value})
        equal &= Q(**{column: value})
    return found.filter(later)
