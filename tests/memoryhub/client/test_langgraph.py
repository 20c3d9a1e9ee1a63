from datetime import timedelta

import pytest
from django.utils import timezone
from langgraph.store.base import GetOp, InvalidNamespaceError, PutOp
from langgraph.store.memory import InMemoryStore

from memoryhub.client import Refused
from memoryhub.client.langgraph import Held, MemoryHubStore, NotStored
from tests.support.adapters import run_example
from tests.support.cast import OWNER

MINE = (OWNER,)


@pytest.fixture
def store(hub):
    return MemoryHubStore(hub, owner_at=0)


def test_it_answers_as_langgraphs_own_store_does(store):
    puts = [
        ((OWNER, "food"), "lunch", {"text": "Likes noodles.", "stars": 5, "by": {"app": "x"}}),
        ((OWNER, "food"), "Lunch", {"text": "Likes noodles.", "stars": 2}),
        ((OWNER, "food"), "午饭", {"dish": "饺子", "stars": 3, "sides": ["醋", None]}),
        ((OWNER, "food", "old"), "lunch", {"text": " padded ", "stars": 1}),
        ((OWNER, "food"), "old/lunch", {"stars": 4}),
        ((OWNER, "foodie"), "k" * 300, {}),
        (("u2", "food"), "lunch", {"text": "Likes rice.", "stars": 5}),
        ((OWNER, "work"), "editor", {"text": "Uses vim", "since": 2020}),
        ((OWNER, "work"), "editor", {"text": "Uses Vim."}),
        ((OWNER, "work"), "city", {"text": "Works in Ningbo."}),
        ((OWNER, "work"), "city", {"text": "Works in Suzhou."}),
        ((OWNER, "work"), "gone", {"text": "Has a desk."}),
        ((OWNER, "work"), "gone", None),
        ((OWNER, "work"), "never", None),
        ((OWNER, "work"), "nested", {"kind": "Memory", "content": {"content": "Cooks.", "n": 1}}),
        ((OWNER, "work"), "no text", {"kind": "Triple", "content": {"likes": "tea"}}),
    ]
    filters = [None, {"stars": 5}, {"stars": {"$gte": 2, "$lt": 5}}, {"by": {"app": "x"}}]

    def answers(store):
        for put in puts:
            store.batch([PutOp(*put)])
        found = [store.search((OWNER, "food"), filter=wanted) for wanted in filters]
        return (
            [item and item.value for item in store.batch([GetOp(*put[:2]) for put in puts])],
            [{(item.namespace, item.key): item.value for item in each} for each in found],
            len(store.search(MINE, limit=3, offset=6)),
            store.list_namespaces(prefix=MINE),
            store.list_namespaces(prefix=(OWNER, "*"), max_depth=2, offset=1),
            store.list_namespaces(prefix=MINE, suffix=("old",)),
        )

    assert answers(store) == answers(InMemoryStore())


def test_a_query_is_ranked_within_the_prefix_and_the_filter(store, org):
    org.agent.write("Invoices need a stamp.")
    store.batch(
        [
            PutOp((OWNER, "billing"), "how", {"text": "Send invoices by email.", "year": 2024}),
            PutOp((OWNER, "billing"), "when", {"text": "Invoices are due monthly.", "year": 2025}),
            PutOp((OWNER, "other"), "how", {"text": "Send invoices by courier."}),
            PutOp(("u2", "billing"), "how", {"text": "Send invoices by post."}),
        ]
    )
    [best] = store.search((OWNER, "billing"), query="How do we send invoices?", limit=1)
    assert best.value == {"text": "Send invoices by email.", "year": 2024}
    assert best.score > 0
    assert [i.key for i in store.search(MINE, query="invoices", filter={"year": 2025})] == ["when"]
    assert len(store.search(MINE)) == 3


def test_under_review_a_put_raises_and_waits(store, org):
    org.policy(mode="review_all")
    with pytest.raises(Held) as held:
        store.put(MINE, "style", {"text": "Likes short replies."})
    assert (store.get(MINE, "style"), store.search(MINE)) == (None, [])

    org.reviewer.approve(held.value.written.model_dump(), content="Likes brief replies.")
    assert store.get(MINE, "style").value == {"text": "Likes brief replies."}


