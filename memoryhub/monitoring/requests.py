"""Gives each request an id, and notes how it went."""

import logging
import re
from time import perf_counter

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from uuid_utils import uuid7

from memoryhub.middleware import Handler
from memoryhub.monitoring import logs, metrics

logger = logging.getLogger(__name__)

#: An incoming request id is kept only if it is a UUID or hex id. Other text could be personal.
_OPAQUE = re.compile(r"[0-9a-fA-F-]{32,36}")


def observed(respond: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        started, given = perf_counter(), request.META.get("HTTP_X_REQUEST_ID", "")
        # Never reset: Django logs a failure after the last middleware has returned.
        logs.request_id.set(given if _OPAQUE.fullmatch(given) else uuid7().hex)
        response = respond(request)
        response["X-Request-ID"] = logs.request_id.get()
        _note(request, response.status_code, perf_counter() - started)
        return response

    return middleware


def _note(request: HttpRequest, status: int, seconds: float) -> None:
    method, route = logs.method_and_route(request)
    if settings.METRICS_TOKEN:
        metrics.request_seconds().labels(method, route, status).observe(seconds)
    if settings.LOG_REQUESTS:
        ms = round(1000 * seconds, 1)
        fields = {"method": method, "route": route, "status": status, "ms": ms}
        logger.info("%d %s %s %s ms", status, method, route, ms, extra={"fields": fields})
