"""The web application, with a page that says how many requests its process still has in memory."""

import gc

from django.http import HttpResponse

from memoryhub.web.peers import Peer
from memoryhub.wsgi import application as _application


def application(environ, start_response):
    if environ["PATH_INFO"] != "/requests-in-memory":
        return _application(environ, start_response)
    gc.collect()
    start_response("200 OK", [])
    return HttpResponse(sum(isinstance(each, Peer) for each in gc.get_objects()))
