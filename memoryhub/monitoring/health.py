from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from memories.db import sql


@require_safe
def ready(request: HttpRequest) -> HttpResponse:
    """Readiness check. Tests only the database: the model is loaded before any request arrives."""
    try:
        [(read_only,)] = sql.run("SHOW transaction_read_only")
    except OperationalError:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    if read_only == "on":
        return JsonResponse({"status": "the database is read-only"}, status=503)
    return JsonResponse({"status": "ok"})


@require_safe
def alive(request: HttpRequest) -> HttpResponse:
    """Liveness check. It skips the database, which restarting this process would not fix."""
    return JsonResponse({"status": "ok"})