def test_a_protected_key_waits_and_what_was_rejected_is_not_stored(store, org):
    with pytest.raises(Held) as held:
        store.put(MINE, "account.tier", {"text": "VIP"})
    assert held.value.written.reason == "protected_key"
    org.reviewer.decide(held.value.written.model_dump(), "reject")
    with pytest.raises(NotStored, match="suppressed"):
        store.put(MINE, "account.tier", {"text": "VIP"})


def test_deleting_takes_a_held_value_too_and_the_key_can_be_used_again(store, hub, org):
    with pytest.raises(Held):
        store.put(MINE, "account.tier", {"text": "VIP"})
    store.delete(MINE, "account.tier")
    assert org.reviewer.listed("reviews") == []

    store.put(MINE, "style", {"text": "Likes short replies."})
    store.delete(MINE, "style")
    store.put(MINE, "style", {"text": "Likes short replies."}, ttl=1.5)
    [memory] = hub.memories(owner_id=OWNER)
    assert round((memory.expires_at - memory.recorded_at).total_seconds()) == 90


def test_a_scheduled_value_is_not_served_early_and_is_deleted_with_its_key(store, hub):
    start = timezone.now() + timedelta(10)
    for key in ("home", "work", "desk"):
        store.put(MINE, key, {"text": f"The {key} is in Leeds."})
    for memory in list(hub.memories(owner_id=OWNER)):
        if "desk" in memory.content:
            hub.delete(memory.id)
        moved = memory.content.replace("Leeds", "York")
        fields = {"key": memory.key, "attributes": memory.attributes, "valid_from": start}
        assert hub.remember(moved, owner_id=OWNER, **fields).outcome == "scheduled"
    store.delete(MINE, "work")
    store.delete(MINE, "desk")

    [found] = store.search(MINE, query="Leeds or York?")
    assert found.value == store.get(MINE, "home").value == {"text": "The home is in Leeds."}
    then = hub.recall("Leeds or York?", owner_id=OWNER, as_of=start + timedelta(1))
    assert [memory.content for memory in then.results] == ["The home is in York."]


def test_a_correction_in_plain_words_replaces_a_json_value(store, org):
    store.put(MINE, "size", {"shoe": 41})
    org.agent.edit(org.agent.listed(f"memories?owner_id={OWNER}")[0], content="Size 42 shoes.")
    assert store.get(MINE, "size").value == {"content": "Size 42 shoes."}


def test_langmems_nested_text_is_what_the_owner_reads_and_corrects(store, org):
    store.put(MINE, "vim", {"kind": "Memory", "content": {"content": "Edits content in vim."}})
    [memory] = org.agent.listed(f"memories?owner_id={OWNER}")
    assert memory["content"] == "Edits content in vim."

    org.agent.edit(memory, content="Edits in Emacs.")
    [item] = store.search(MINE, query="error: no such file\n" * 500 + "What do I edit in?")
    assert (item.key, item.value["kind"]) == ("vim", "Memory")
    assert item.value["content"] == {"content": "Edits in Emacs."}


def test_mistakes_are_named(store):
    for across_owners in (store.list_namespaces, lambda: store.search(())):
        with pytest.raises(InvalidNamespaceError, match="owner"):
            across_owners()
    with pytest.raises(Refused, match="content"):
        store.put(MINE, "long", {"text": "x" * 9_000})


@pytest.mark.anyio
async def test_the_async_methods(store):
    await store.aput(MINE, "style", {"text": "喜欢简短回复"})
    assert [item.key for item in await store.asearch(MINE, query="回复风格")] == ["style"]
    await store.adelete(MINE, "style")
    assert await store.aget(MINE, "style") is None


def test_the_example_remembers_across_threads(model, org):
    run_example("langgraph_agent.py")
    system, question = model.requests[-1]["messages"]
    assert "I like short replies" in system["content"]
    assert question["content"] == "What is DNS?"
    assert len(org.agent.listed("memories?owner_id=alice")) == 1


def test_the_example_runs_again_and_without_a_model(monkeypatch, capsys):
    monkeypatch.delenv("OPENAI_MODEL", raising=False)
    run_example("langgraph_agent.py")
    run_example("langgraph_agent.py")
    assert capsys.readouterr().out.endswith('"I like short replies"\n</memories>\n')
