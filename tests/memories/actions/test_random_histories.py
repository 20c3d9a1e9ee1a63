"""Random histories through the API. The model says beforehand what each step must come to."""

from datetime import timedelta

from django.utils import timezone
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from audit.actors import Actor
from memories import models
from memories.actions.maintenance.retention import purge_removed
from memories.actions.maintenance.sweep import sweep
from tests.support.cast import Org
from tests.support.model import Owner

OWNERS = ("ann", "bo")
VALUES = {
    "invoices": [f"Invoices go by {way}." for way in ("post", "email", "fax")],
    "trip": [f"The trip is to {city}." for city in ("Oslo", "Lima", "Kyoto")],
}
TTLS = {"trip": 86_400}

owners, choices = st.sampled_from(OWNERS), st.integers(0, 2)
writes = st.tuples(owners, st.sampled_from(list(VALUES)), choices, st.sampled_from([1, 0.5, 0.85]))


def expect(owed, response):
    """`owed` is an outcome or a status."""
    answer = response.json() if response.content else {}
    assert answer.get("outcome", response.status_code) == owed, answer
    return answer


class Histories(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.org, self.owners = Org(), {name: Owner(name) for name in OWNERS}
        # The product's ids for the model's things, and for every review that there has been.
        self.ids, self.numbers, self.reviews, self.legal_holds = {}, {}, {}, {}
        self.past_reviews = {}

    @initialize(first=st.lists(writes, min_size=4, max_size=6))
    def begin(self, first):
        for each in first:
            self.write(each)

    @rule(what=writes)
    def write(self, what):
        name, key, choice, confidence = what
        value = VALUES[key][choice]
        owed, memory = self.owners[name].write(key, value, confidence)
        body = {"owner_id": name, "key": key, "content": value, "confidence": confidence}
        response = self.org.agent.call("POST", "memories", body | {"ttl": TTLS.get(key)})
        self.settle(memory, owed, response)

    @precondition(lambda self: self.reviews)
    @rule(data=st.data(), approved=st.booleans())
    def decide(self, data, approved):
        memory, value = data.draw(st.sampled_from(list(self.reviews)))
        owed = memory.approve(value) if approved else memory.reject(value)
        held = {"review_id": self.reviews[memory, value]}
        response = self.org.reviewer.decide(held, "approve" if approved else "reject")
        self.settle(memory, owed, response)

    @precondition(lambda self: self.closed_reviews())
    @rule(data=st.data())
    def approve_too_late(self, data):
        review_id = self.closed_reviews()[data.draw(st.integers(0, len(self.closed_reviews()) - 1))]
        owed = 404 if self.past_reviews[review_id].gone else 409
        expect(owed, self.org.reviewer.decide({"review_id": review_id}))

    @rule(data=st.data(), choice=choices)
    def edit(self, data, choice):
        memory = self.pick(data, lambda memory: memory.value)
        body = {"version": self.numbers.get(memory, 1), "content": VALUES[memory.key][choice]}
        self.settle(memory, memory.edit(body["content"]), self.call("PATCH", memory, body=body))

    @precondition(lambda self: self.in_use(VALUES))
    @rule(data=st.data())
    def delete(self, data):
        memory = data.draw(st.sampled_from(self.in_use(VALUES)))
        expect(memory.delete(), self.call("DELETE", memory))

    @rule(data=st.data())
    def restore(self, data):
        memory = self.pick(data, lambda memory: memory.deleted_value)
        self.settle(memory, memory.restore(), self.call("POST", memory, "/restore"))

    @precondition(lambda self: self.in_use(TTLS))
    @rule(data=st.data())
    def expire(self, data):
        memory = data.draw(st.sampled_from(self.in_use(TTLS)))
        memory.expire()
        self.org.backdate(models.Version, "expires_at", 2, memory=self.ids[memory], status="active")

    @rule(after_the_grace_period=st.booleans())
    def sweep(self, after_the_grace_period):
        sweep(system := Actor.system(self.org.id))
        if after_the_grace_period:
            with self.org.rows():
                namespace = models.Namespace.objects.get()
            purge_removed(system, namespace, timezone.now() + timedelta(days=31))
            for memory in self.ids:
                memory.purge()

    @rule(data=st.data())
    def erase_memory(self, data):
        memory = self.pick(data, lambda memory: not memory.gone)
        expect(memory.erase(), self.comply("POST", "erasures", memory_id=self.ids[memory]))

    @rule(name=owners)
    def erase_owner(self, name):
        expect(self.owners[name].erase(), self.comply("POST", "erasures", owner_id=name))

    @rule(name=owners)
    def place_or_lift_a_legal_hold(self, name):
        owner = self.owners[name]
        if owner.on_hold:
            expect(
                owner.lift_hold(), self.comply("DELETE", f"legal-holds/{self.legal_holds[name]}")
            )
        else:
            placed = expect(owner.place_hold(), self.comply("POST", "legal-holds", owner_id=name))
            self.legal_holds[name] = placed.get("id")

    @invariant()
    def recall_gives_the_values_in_use(self):
        for name, owner in self.owners.items():
            recalled = self.org.agent.recalled("invoices trip", owner_id=name)
            assert sorted(recalled) == sorted(m.value for m in owner.memories if m.value)

    @invariant()
    def the_queue_has_what_waits(self):
        memories = {id: memory for memory, id in self.ids.items()}
        queue = self.org.reviewer.listed("reviews")
        found = [(memories[each["memory_id"]], each["proposed"]["content"]) for each in queue]
        waiting = [(memory, value) for memory in self.ids for value in memory.holds]
        assert len(found) == len(waiting) and set(found) == set(waiting)
        ids = {}
        for (memory, value), review in zip(found, queue, strict=True):
            current = review["current"] or {}
            assert (
                current["content"] if current.get("status") == "active" else None
            ) == memory.value
            ids[memory, value] = review["id"]
        self.reviews = {hold: ids[hold] for hold in waiting}
        self.past_reviews |= {id: memory for (memory, _value), id in self.reviews.items()}

    @invariant()
    def the_database_keeps_no_more_and_no_less(self):
        with self.org.rows():
            kept = models.Memory.objects.count()
        assert kept == sum(len(owner.memories) + owner.withheld for owner in self.owners.values())

    def settle(self, memory, owed, response):
        answer = expect(owed, response)
        if memory and isinstance(owed, str) and owed != "suppressed":
            assert self.ids.setdefault(memory, answer["id"]) == answer["id"]
            if answer["status"] == "active":
                self.numbers[memory] = answer["version"]

    def pick(self, data, fits):
        """Any memory that there has been, but more often one that the step can succeed on."""
        return data.draw(st.sampled_from([*filter(fits, self.ids)] * 3 + [*self.ids]))

    def in_use(self, keys):
        return [memory for memory in self.ids if memory.value and memory.key in keys]

    def closed_reviews(self):
        return [id for id in self.past_reviews if id not in self.reviews.values()]

    def call(self, method, memory, suffix="", body=None):
        return self.org.agent.call(method, f"memories/{self.ids[memory]}{suffix}", body)

    def comply(self, method, path, **body):
        return self.org.compliance.call(method, path, body or None)


def test_the_product_does_as_the_model_says(database):
    run_state_machine_as_test(
        Histories,
        settings=settings(
            max_examples=settings().max_examples // 14,
            stateful_step_count=30,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
