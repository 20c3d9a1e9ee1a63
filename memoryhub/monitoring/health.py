from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from memories.db import sql


@require_safe
def ready(request: HttpRequest) -> HttpResponse:
    """The model is loaded before the first request, which leaves the database to ask."""
    try:
        [(read_only,)] = sql.run("SHOW transaction_read_only")
    except OperationalError:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    if read_only == "on":
        return JsonResponse({"status": "the database is read-only"}, status=503)
    return JsonResponse({"status": "ok"})


@require_safe
def alive(request: HttpRequest) -> HttpResponse:
    """Restarting this process would not mend the database, so that is not asked."""
    return JsonResponse({"status": "ok"})
