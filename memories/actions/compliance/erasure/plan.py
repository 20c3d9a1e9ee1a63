"""What an erasure removes, in opaque ids. The ledger keeps it, so that a restore can replay it."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self
from uuid import UUID

from django.db.models import Q, QuerySet

from memories.actions.compliance.erasure.echoes import Echoes
from memories.db import sql
from memories.lineage import resting_on
from memories.models import Memory, Message, MovedMemory, Owner, Session, Shelf, Source, Version
from memories.models.owner import all_ids_of
from memories.models.session import Speaking

# Selects the messages behind some versions: each message that a source quotes, and the replies up
# to the next user turn, which often repeat it. If the user only confirmed something ("yes"), the
# message before it is selected too.
_QUOTING = """
    WITH quoted AS (
        SELECT session.id AS session_id,
            message.number - (source.origin = 'confirmed')::int AS first,
            (SELECT min(number) FROM memories_message
             WHERE session_id = message.session_id AND number > message.number AND role = 'user'
            ) AS next_turn
        FROM memories_version version
        JOIN memories_source source ON source.version_id = version.id
        JOIN memories_session session
            ON session.shelf_id = version.shelf_id AND session.external_id = source.session_id
        JOIN memories_message message
            ON message.session_id = session.id AND message.external_id = source.message_id
        WHERE version.memory_id = ANY(%s::uuid[]) OR version.id = ANY(%s::uuid[]))
    SELECT DISTINCT message.id FROM quoted JOIN memories_message message USING (session_id)
    WHERE message.number >= first AND coalesce(message.number < next_turn, true)
"""
# Selects the given turns, each with the replies to it up to the next user turn.
_WITH_REPLIES = """
    SELECT DISTINCT message.id FROM memories_message turn
    JOIN memories_message message USING (session_id)
    WHERE turn.id = ANY(%s::uuid[]) AND message.number >= turn.number
        AND message.number < (
            SELECT coalesce(min(number), 2147483647) FROM memories_message
            WHERE session_id = turn.session_id AND number > turn.number AND role = 'user')
