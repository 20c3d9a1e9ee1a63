from django.urls import include, path
from django.views.i18n import set_language

from memoryhub import failures
from memoryhub.monitoring import health, metrics

urlpatterns = [
    path("api/v1/", include("memoryhub.api.urls")),
    path("", include("memoryhub.api.mem0.urls")),
    path("healthz", health.ready, name="health"),
    path("livez", health.alive),
    path("metrics", metrics.show),
    path("language", set_language, name="language"),
    path("", include("memories.panel.urls")),
    path("", include("review.urls")),
    path("", include("memoryhub.console.urls")),
]

handler400 = failures.bad_request
handler404 = failures.not_found
handler500 = failures.server_error
