"""LangGraph's conditions on values and on namespaces."""

import operator
from collections.abc import Callable
from typing import Any

from langgraph.store.base import MatchCondition

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "$eq": operator.eq,
    "$ne": operator.ne,
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}


def satisfies(value: Any, wanted: Any) -> bool:
    if not isinstance(wanted, dict):
        return value == wanted
    return all(_meets(value, name, operand) for name, operand in wanted.items())


def _meets(value: Any, name: str, operand: Any) -> bool:
    if not name.startswith("$"):
        return isinstance(value, dict) and satisfies(value.get(name), operand)
    if name not in _COMPARISONS:
        raise ValueError(f"A filter may use {', '.join(_COMPARISONS)}, but not {name}.")
    try:
        return _COMPARISONS[name](value, operand)
    except TypeError:  # the field is missing, or of another type
        return False


def fits(labels: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    end = labels[:size] if condition.match_type == "prefix" else labels[len(labels) - size :]
    return len(end) == size and all(
        wanted in ("*", label) for wanted, label in zip(condition.path, end, strict=True)
    )
