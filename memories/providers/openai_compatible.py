"""Model servers that speak OpenAI's API. The only module that imports `openai`."""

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


class RemoteModel:
    def __init__(
        self, name: str, *, base_url: str, api_key: str, batch_size: int, dimensions: int | None
    ) -> None:
        self._model = name
        self._dimensions = dimensions
        self._batch_size = batch_size
        self._resting_until = 0.0
        self._client = openai.OpenAI(
            base_url=base_url, api_key=api_key or "none", timeout=TIMEOUT_SECONDS, max_retries=0
        )

    def embed(self, texts: list[str]) -> list[np.ndarray]:
        if monotonic() < self._resting_until:
            raise Unavailable("it failed moments ago")
        vectors, waiting = [], iter(texts)
        try:
            while batch := list(islice(waiting, self._batch_size)):
                vectors += self._embed_what_fits(batch)
        except (openai.OpenAIError, AttributeError, TypeError, ValueError) as error:
            self._resting_until = monotonic() + REST_SECONDS
            raise Unavailable(type(error).__name__) from None
        return vectors

    def _embed_what_fits(
        self, texts: list[str], cuts: tuple[int | None, ...] = CUTS
    ) -> list[np.ndarray]:
        """One overlong text must neither block its batch for ever nor shorten its neighbours."""
        try:
            return self._request([text[: cuts[0]] for text in texts])
        except openai.APIStatusError as error:
            if error.status_code not in (400, 413, 422) or len(cuts) == 1:
                raise
        if len(texts) == 1:
            return self._embed_what_fits(texts, cuts[1:])
        return [vector for text in texts for vector in self._embed_what_fits([text])]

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
        return list(vectors / lengths)
