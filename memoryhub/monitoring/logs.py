"""Log formatters that keep personal data and secrets out of the logs.

A URL path can hold a token and an exception's message can quote a row, so the logs show the route's
pattern and the exception's class instead.
"""

import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

import orjson
from django.http import HttpRequest

#: The id of the request that this thread is serving.
request_id: ContextVar[str] = ContextVar("request_id", default="")

_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


class DiscreetFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        during = f" [{request_id.get()}]" if request_id.get() else ""
        line = f"{self.formatTime(record)} {record.levelname} {record.name}{during}"
        return f"{line}: {_message(record)}{_failure(record)}"


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "at": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname,
            "logger": record.name,
            "request_id": request_id.get(),
            "message": _message(record),
            "exception": _failure(record).strip(),
            **getattr(record, "fields", {}),
        }
        return orjson.dumps({name: value for name, value in line.items() if value}).decode()


def method_and_route(request: HttpRequest) -> tuple[str, str]:
    match = getattr(request, "resolver_match", None)
    method = str(request.method) if request.method in _METHODS else "OTHER"
    return method, f"/{match.route}" if match else "(no route)"


def _message(record: logging.LogRecord) -> str:
    if request := getattr(record, "request", None):
        return " ".join([str(getattr(record, "status_code", "")), *method_and_route(request)])
    return record.getMessage()


def _failure(record: logging.LogRecord) -> str:
    return _without_messages(record.exc_info[1]) if record.exc_info else ""


def _without_messages(error: BaseException | None) -> str:
    if error is None:
        return ""
    frames = "".join(traceback.format_tb(error.__traceback__))
    sqlstate = getattr(error, "sqlstate", None) or ""
    name = f"{type(error).__module__}.{type(error).__qualname__} {sqlstate}".rstrip()
    return f"{_without_messages(error.__cause__)}\n{frames}{name}"
