"""Logic without I/O, so that it is written once for the sync and the async client.

A plan is a generator. It yields each `Call` that it wants made, and is sent the answer's body or
has the error thrown into it.
"""

from collections.abc import Generator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar
from urllib.parse import parse_qs, urlencode, urlsplit
from uuid import uuid4

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from memoryhub.client.answers import Page, Shape
from memoryhub.client.errors import Unreachable

T = TypeVar("T")
S = TypeVar("S", bound=Shape)


@dataclass(frozen=True, slots=True)
class Call:
    method: str
    #: Below /api/v1/, with its query string.
    path: str
    body: Any = None
    idempotency_key: str | None = None
    #: Whether it may be sent again when it is not known if the first try arrived.
    repeatable: bool = True


Plan = Generator[Call, bytes, T]


def once(method: str, path: str, body: Any = None, key: str | None = None) -> Call:
    """A change that the server makes once, however often it arrives."""
    return Call(method, path, body, key or uuid4().hex)


def fetch(shape: type[S], call: Call) -> Plan[S]:
    body = yield call
    try:
        return shape.model_validate_json(body)
    except ValidationError:
        raise Unreachable("The answer is not memoryhub's. Is the address right?") from None


def with_query(path: str, parameters: Mapping[str, Any]) -> str:
    """None is sent as empty, which the server refuses: a missing filter must not widen a list."""
    values = to_jsonable_python(parameters)
    return f"{path}?{urlencode({k: '' if v is None else v for k, v in values.items()})}"


@dataclass(frozen=True, slots=True)
class Listing(Generic[T]):
    page: type[Page[T]]
    path: str

    @property
    def after(self) -> str | None:
        """The cursor that it starts from."""
        return next(iter(parse_qs(urlsplit(self.path).query).get("after", ())), None)

    def read(self) -> Plan[tuple[list[T], "Listing[T] | None"]]:
        """One page, and what is left."""
        page = yield from fetch(self.page, Call("GET", self.path))
        if page.next is None:
            return page.results, None
        # The link names the server's public address, and the key goes only where it was sent.
        path = f"{self.path.partition('?')[0]}?{urlsplit(page.next).query}"
        return page.results, replace(self, path=path)
