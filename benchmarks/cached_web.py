"""memoryhub's own web application, with the cached embeddings in place of the model."""

import os
from pathlib import Path

from benchmarks.vectors import CachedVectors
from memories.providers import embeddings

_vectors = CachedVectors(Path(os.environ["BENCHMARK_VECTORS"]))
embeddings.embedder = lambda: _vectors

from memoryhub.wsgi import application  # noqa: E402

__all__ = ["application"]
