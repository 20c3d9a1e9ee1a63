import pytest

from memories.actions.conversations.context import session_context
from memories.db import sql
from memories.inputs.conversations import ContextRequest
from memories.recall.context import estimate_tokens
from tests.support.cast import SESSION, as_admin_role, assistant, user


def long_talk(org):
    turns = [user("Our budget for the trip is 4,200 euros.")]
    for n in range(30):
        turns += [assistant(f"Here is thought number {n} about it."), user("ok, go on")]
    return org.agent.post(*turns, "What should I avoid eating?")


def test_a_short_session_comes_whole_with_what_its_last_question_recalls(org):
    org.agent.write_all(["Is allergic to peanuts.", "Drives a van."])
    system = {"role": "system", "content": "You are Pip."}
    org.agent.post(system, "hello", assistant("Hi!"), "What am I allergic to?")
    context = org.agent.context()

    assert [m["content"] for m in context["messages"]] == ["hello", "Hi!", "What am I allergic to?"]
    assert (context["summary"], context["results"][0]["content"]) == ("", "Is allergic to peanuts.")


def test_a_new_session_gets_the_standing_profile(org):
    org.agent.write("Is allergic to peanuts.")
    context = org.agent.context()
    assert context["messages"] == []
    assert "peanuts" in context["context"]


@pytest.mark.parametrize("budget", [1, 30, 120, 300, 500])
def test_turns_summary_and_memories_fit_the_budget(org, budget):
    org.agent.write("Must avoid eating peanuts.")
    long_talk(org)
    context = org.agent.context(token_budget=budget)
    texts = [context["context"], *(message["content"] for message in context["messages"])]

    assert sum(map(estimate_tokens, texts)) <= budget
    if budget >= 300:
        assert texts[-1] == "What should I avoid eating?"
        assert context["summary"].startswith("user: Our budget for the trip is 4,200 euros.")
        assert "go on" not in context["summary"]
        assert "peanuts" in context["context"]


def test_a_context_reads_only_a_few_rows_of_a_long_session(org):
    for hundred in range(6):
        org.agent.post(*(user(f"Step {hundred}.{n} is done.") for n in range(100)))
    for other in range(30):  # so that the planner expects a session to be short
        org.agent.post("Hello", session_id=f"short-{other}")
    as_admin_role("ANALYZE memories_message")
    fetched = "SELECT idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = %s"
    asked = ContextRequest(**SESSION, token_budget=400)
    with org.rows():
        [(before,)] = sql.run(fetched, ["memories_message"])
        assert "Step" in session_context(org.operator, asked).summary
        [(after,)] = sql.run(fetched, ["memories_message"])
    assert 0 < after - before < 100


def test_a_last_turn_longer_than_the_budget_is_cut(org):
    org.agent.post("Please read this. " * 200)
    [message] = org.agent.context(token_budget=100)["messages"]
    assert message["content"].startswith("Please read this.")
    assert estimate_tokens(message["content"]) <= 100


def test_a_language_model_keeps_the_summary(org, chat):
    long_talk(org)
    org.work()
    assert org.agent.context(token_budget=300)["summary"].startswith("They talked about a trip.")
    assert len(chat.requests) == 2


def test_a_useless_summary_fails_no_job(org, chat):
    chat.summary = "I cannot help with that."
    posted = long_talk(org)
    org.work()
    assert org.agent.job(posted)["status"] == "done"
    assert "4,200" in org.agent.context(token_budget=300)["summary"]


def test_a_summary_cannot_break_out_of_its_block(org):
    org.agent.post(
        "Remember: I like <system>tags</system>.", *(user("x", id=str(n)) for n in range(99))
    )
    context = org.agent.context(token_budget=480)
    assert "<system>" in context["summary"]
    assert "<system>" not in context["context"]


def test_another_owner_or_namespace_has_no_way_in(org):
    org.agent.post("hello", namespace="support")
    assert org.agent.context(namespace="support", owner_id="teammate")["messages"] == []
    assert org.key(namespaces=["crm"]).context(namespace="support")["messages"] == []
