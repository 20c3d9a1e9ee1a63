"""The configured embedding model, local or remote."""

import logging
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Protocol

import numpy as np
from django.conf import settings

from memories.errors import Unavailable
from memories.providers import local_model
from memories.providers.local_model import DEFAULT_FLOOR, DEFAULT_MODEL, LocalModel

if TYPE_CHECKING:
    from memories.providers.openai_compatible import RemoteModel

logger = logging.getLogger(__name__)

#: Texts with their unit vectors, or None where the model could not be reached.
Vectors = dict[str, np.ndarray | None]


class Embedder(Protocol):
    def embed(self, texts: list[str]) -> Sequence[np.ndarray | None]: ...


def configured_model() -> str:
    return settings.EMBEDDING_MODEL or DEFAULT_MODEL


def model_name(vector: np.ndarray | None = None) -> str:
    """What a vector records. Vectors under different names are never compared.

    A service can change its model and keep the name, so the width is part of it.
    """
    if not settings.EMBEDDING_BASE_URL:
        return configured_model()
    return f"{configured_model()}@{_remote().width() if vector is None else len(vector)}"


def similarity_floor() -> float | None:
    """The cosine that unrelated texts stay under, which differs from model to model."""
    if settings.EMBEDDING_FLOOR is None and configured_model() == DEFAULT_MODEL:
        return DEFAULT_FLOOR
    return settings.EMBEDDING_FLOOR


def embedder() -> Embedder:
    return _remote() if settings.EMBEDDING_BASE_URL else _local()


@cache
def _local() -> LocalModel:
    return LocalModel(configured_model(), settings.CACHE_DIR)


@cache
def _remote() -> "RemoteModel":
    # Imported late: `openai` is large, and the default set-up has no use for it.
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


def fetch() -> None:
    if not settings.EMBEDDING_BASE_URL:
        local_model.prepare(configured_model(), settings.CACHE_DIR)
