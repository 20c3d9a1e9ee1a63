"""A scripted OpenAI-compatible embedding server on loopback."""

import json
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
from django.test import override_settings

from memories.providers import embeddings, openai_compatible


def vector_of(text, dimensions):
    """Texts that share characters point the same way."""
    vector = np.zeros(dimensions)
    for pair in zip(text, text[1:] + " ", strict=True):
        vector[zlib.crc32("".join(pair).lower().encode()) % dimensions] += 1
    return vector


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        texts = request["input"]
        # Out of order, which the API allows: each item carries its index.
        data = [
            {"index": n, "embedding": vector_of(text, server.dimensions).tolist()}
            for n, text in reversed(list(enumerate(texts)))
        ]
        refused = (
            len(texts) > 10 or max(map(len, texts)) > server.longest or "forbidden" in str(texts)
        )
        if server.omits_zero:
            del data[-1]["index"]
        limited = len(server.requests) > server.quota
        body = server.rubbish or json.dumps({"data": data}).encode()
        self.send_response(503 if server.down else 429 if limited else 400 if refused else 200)
        if limited:
            self.send_header("Retry-After", "30")
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class ModelServer(ThreadingHTTPServer):
    down = omits_zero = False
    quota = 10**9
    rubbish = None
    dimensions = 1024
    longest = 10_000

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests = []

    @contextmanager
    def configured(self, model="scripted", **settings):
        url = f"http://127.0.0.1:{self.server_port}/v1"
        rest, openai_compatible.REST_SECONDS = openai_compatible.REST_SECONDS, 0
        embeddings._remote.cache_clear()
        try:
            with override_settings(EMBEDDING_BASE_URL=url, EMBEDDING_MODEL=model, **settings):
                yield
        finally:
            embeddings._remote.cache_clear()
            openai_compatible.REST_SECONDS = rest


@contextmanager
def scripted_embeddings():
    with ModelServer() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
