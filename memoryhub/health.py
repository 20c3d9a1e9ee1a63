from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from memories.models import Organization


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """The model is loaded before the first request, which leaves the database to ask."""
    try:
        Organization.objects.exists()
    except OperationalError:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})
