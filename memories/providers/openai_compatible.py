"""Model servers that speak OpenAI's API. The only module that imports `openai`."""

import json
from contextlib import suppress
from itertools import islice
from time import monotonic
from typing import Any, NamedTuple

import httpx2
import numpy as np
import openai

from memories.errors import Declined, Unavailable
from memories.rules.screening import find, mask

TIMEOUT_SECONDS = 10
#: After a failure, callers are turned away at once instead of each waiting for a timeout.
REST_SECONDS = 5
#: A server may ask for a longer rest, with Retry-After. Recall has only keywords meanwhile.
LONGEST_REST = 60
#: Cuts in characters for a text that a server finds too long. The last fits 512 tokens.
CUTS = (None, 2_000, 400)
PLAIN_TEXT = "hello"
#: The statuses with which a server says that the request itself is at fault.
REFUSALS = (400, 413, 422)
FORMAT_SECONDS = 3_600

_DECLINED = "The model declined to read the text."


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
        """None stands for a text that the server refused, or did not get to before it failed."""
        if monotonic() < self._resting_until:
            raise Unavailable("it failed moments ago")
        vectors: list[np.ndarray | None] = []
        waiting = (mask(text, find(text)) for text in texts)  # keywords find such values better
        try:
            while batch := list(islice(waiting, self._batch_size)):
                vectors.extend(self._unless_refused(batch) or map(self._alone, batch))
        except (openai.OpenAIError, AttributeError, TypeError, ValueError) as error:
            self._resting_until = monotonic() + max(REST_SECONDS, _retry_after(error))
            if not vectors:
                raise Unavailable(type(error).__name__) from None
        return vectors + [None] * (len(texts) - len(vectors))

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
        # Gemini leaves an index of 0 out.
        ordered = sorted(reply.data, key=lambda item: item.index or 0)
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
        self._model, self._extra_body, self._seconds = name, extra_body, seconds
        self._client = _client(base_url, api_key, seconds)
        #: How many of the ways to ask for JSON this server has refused, and when to try them again.
        self._refused, self._doubt_at = 0, 0.0

    def ask(self, instructions: str, material: str, schema: dict[str, Any]) -> Reply:
        deadline = monotonic() + self._seconds
        try:
            return self._in_some_format(instructions, material, schema, deadline)
        except openai.APIStatusError as error:
            raise Unavailable(f"The model server answered {error.status_code}.") from None
        except (openai.APITimeoutError, httpx2.TimeoutException, TimeoutError):
            raise Unavailable("The model server did not answer in time.") from None
        except (openai.APIConnectionError, httpx2.TransportError):
            raise Unavailable("The model server could not be reached.") from None
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
            raise Unavailable("The model server's answer is not a chat completion.") from None

    def _in_some_format(
        self, instructions: str, material: str, schema: dict[str, Any], deadline: float
    ) -> Reply:
        strict = {"name": "answer", "strict": True, "schema": schema}
        formats = [{"type": "json_schema", "json_schema": strict}, {"type": "json_object"}, None]
        if monotonic() > self._doubt_at:
            self._refused, self._doubt_at = 0, monotonic() + FORMAT_SECONDS
        for place in range(self._refused, len(formats)):
            try:
                reply = self._request(instructions, material, formats[place], deadline)
            except openai.APIStatusError as error:
                if error.status_code not in REFUSALS:
                    raise
            else:
                self._refused = place
                return reply
        # Each maker words a moderation error differently. If a harmless request is refused too,
        # the fault lies in the settings, and that error is the one to report.
        self._request("Answer with one word.", PLAIN_TEXT, None, deadline)
        raise Declined(_DECLINED)

    def _request(
        self, instructions: str, material: str, response_format: Any, deadline: float
    ) -> Reply:
        # No temperature and no token limit: reasoning models refuse them. `extra_body` can add any.
        with self._client.chat.completions.with_streaming_response.create(
            model=self._model,
            messages=[
                {"role": "system", "content": instructions},
                {"role": "user", "content": material},
            ],
            response_format=response_format or openai.omit,
            extra_body=self._extra_body,
            timeout=max(deadline - monotonic(), 0.001),
        ) as response:
            body = bytearray()
            # A busy DeepSeek sends blank lines for minutes, so no single read ever times out.
            for chunk in response.iter_bytes():
                if monotonic() > deadline:
                    raise TimeoutError
                body += chunk
        completion = json.loads(body)
        choice, usage = completion["choices"][0], completion.get("usage") or {}
        if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
            raise Declined(_DECLINED)
        return Reply(
            (choice["message"].get("content") or "").strip(),
            choice.get("finish_reason") == "length",
            *(_count(usage.get(f"{part}_tokens")) for part in ("prompt", "completion")),
        )


def _retry_after(error: Exception) -> float:
    asked = (
        error.response.headers.get("retry-after", "")
        if isinstance(error, openai.APIStatusError)
        else ""
    )
    return min(int(asked[:9]), LONGEST_REST) if asked.isdecimal() else 0


def _count(tokens: Any) -> int:
    return tokens if type(tokens) is int and 0 < tokens < 10**8 else 0


def _client(base_url: str, api_key: str, seconds: int) -> openai.OpenAI:
    return openai.OpenAI(
        base_url=base_url, api_key=api_key or "none", timeout=seconds, max_retries=0
    )