"""


@dataclass
class Plan:
    #: An owner, and then their aliases.
    owners: list[UUID] = field(default_factory=list)
    memories: list[UUID] = field(default_factory=list)
    #: Versions to remove from memories that keep other versions.
    versions: list[UUID] = field(default_factory=list)
    #: Sources to remove from versions that keep other sources.
    sources: list[UUID] = field(default_factory=list)
    #: Sources that stay, and lose their `text` because it holds what is erased.
    quotes: list[UUID] = field(default_factory=list)
    sessions: list[UUID] = field(default_factory=list)
    #: Messages to blank in sessions that stay. Their rows are kept, so that they are recognised if
    #: an agent sends the history again.
    messages: list[UUID] = field(default_factory=list)

    @classmethod
    def read(cls, stored: dict[str, Any]) -> Self:
        return cls(**{f.name: list(map(UUID, stored.get(f.name, ()))) for f in fields(cls)})

    def as_json(self) -> dict[str, list[str]]:
        return {name: list(map(str, ids)) for name, ids in vars(self).items() if ids}

    def for_ledger(self) -> dict[str, list[str]]:
        """Returns the plan as JSON for the ledger.

        Every version is listed, since in an older backup it may belong to a different memory.
        """
        versions = self.versions_erased().values_list("id", flat=True)
        former = MovedMemory.objects.filter(into__in=self.memories).values_list("id", flat=True)
        return replace(self, memories=[*self.memories, *former], versions=list(versions)).as_json()

    def add_quotes(self, *, of_a_speaker: bool = False) -> Self:
        """Adds the turns and quotes that repeat the words of the plan's memories and versions.

        With `of_a_speaker`, what the other people in the conversation said is left alone.
        """
        if not (self.memories or self.versions):
            return self
        turns = {row[0] for row in sql.run(_QUOTING, [self.memories, self.versions])}
        echoes, not_by_a_person = Echoes(self.versions_erased()), ~Q(role=Speaking.USER)
        turns.update(echoes.turns(not_by_a_person if of_a_speaker else Q()))
        quotes = () if of_a_speaker else echoes.quotes()
        self.messages = list({*self.messages, *turns})
        self.quotes = list({*self.quotes, *quotes} - {*self.sources})
        return self

    def add_statements(self, blamed: QuerySet[Source]) -> Self:
        """Adds these sources, and any version or memory that would be left empty without them."""
        theirs = Version.objects.filter(memory__in=blamed.values("version__memory"))
        doomed = theirs.filter(resting_on(Q(id__in=blamed.values("id"))))
        self.sources += blamed.exclude(version__in=doomed).values_list("id", flat=True)
        return self.add_versions(doomed)

    def add_versions(self, chosen: QuerySet[Version]) -> Self:
        """Adds these versions, and any memory that would have no version left."""
        doomed = dict(chosen.values_list("id", "memory_id"))
        others = Version.objects.filter(memory__in=set(doomed.values())).exclude(id__in=doomed)
        surviving = set(others.values_list("memory_id", flat=True))
        self.memories += set(doomed.values()) - surviving
        self.versions += [version for version, memory in doomed.items() if memory in surviving]
        return self

    def add_plan(self, other: "Plan") -> Self:
        for name, ids in vars(other).items():
            setattr(self, name, list({*getattr(self, name), *ids}))
        return self

    def shelves(self) -> list[Shelf]:
        """Returns every shelf on which the plan changes a row."""
        lookups = (
            (Shelf, "owner", self.owners, "id"),
            (Memory, "id", self.memories, "shelf"),
            (Version, "id", self.versions, "shelf"),
            (Source, "id", self.sources, "version__shelf"),
            (Source, "id", self.quotes, "version__shelf"),
            (Session, "id", self.sessions, "shelf"),
            (Message, "id", self.messages, "session__shelf"),
        )
        touched: set[int] = set()
        for model, column, ids, shelf in lookups:
            rows = model._default_manager.filter(**{f"{column}__in": ids})
            touched.update(rows.order_by().values_list(shelf, flat=True).distinct())
        return list(Shelf.objects.filter(id__in=touched))

    def public_ids(self) -> dict[str, list[Any]]:
        """Returns the API's ids of the erased memories and versions, and any that lose a quote."""
        theirs = Memory.objects.filter(shelf__owner__in=self.owners).values_list("id", flat=True)
        versions = Version.objects.filter(id__in=self.versions).values_list("memory_id", "number")
        quoting = Source.objects.filter(id__in=[*self.sources, *self.quotes])
        redacted = quoting.values_list("version__memory_id", flat=True)
        return {
            "memory_ids": sorted(map(str, {*self.memories, *theirs})),
            "versions": [{"memory_id": str(id), "version": number} for id, number in versions],
            "redacted_ids": sorted(map(str, {*redacted})),
        }

    def versions_erased(self) -> QuerySet[Version]:
        named = Q(memory__in=self.memories) | Q(id__in=self.versions)
        return Version.objects.filter(named)


def words_elsewhere(owner_id: str) -> tuple[QuerySet[Source], QuerySet[Message]]:
    """What an owner said as a speaker, filed under a company, a project or anybody else."""
    ids = all_ids_of(owner_id)
    return (
        Source.objects.filter(speaker_owner_id__in=ids).exclude(
            version__shelf__owner__external_id__in=ids
        ),
        Message.objects.filter(speaker_owner_id__in=ids).exclude(
            session__shelf__owner__external_id__in=ids
        ),
    )


def for_owner(owner: Owner) -> Plan:
    """Plans the erasure of all of an owner's data. Their access download uses the same plan."""
    sources, messages = words_elsewhere(owner.external_id)
    turns = sql.run(_WITH_REPLIES, [list(messages.values_list("id", flat=True))])
    owners = [owner.id, *owner.aliases.values_list("id", flat=True)]
    plan = Plan(owners=owners, messages=[row[0] for row in turns])
    return plan.add_statements(sources).add_quotes(of_a_speaker=True)


def for_shelves(shelves: list[Shelf]) -> Plan:
    return Plan(
        memories=list(Memory.objects.filter(shelf__in=shelves).values_list("id", flat=True)),
        sessions=list(Session.objects.filter(shelf__in=shelves).values_list("id", flat=True)),
    )


def for_session(shelf: Shelf, external_id: str) -> Plan:
    """Plans a session's erasure. It may have no transcript, if only sources name the session."""
    stored = Session.objects.filter(shelf=shelf, external_id=external_id)
    plan = Plan(sessions=list(stored.values_list("id", flat=True)))
    stated = Source.objects.filter(version__shelf=shelf, session_id=external_id)
    return plan.add_statements(stated).add_quotes()
