"""What the client sends. An option that would change the result, and cannot here, is refused."""

from ast import literal_eval
from datetime import UTC, date, datetime, time
from typing import Annotated, Any

import orjson
from pydantic import AfterValidator, BeforeValidator, Field

from memories.inputs import MAX_BATCH, Input
from memories.inputs.conversations import MessageInput
from memories.rules.fields import MAX_CONTENT, Attributes, Content, Flag, Moment, Slug
from memoryhub.api.endpoint import DEFAULT_PAGE, MAX_PAGE
from memoryhub.api.mem0.filters import ENTITIES, Scope


def _from_unix(value: Any) -> Any:
    try:
        return datetime.fromtimestamp(value, UTC) if type(value) in (int, float) else value
    except (OverflowError, OSError, ValueError):
        raise ValueError("must be a Unix time in seconds") from None


def _end_of_day(value: Any) -> datetime:
    try:
        return datetime.combine(date.fromisoformat(value), time(23, 59, 59), UTC)
    except (TypeError, ValueError):
        raise ValueError("must be a date, such as 2030-05-03") from None


def _from_repr(text: str) -> Any:
    """In a query string, the client sends a dictionary as Python prints it."""
    try:
        return orjson.loads(orjson.dumps(literal_eval(text)))  # only what JSON could have said
    except (MemoryError, RecursionError, SyntaxError, TypeError, ValueError):
        raise ValueError("must be a dictionary") from None


Timestamp = Annotated[Moment, BeforeValidator(_from_unix)]
LastDay = Annotated[Moment, BeforeValidator(_end_of_day)]
Printed = Annotated[str, Field(max_length=MAX_CONTENT), AfterValidator(_from_repr)]


class Named(Input):
    """For the calls that take ids beside `filters`."""

    user_id: Any = None
    agent_id: Any = None
    app_id: Any = None
    run_id: Any = None
    filters: Any = {}

    @property
    def ids(self) -> dict[str, Any]:
        return self.model_dump(include={"user_id", *ENTITIES}, exclude_none=True)


class Addition(Named):
    messages: Annotated[list[MessageInput], Field(min_length=1, max_length=MAX_BATCH)]
    metadata: Attributes = {}
    infer: Flag = True
    timestamp: Timestamp | None = None
    expiration_date: LastDay | None = None
    namespace: Slug | None = None


class Removal(Named):
    filters: Printed | None = None
    metadata: Printed | None = None

    @property
    def scope(self) -> Scope:
        printed = [self.filters, None if self.metadata is None else {"metadata": self.metadata}]
        return Scope.of(self.ids, *(each for each in printed if each is not None))


class Selection(Input):
    filters: Any = {}
    latest_only: Flag = True
    """Always so."""


class Query(Selection):
    query: Content
    metadata: Attributes = {}
    top_k: Annotated[int, Field(strict=True, ge=1, le=100)] = 10
    threshold: Annotated[float, Field(strict=True)] = 0
    rerank: Flag = True
    keyword_search: Flag = True
    """There is one ranking, which has both."""


class Paging(Input):
    page: Annotated[int, Field(ge=1, lt=2**31)] = 1
    page_size: Annotated[int, Field(ge=1, le=MAX_PAGE)] = DEFAULT_PAGE


class Update(Input):
    text: Content | None = None
    metadata: Attributes | None = None
    timestamp: Timestamp | None = None
    expiration_date: LastDay | None = None


class Deletion(Input):
    delete_linked: bool = True
    """A memory's earlier versions always go with it."""
