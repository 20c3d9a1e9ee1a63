"""The configured embedding model, local or remote."""

import logging
from collections.abc import Iterable
from functools import cache
from typing import Protocol

import numpy as np
from django.conf import settings

from memories.errors import Unavailable
from memories.providers.local_model import DEFAULT_FLOOR, DEFAULT_MODEL, LocalModel

logger = logging.getLogger(__name__)

#: Texts with their unit vectors, or None where the model could not be reached.
Vectors = dict[str, np.ndarray | None]


class Embedder(Protocol):
    def embed(self, texts: list[str]) -> list[np.ndarray]: ...


def configured_model() -> str:
    return settings.EMBEDDING_MODEL or DEFAULT_MODEL


def model_name() -> str:
    """What each vector records. Vectors under different names are never compared."""
    name = configured_model()
    return f"{name}@{settings.EMBEDDING_DIMENSIONS}" if settings.EMBEDDING_DIMENSIONS else name


def similarity_floor() -> float | None:
    """The cosine that unrelated texts stay under, which differs from model to model."""
    if settings.EMBEDDING_FLOOR is None and model_name() == DEFAULT_MODEL:
        return DEFAULT_FLOOR
    return settings.EMBEDDING_FLOOR


@cache
def embedder() -> Embedder:
    if not settings.EMBEDDING_BASE_URL:
        return LocalModel(configured_model(), settings.CACHE_DIR)
    from memories.providers.openai_compatible import RemoteModel

    return RemoteModel(
        settings.EMBEDDING_MODEL,
        base_url=settings.EMBEDDING_BASE_URL,
        api_key=settings.EMBEDDING_API_KEY,
        batch_size=settings.EMBEDDING_BATCH_SIZE,
        dimensions=settings.EMBEDDING_DIMENSIONS,
    )


def embed(texts: Iterable[str]) -> Vectors:
    distinct = list(dict.fromkeys(texts))
    try:
        return dict(zip(distinct, embedder().embed(distinct), strict=True)) if distinct else {}
    except Unavailable as error:
        logger.warning("The embedding service is unavailable: %s", str(error))
        return dict.fromkeys(distinct)
