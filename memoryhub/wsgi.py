"""The web application. Importing it loads the models, so that no request waits for that."""

import os
import re
import select
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core.wsgi import get_wsgi_application
from django.db import DEFAULT_DB_ALIAS, connections
from django.urls import reverse
from django.utils.module_loading import import_string

from memories.providers.embeddings import embedder
from memories.providers.reader_model import reader
from memoryhub.runtime.startup import loading
from memoryhub.uploads import spool_body

_PARAMETERS_BUT_BOUNDARY = re.compile(r";(?!\s*boundary=)[^;]*")

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
with loading():
    _django = get_wsgi_application()
    reverse("health")  # imports every view
    embedder()
    reader()
    import_string("memories.index.cache.watch_for_erasures")()  # it needs the models loaded


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    # All text is UTF-8, and Django fails outside its error handling on a charset it cannot use.
    if "=" in (content_type := environ.get("CONTENT_TYPE", "")):
        environ["CONTENT_TYPE"] = _PARAMETERS_BUT_BOUNDARY.sub("", content_type)
    # Django reads no body without a length, and many Java and Node clients send theirs chunked.
    if "HTTP_TRANSFER_ENCODING" in environ and not environ.get("CONTENT_LENGTH"):
        spool_body(environ)
    _drop_dead_connection()
    return _django(environ, start_response)


def _drop_dead_connection() -> None:
    """A server that has gone has said so, or hung up. Looking, unlike asking, is no round trip."""
    database = connections[DEFAULT_DB_ALIAS]
    if (idle := database.connection) is not None and not idle.closed:
        poller = select.poll()
        poller.register(idle.fileno(), select.POLLIN)
        if poller.poll(0):
            database.close()
