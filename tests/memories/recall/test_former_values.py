"""Questions about the past, which get the values that held before."""

import pytest


@pytest.fixture
def career(org):
    for year, firm in ((2021, "青松物流"), (2024, "海川银行"), (2026, "白鹭科技")):
        org.agent.write(f"我在{firm}工作", key="employer", occurred_at=f"{year}-03-01T09:00+08:00")
    for year, town in ((2020, "Leeds"), (2026, "York")):
        org.agent.write(f"I live in {town}", key="home", occurred_at=f"{year}-05-01")
    org.agent.edit(org.agent.write("I drive a Ford", key="car"), content="I drive a Fiat")


def test_only_a_question_about_the_past_gets_former_values(org, career):
    def former(query):
        return [r["content"] for r in org.agent.recall(query)["results"] if r["past"]]

    answer = org.agent.recall("Where did I live before?")
    assert (
        'PAST, no longer true: held from 2020-05-01 through 2026-04-30, stated] "I live in Leeds"'
        in answer["context"]
    )
    assert answer["results"][0]["valid_until"].startswith("2026-05-01")
    assert former("Where did I live before?") == former("previous home town") == ["I live in Leeds"]
    assert former("2025年我在哪里工作") == ["我在海川银行工作"]
    assert sorted(former("我以前在哪工作")) == ["我在海川银行工作", "我在青松物流工作"]
    for query in (
        "Where do I live?",
        "Where should I live before the wedding?",
        "Which parks should I try where I live, with my old dog?",
        "I used to live somewhere noisy, it was awful",
        "What did I tell you before about where I live?",
        "What car did I drive before?",  # the Ford was a mistake, not a former car
        "周五之前能寄到我工作的地方吗",
        "我之前跟你说的工作单位是哪",
        "Which town should I use to say where I live?",
        "I was wondering, can you deliver where I live before Friday?",
        "Can you resend the order from May 2025 to where I live?",
        "最早什么时候能送到我工作的地方？",
        "3月5日什么时候送到我工作的地方？",
        "原来如此，那我在哪里工作？",
    ):
        assert former(query) == [], query


def test_a_former_value_is_found_through_what_replaced_it(org, career):
    org.agent.write("250 gal", key="tank", occurred_at="2025-01-01")
    org.agent.write("Our propane tank holds 500 gallons", key="tank", occurred_at="2026-01-01")
    results = org.agent.recall("Which propane tank did we have before?")["results"]
    assert [r["content"] for r in results if r["past"]] == ["250 gal"]
    results = org.agent.recall("我跳槽前在哪工作")["results"]
    assert "我在海川银行工作" in [r["content"] for r in results if r["past"]]
