"""The web application. Importing it loads the model, so that no request waits for that."""

import os
from collections.abc import Iterable
from io import BytesIO
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from memories.providers.embeddings import embedder

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
_django = get_wsgi_application()
reverse("health")  # imports every view
embedder()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    # Django reads no body without a length, and many Java and Node clients send theirs chunked.
    if "HTTP_TRANSFER_ENCODING" in environ and not environ.get("CONTENT_LENGTH"):
        body = environ["wsgi.input"].read(settings.MAX_BODY_BYTES + 1)
        environ["wsgi.input"], environ["CONTENT_LENGTH"] = BytesIO(body), str(len(body))
    return _django(environ, start_response)
