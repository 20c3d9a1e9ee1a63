"""Finds copies of an erased statement that no foreign key leads to.

An assistant may have repeated it in a later turn, or another memory's source may quote it. Only the
statement's own shelf is searched, since the caller may have no access to any other.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import F, Q, QuerySet

from memories.language.particulars import content_words
from memories.language.spelling import fold
from memories.models import Message, Source, Version
from memories.rules.screen import rewritten
from memories.rules.screening import Kind, find
from memories.rules.vocabulary import LIVE

#: The fewest characters to search for. A shorter statement would match by chance.
SHORTEST_PHRASE = 4
#: A phone number is known by its last digits, since its prefix is written in several ways.
PHONE_DIGITS = 9

_BETWEEN_DIGITS = re.compile(r"(?<=\d)[ ().\-]{1,2}(?=\d)")


class Echoes:
    """A purge covers hundreds of shelves at a time, so each query here reads all of them."""

    def __init__(self, erased: QuerySet[Version]) -> None:
        self._erased = erased
        self._by_shelf: dict[int, _Sought] = defaultdict(_Sought)
        for version in erased.prefetch_related("sources"):
            self._by_shelf[version.shelf_id].add(version)
        self._spare_what_is_still_remembered()

    def turns(self, among: Q) -> Iterator[UUID]:
        said = Message.objects.filter(among, session__shelf__in=list(self._by_shelf))
        rows = said.exclude(content="").values_list(
            "id", "session__shelf_id", "session__external_id", "content"
        )
        for message_id, shelf_id, session_id, content in rows.iterator():
            text, sought = _plain(content), self._by_shelf[shelf_id]
            if _holds(text, sought.telling) or _holds(text, sought.phrases.get(session_id, ())):
                yield message_id

    def quotes(self) -> Iterator[UUID]:
        """The sources of other versions whose `text` gives an erased statement away."""
        others = Source.objects.filter(version__shelf__in=list(self._by_shelf))
        others = others.exclude(version__in=self._erased).exclude(text="")
        rows = others.exclude(text=F("version__content")).values_list(
            "id", "version__shelf_id", "session_id", "message_id", "text", "version__content"
        )
        for source_id, shelf_id, session_id, message_id, quote, content in rows.iterator():
            if self._by_shelf[shelf_id].is_given_away(quote, content, (session_id, message_id)):
                yield source_id

    def _spare_what_is_still_remembered(self) -> None:
        """Stops searching for text that a remaining memory also has, so that its evidence stays."""
        live = Version.objects.filter(shelf__in=list(self._by_shelf), status__in=LIVE)
        rows = live.exclude(id__in=self._erased).values_list("shelf_id", "content")
        for shelf_id, content in rows.iterator():
            text, sought = _plain(content), self._by_shelf[shelf_id]
            sought.telling -= {each for each in sought.telling if each in text}


@dataclass
class _Sought:
    """The text to search for on one shelf, all of it normalized by `_plain`."""

    #: The statements' exact words, by the external id of the session that they came from.
    phrases: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    #: Personal values, and phrases that are distinctive enough to search for in every session.
    telling: set[str] = field(default_factory=set)
    #: The content words of each statement, with its quotes and the messages that they are from.
    statements: list[tuple[set[str], set[str], set[tuple[str, str]]]] = field(default_factory=list)

    def is_given_away(self, quote: str, content: str, message: tuple[str, str]) -> bool:
        text, quoted = _plain(quote), content_words(quote)
        if _holds(text, self.telling):
            return True
        beyond_its_memory = quoted - content_words(content)
        for words, quotes, messages in self.statements:
            same_occasion = message in messages or any(text in q or q in text for q in quotes)
            says_more = not words.isdisjoint(beyond_its_memory)
            # A memory may share no words with the quote that it was made from, so the quotes
            # themselves are compared too.
            same_quote = text in quotes and bool(beyond_its_memory)
            if same_quote or (says_more and (same_occasion or words <= quoted)):
                return True
        return False

    def add(self, version: Version) -> None:
        sources, words = version.sources.all(), content_words(version.content)
        quotes = {_plain(source.text) for source in sources} - {""}
        messages = {(each.session_id, each.message_id) for each in sources if each.message_id}
        self.statements.append((words, quotes, messages))
        self.telling |= _personal_values(version)
        if len(phrase := _plain(version.content)) >= SHORTEST_PHRASE:
            for source in sources:
                self.phrases[source.session_id].add(phrase)
            if len(words) > 1:
                self.telling.add(phrase)
        # Skip a quote such as "yes, exactly": it confirms the statement but reveals none of it.
        self.telling |= {quote for quote in quotes if _tells_of(quote, words)}


def _personal_values(version: Version) -> set[str]:
    values = set()

    def collect(text: str, label: str) -> str:
        for kind, start, end in find(text, label):
            value = _plain(text[start:end])
            values.add(re.sub(r"\D", "", value)[-PHONE_DIGITS:] if kind == Kind.PHONE else value)
        return text

    collect(version.content, version.key)
    rewritten(version.attributes, collect)
    return values - {""}


def _tells_of(quote: str, words: set[str]) -> bool:
    quoted = content_words(quote)
    return len(quoted) > 1 and not quoted.isdisjoint(words)


def _holds(text: str, pieces: Iterable[str]) -> bool:
    return any(piece in text for piece in pieces)


def _plain(text: str) -> str:
    """Normalizes text: folds case, and drops the final stop and separators inside numbers."""
    return _BETWEEN_DIGITS.sub("", " ".join(fold(text).split())).rstrip(".。!！")
