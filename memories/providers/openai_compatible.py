"""Model servers that speak OpenAI's API. The only module that imports `openai`."""

from contextlib import suppress
from itertools import islice
from time import monotonic

import numpy as np
import openai

from memories.errors import Unavailable

TIMEOUT_SECONDS = 10
#: After a failure, callers are turned away at once instead of each waiting for a timeout.
REST_SECONDS = 5
#: Cuts in characters for a text that a server finds too long. The last fits 512 tokens.
CUTS = (None, 2_000, 400)
PLAIN_TEXT = "hello"


class RemoteModel:
    def __init__(
        self, name: str, *, base_url: str, api_key: str, batch_size: int, dimensions: int | None
    ) -> None:
        self._model = name
        self._dimensions = dimensions
        self._batch_size = batch_size
        self._resting_until = 0.0
        self._width = 0
        self._client = openai.OpenAI(
            base_url=base_url, api_key=api_key or "none", timeout=TIMEOUT_SECONDS, max_retries=0
        )

    def embed(self, texts: list[str]) -> list[np.ndarray | None]:
        """None stands for a text that the server refuses although it takes others."""
        if monotonic() < self._resting_until:
            raise Unavailable("it failed moments ago")
        vectors: list[np.ndarray | None] = []
        waiting = iter(texts)
        try:
            while batch := list(islice(waiting, self._batch_size)):
                vectors.extend(self._unless_refused(batch) or map(self._alone, batch))
        except (openai.OpenAIError, AttributeError, TypeError, ValueError) as error:
            self._resting_until = monotonic() + REST_SECONDS
            raise Unavailable(type(error).__name__) from None
        return vectors

    def width(self) -> int:
        """That of the last vectors it gave, or 0 if it has never answered."""
        if not self._width:
            with suppress(Unavailable):
                self.embed([PLAIN_TEXT])
        return self._width

    def _alone(self, text: str) -> np.ndarray | None:
        for cut in dict.fromkeys(text[:length] for length in CUTS):
            if vectors := self._unless_refused([cut]):
                return vectors[0]
        self._request([PLAIN_TEXT])  # if this is refused too, the fault is not the text's
        return None

    def _unless_refused(self, texts: list[str]) -> list[np.ndarray]:
        try:
            return self._request(texts)
        except openai.APIStatusError as error:
            if error.status_code not in (400, 413, 422):
                raise
            return []

    def _request(self, texts: list[str]) -> list[np.ndarray]:
        reply = self._client.embeddings.create(
            model=self._model,
            input=texts,
            encoding_format="float",
            dimensions=self._dimensions or openai.omit,
        )
        ordered = sorted(reply.data, key=lambda item: item.index)
        vectors = np.array([item.embedding for item in ordered], np.float32)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if len(vectors) != len(texts) or not (np.isfinite(lengths) & (lengths > 0)).all():
            raise ValueError("the reply does not hold one vector for each text")
        self._width = vectors.shape[1]
        return list(vectors / lengths)
