import psycopg
import pytest

from memories.models import Delivery
from memories.recall.context import estimate_tokens
from tests.support.cast import assistant

STANDING = {
    "zh": [
        ("我叫孙雨桐", "fact"),
        ("回答别绕弯子，三句话以内", "preference"),
        ("我不能吃芒果", "constraint"),
    ],
    "en": [
        ("My name's Ifeoma.", "fact"),
        ("I'd rather you answered in plain language.", "preference"),
        ("I'm lactose intolerant.", "fact"),
    ],
}
LIKES = [
    "I like jazz.",
    "我爱看科幻小说",
    "I love long hikes.",
    "我喜欢打羽毛球",
    "I enjoy westerns.",
]


def store(org, language="en"):
    rows = STANDING[language] + [(like, "preference") for like in LIKES]
    rows += [("My brother is a nurse.", "fact"), ("仓库在宁波", "fact")]
    org.agent.write_all(
        {"content": text, "memory_type": kind, "key": f"k{n}"}
        for n, (text, kind) in enumerate(rows)
    )
    return {text for text, _kind in STANDING[language]}


def contents(memories):
    return [memory["content"] for memory in memories]


@pytest.mark.parametrize("language", STANDING)
def test_every_context_opens_with_the_same_profile(org, language):
    standing = store(org, language)
    answers = [org.agent.context(query=q) for q in ("早", "Which music do I like?", "我叫什么")]

    assert set(contents(answers[0]["profile"])) == standing
    assert all(answer["profile"] == answers[0]["profile"] for answer in answers)
    [opening] = {tuple(answer["context"].splitlines()[2:5]) for answer in answers}
    assert all(text in "".join(opening) for text in standing)
    assert all(answers[2]["context"].count(text) == 1 for text in standing)


def test_it_is_left_out_on_request_and_from_a_plain_recall(org):
    standing = store(org)
    query = "How do glaciers carve valleys?"
    for answer in (org.agent.context(query=query, profile=False), org.agent.recall(query)):
        assert (answer["profile"], answer["context"]) == ([], "")
    assert set(contents(org.agent.recall(query, profile=True)["profile"])) == standing


def test_it_is_logged_as_delivered_but_not_as_used(org):
    store(org)
    answer = org.agent.context(query="How do glaciers carve valleys?")
    with org.rows():
        logged = {(str(row.memory_id), row.answered) for row in Delivery.objects.all()}
    assert logged == {(memory["id"], False) for memory in answer["profile"]} != set()


def test_it_holds_only_the_owners_memories_in_use(org):
    org.agent.write("My name is Olga.", owner_id="acme", key="name")
    org.agent.write("Never ship on Fridays.", owner_id="acme", memory_type="constraint")
    org.agent.write("My name is Eve.", key="held", confidence=0.1)
    org.agent.write("My name is Tom.", key="name")
    assert contents(org.agent.context(query="hi")["profile"]) == ["My name is Tom."]

    renamed = org.agent.write("My name is Thomas.", key="name")
    assert contents(org.agent.context(query="hi")["profile"]) == ["My name is Thomas."]
    org.agent.delete(renamed)
    related = org.agent.context(query="hi", related_owner_ids=["acme"])
    assert contents(related["profile"]) == ["Never ship on Fridays."]


@pytest.mark.parametrize("words", ["My name is Maria", "I'm Kate", "我是刘洋", "I'm a nurse"])
def test_an_introduction_is_told_from_other_facts(org, words):
    facts = [words, "My cat is Milo", "The warehouse is in Ningbo.", "Drives a van."]
    org.agent.write_all({"content": fact, "key": f"k{n}"} for n, fact in enumerate(facts))
    assert contents(org.agent.context(query="hello")["profile"]) == [words]


def test_many_rules_leave_room_for_the_name_and_the_results(org):
    store(org)
    org.agent.write_all(
        {"content": f"Never use supplier {n}.", "memory_type": "constraint", "key": f"no.{n}"}
        for n in range(40)
    )
    context = org.agent.context(query="Do I like jazz?", token_budget=600)["context"]
    assert estimate_tokens(context) <= 240
    assert all(words in context for words in ("lactose", "Ifeoma", "plain language", "jazz"))


def test_with_no_query_identity_comes_before_likes(org):
    standing = store(org)
    assert set(org.agent.recalled(top_k=3)) == standing


@pytest.mark.parametrize("stored", [True, False])
@pytest.mark.parametrize("words", ["ok, the second one", "那就第二个吧", "is that one cheaper?"])
def test_a_follow_up_is_searched_with_the_turns_before_it(org, words, stored):
    seat = "Takes an aisle seat on flights."
    org.agent.write_all(
        [{"content": c, "key": c} for c in (seat, "Plays the cello.", "Has a dog.")]
    )
    turns = ["Find me a flight to Oslo", assistant("There are flights at 9:00 and at 14:00.")]
    org.agent.post(*turns, *[words] * stored)

    assert seat not in org.agent.recalled(words)
    assert seat in contents(org.agent.context(query=words)["results"])
    assert contents(org.agent.context(query="Do I have a dog?")["results"]) == ["Has a dog."]


def test_a_context_costs_one_statement_more_than_a_recall(org, monkeypatch):
    store(org)
    org.agent.post(*(f"We have {n} chairs in stock." for n in range(80)))
    for _warm in range(2):
        org.agent.context(query="jazz")
    statements, execute = [], psycopg.Cursor.execute

    def counted(cursor, query, *rest, **named):
        statements.append(query)
        return execute(cursor, query, *rest, **named)

    monkeypatch.setattr(psycopg.Cursor, "execute", counted)
    org.agent.recall("jazz")
    for_recall = len(statements)
    assert org.agent.context(query="jazz", token_budget=600)["summary"]
    assert len(statements) - for_recall == for_recall + 1
