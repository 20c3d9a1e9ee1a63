import asyncio
import math
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from langgraph.store.base import (
    BaseStore,
    GetOp,
    InvalidNamespaceError,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    validate_op_namespace,
)

from memoryhub.client.answers import Failed, Memory, Recalled, Written
from memoryhub.client.errors import MemoryHubError, Refused
from memoryhub.client.fields import DEFAULT_NAMESPACE, MAX_TOP_K, MemoryType, Write
from memoryhub.client.hub import MemoryHub
from memoryhub.client.langgraph import items
from memoryhub.client.langgraph.items import Labels
from memoryhub.client.langgraph.matching import fits, satisfies

_IN_USE = ("created", "duplicate", "superseded")


class NotStored(MemoryHubError):
    """The gate did not make a `put` the current value, so `get` will not return it."""

    def __init__(self, written: Written) -> None:
        super().__init__(written)
        self.written, self.code = written, written.outcome

    def __str__(self) -> str:
        reason = f" ({self.written.reason})" if self.written.reason else ""
        return f"The value is not in use: it is {self.code}{reason}."


class Held(NotStored):
    """It waits for a person. `written` has the `reason` and the `review_id`."""


class MemoryHubStore(BaseStore):
    supports_ttl = True

    def __init__(
        self,
        hub: MemoryHub,
        *,
        owner_at: int,
        namespace: str = DEFAULT_NAMESPACE,
        memory_type: MemoryType = "fact",
        confidence: float = 1.0,
    ) -> None:
        """`owner_at` says which label of a LangGraph namespace names the owner.

        It is 1 for `("memories", user_id)`. `namespace` is memoryhub's own.
        """
        if owner_at < 0:
            raise ValueError("owner_at counts labels from the start, so it cannot be negative.")
        self._hub, self._owner_at, self._namespace = hub, owner_at, namespace
        self._memory_type, self._confidence = memory_type, confidence

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """In order. Puts that follow each other share a request."""
        results: list[Result] = []
        for are_puts, run in groupby(ops, _is_put):
            group = list(run)
            for op in group:
                validate_op_namespace(op)
            if are_puts:
                self._put([op for op in group if isinstance(op, PutOp)])
            results += [None if are_puts else self._answer(op) for op in group]
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        # A store outlives event loops, which an async client's connections cannot.
        return await asyncio.to_thread(self.batch, ops)

    def _answer(self, op: Op) -> Result:
        match op:
            case GetOp():
                return self._get(op)
            case SearchOp():
                return list(islice(self._search(op), op.offset, op.offset + op.limit))
            case ListNamespacesOp():
                return self._namespaces(op)[op.offset : op.offset + op.limit]
            case PutOp():
                self._delete(op)
        return None

    def _put(self, ops: list[PutOp]) -> None:
        writes = list(map(self._write, ops))
        errors: list[MemoryHubError] = []
        for write, result in zip(writes, self._hub.remember_all(writes), strict=True):
            if isinstance(result, Failed):
                errors.append(Refused(result.error))
                continue
            if result.outcome == "duplicate" and not result.masked:
                result = self._to_the_letter(write, result)
            if result.outcome not in _IN_USE:
                errors.append((Held if result.outcome == "held" else NotStored)(result))
        if errors:
            raise errors[0]

    def _write(self, op: PutOp) -> Write:
        content, attributes = items.stated(op.namespace, op.key, op.value or {})
        return Write(
            content=content,
            attributes=attributes,
            owner_id=self._owner(op.namespace),
            key=self._key(op),
            namespace=self._namespace,
            memory_type=self._memory_type,
            confidence=self._confidence,
            ttl=None if op.ttl is None else math.ceil(op.ttl * 60),
        )

    def _to_the_letter(self, write: Write, repeat: Written) -> Written:
        """To the gate, other capitals or a field fewer make a repeat. To a store, a change."""
        kept = self._hub.get(repeat.id)
        if (kept.content, kept.attributes) == (write["content"], write["attributes"]):
            return repeat
        return self._hub.edit(
            kept.id,
            version=kept.version,
            content=write["content"],
            attributes=write["attributes"],
            confidence=self._confidence,
        )

    def _get(self, op: GetOp) -> Item | None:
        if (memory := next(self._under_key(op, "active"), None)) is None:
            return None
        return Item(
            namespace=op.namespace,
            key=op.key,
            value=items.value_of(memory),
            created_at=memory.created_at,
            updated_at=memory.recorded_at,
        )

    def _delete(self, op: PutOp) -> None:
        # A held or scheduled value goes too, or it would bring the key back later.
        for status in ("active", "held", "scheduled"):
            for memory in self._under_key(op, status):
                self._hub.delete(memory.id)

    def _search(self, op: SearchOp) -> Iterator[SearchItem]:
        prefix, wanted = op.namespace_prefix, op.filter or {}
        found: Iterable[Memory | Recalled]
        if op.query:
            results = self._hub.recall(
                op.query,
                owner_id=self._owner(prefix),
                namespaces=[self._namespace],
                attributes=items.narrowing(prefix, wanted),
                top_k=MAX_TOP_K if wanted else min(max(op.offset + op.limit, 1), MAX_TOP_K),
            ).results
            # A store has one value for each key, which is the one that `get` returns.
            found = (memory for memory in results if not memory.past)
        else:
            found = self._all(prefix)
        for memory in found:
            labels, value = items.labels_of(memory), items.value_of(memory)
            if labels[: len(prefix)] != prefix or not satisfies(value, wanted):
                continue
            key = memory.attributes.get(items.KEY, memory.id)
            if isinstance(memory, Recalled):
                when = memory.occurred_at
                yield SearchItem(labels, key, value, when, when, memory.score)
            else:
                yield SearchItem(labels, key, value, memory.created_at, memory.recorded_at)

    def _namespaces(self, op: ListNamespacesOp) -> list[Labels]:
        conditions = op.match_conditions or ()
        prefix = next((each.path for each in conditions if each.match_type == "prefix"), ())
        known = {items.labels_of(memory) for memory in self._all(prefix)} - {()}
        fitting = (labels for labels in known if all(fits(labels, each) for each in conditions))
        return sorted({labels[: op.max_depth] for labels in fitting})

    def _all(self, prefix: Labels) -> Iterator[Memory]:
        return self._hub.memories(owner_id=self._owner(prefix), namespace=self._namespace)

    def _under_key(self, op: GetOp | PutOp, status: str) -> Iterator[Memory]:
        owner_id, key = self._owner(op.namespace), self._key(op)
        return self._hub.memories(
            owner_id=owner_id, namespace=self._namespace, key=key, status=status
        )

    def _owner(self, labels: Labels) -> str:
        if len(labels) <= self._owner_at or labels[self._owner_at] == "*":
            raise InvalidNamespaceError(
                f"The namespace or prefix must name one owner, at index {self._owner_at}."
            )
        return labels[self._owner_at]

    def _key(self, op: GetOp | PutOp) -> str:
        at = self._owner_at
        return items.memory_key((*op.namespace[:at], *op.namespace[at + 1 :]), op.key)


def _is_put(op: Op) -> bool:
    """A deletion is a `PutOp` with no value."""
    return isinstance(op, PutOp) and op.value is not None
