"""Model servers that speak OpenAI's API. The only module that imports `openai`."""

from contextlib import suppress
from itertools import islice
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
import openai

from memories.errors import Unavailable
from memories.rules.screening import find, mask

TIMEOUT_SECONDS = 10
#: After a failure, callers are turned away at once instead of each waiting for a timeout.
REST_SECONDS = 5
#: Cuts in characters for a text that a server finds too long. The last fits 512 tokens.
CUTS = (None, 2_000, 400)
PLAIN_TEXT = "hello"
#: The statuses with which a server says that the request itself is at fault.
REFUSALS = (400, 413, 422)
FORMAT_SECONDS = 3_600


class RemoteModel:
    def __init__(
        self, name: str, *, base_url: str, api_key: str, batch_size: int, dimensions: int | None
    ) -> None:
        self._model = name
        self._dimensions = dimensions
        self._batch_size = batch_size
        self._resting_until = 0.0
        self._width = 0
        self._client = _client(base_url, api_key, TIMEOUT_SECONDS)

    def embed(self, texts: list[str]) -> list[np.ndarray | None]:
        """None stands for a text that the server refuses although it takes others."""
        if monotonic() < self._resting_until:
            raise Unavailable("it failed moments ago")
        vectors: list[np.ndarray | None] = []
        waiting = (mask(text, find(text)) for text in texts)  # keywords find such values better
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
            if error.status_code not in REFUSALS:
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


class Reply(NamedTuple):
    text: str
    cut_off: bool
    #: 0 if the server does not say.
    prompt_tokens: int
    completion_tokens: int


class RemoteChat:
    def __init__(
        self, name: str, *, base_url: str, api_key: str, seconds: int, extra_body: dict[str, Any]
    ) -> None:
        self._model, self._extra_body = name, extra_body
        self._client = _client(base_url, api_key, seconds)
        #: How many of the ways to ask for JSON this server has refused, and when to try them again.
        self._refused, self._doubt_at = 0, 0.0

    def ask(self, instructions: str, material: str, schema: dict[str, Any]) -> Reply:
        strict = {"name": "answer", "strict": True, "schema": schema}
        formats = [{"type": "json_schema", "json_schema": strict}, {"type": "json_object"}, None]
        if monotonic() > self._doubt_at:
            self._refused, self._doubt_at = 0, monotonic() + FORMAT_SECONDS
        for place in range(self._refused, len(formats)):
            try:
                reply = self._request(instructions, material, formats[place])
            except openai.APIStatusError as error:
                if error.status_code in REFUSALS and formats[place]:
                    continue
                raise Unavailable(f"The model server answered {error.status_code}.") from None
            except openai.APITimeoutError:
                raise Unavailable("The model server did not answer in time.") from None
            except openai.APIConnectionError:
                raise Unavailable("The model server could not be reached.") from None
            except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
                raise Unavailable("The model server's answer is not a chat completion.") from None
            self._refused = place
            break
        return reply

    def _request(self, instructions: str, material: str, response_format: Any) -> Reply:
        # No temperature and no token limit: reasoning models refuse them. `extra_body` can add any.
        completion = self._client.chat.completions.create(
            model=self._model,
            messages=[
                {"role": "system", "content": instructions},
                {"role": "user", "content": material},
            ],
            response_format=response_format or openai.omit,
            extra_body=self._extra_body,
        )
        choice, usage = completion.choices[0], completion.usage
        return Reply(
            (choice.message.content or "").strip(),
            choice.finish_reason == "length",
            *(_count(getattr(usage, f"{part}_tokens", 0)) for part in ("prompt", "completion")),
        )


def _count(tokens: Any) -> int:
    return tokens if type(tokens) is int and 0 < tokens < 10**8 else 0


def _client(base_url: str, api_key: str, seconds: int) -> openai.OpenAI:
    return openai.OpenAI(
        base_url=base_url, api_key=api_key or "none", timeout=seconds, max_retries=0
    )
