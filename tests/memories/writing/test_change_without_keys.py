import pytest

from memories.models import Version
from tests.support.cast import days_ago
from tests.support.parallel import at_once


def outcomes(results):
    return [result["outcome"] for result in results]


@pytest.fixture(params=["one by one", "in a batch"])
def write(request, org):
    if request.param == "in a batch":
        return lambda *items: org.agent.write_all(items)
    return lambda *items: [org.agent.write_all([item])[0] for item in items]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I live in Berlin.", "I moved to Munich."),
        ("预算上限是80万。", "预算上限改成120万。"),
        ("Send invoices by email.", "Stop emailing invoices, post them."),
    ],
)
def test_an_explicit_change_replaces_the_one_value_it_can_mean(org, write, old, new):
    first, second = write(old, new)
    assert (second["outcome"], second["id"]) == ("superseded", first["id"])
    assert org.agent.history(first) == [(old, "superseded"), (new, "active")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("我不用微信", "我的微信号是 lin_demo"),
        ("预算上限是80万。", "预算上限是120万。"),
        ("I live in Berlin.", "I live in Munich."),
        ("I am a vegetarian.", "I am not a vegetarian."),
    ],
)
def test_a_guess_holds_and_marks_the_old_value(org, write, old, new):
    _, second = write(old, new)
    assert (second["outcome"], second["reason"]) == ("held", "suspected_conflict")
    [shown] = org.agent.recall()["results"]
    assert (shown["content"], shown["contested"]) == (old, True)

    assert org.agent.write(new, source={"session_id": "another"})["outcome"] == "held"
    org.reviewer.approve(second)
    assert org.agent.contents() == [new]


@pytest.mark.parametrize(
    "statements",
    [
        ("我喜欢咖啡", "我喜欢徒步"),
        ("My sister lives in Oslo.", "My brother lives in Rome.", "I live in Bern."),
        ("合同HT-101的金额是50万。", "合同HT-102的金额是60万。"),
    ],
)
def test_other_people_attributes_and_likes_are_left_alone(write, statements):
    assert set(outcomes(write(*statements))) == {"created"}


def test_a_paraphrase_adds_a_source_that_keeps_its_words(org, write):
    first, second = write("Our warehouse is in Ningbo.", "Our warehouse is located in Ningbo.")
    assert (second["outcome"], second["id"]) == ("duplicate", first["id"])
    [version] = org.agent.versions(first)
    assert [s["text"] for s in version["sources"]] == ["", "Our warehouse is located in Ningbo."]


def test_a_paraphrase_releases_a_doubtful_hold_and_cannot_overrule_a_rejection(org):
    held = org.agent.write("我同事在北京上班。", confidence=0.6)
    assert org.agent.write("我的同事在北京工作。")["id"] == held["id"]
    assert org.agent.contents() == ["我同事在北京上班。"]

    org.reviewer.decide(org.agent.write("Our office is in Lyon.", confidence=0.6), "reject")
    assert org.agent.write("Our office is located in Lyon.")["outcome"] == "suppressed"


def test_a_doubtful_conflict_restated_with_confidence_is_still_a_guess(org):
    org.agent.write("I live in Berlin.")
    assert org.agent.write("I live in Munich.", confidence=0.5)["reason"] == "low_confidence"
    assert org.agent.write("I live in Munich.")["reason"] == "suspected_conflict"


def test_a_hold_restated_after_a_rival_arrived_does_not_join_it_in_use(org):
    org.agent.write("I live in Munich.", confidence=0.5)
    org.agent.write("I live in Berlin.")
    assert org.agent.write("I live in Munich.")["outcome"] == "held"
    assert org.agent.contents() == ["I live in Berlin."]


def test_a_doubtful_repeat_of_the_old_value_closes_no_hold(org):
    _, held = org.agent.write_all(["I live in Berlin.", "I live in Munich."])
    assert org.agent.write("I live in Berlin.", confidence=0.5)["outcome"] == "duplicate"
    org.reviewer.approve(held)


def test_an_explicit_change_passes_the_rest_of_the_gate(org):
    org.agent.write("预算上限是80万。")
    assert org.agent.write("预算上限改成90万。", occurred_at=days_ago(3))["outcome"] == "historical"
    assert org.agent.write("预算上限改成120万。", confidence=0.85)["reason"] == "conflict"


def test_an_explicit_change_with_two_matches_is_a_guess(org):
    org.agent.write("预算上限是80万。", key="budget.q1")
    org.agent.write("预算上限是90万。", key="budget.q2")
    assert org.agent.write("预算上限改成120万。")["reason"] == "suspected_conflict"


def test_a_keyless_change_takes_the_key_and_its_protection(org):
    org.policy(protected_keys=["budget"])
    org.host.write("预算上限是80万。", key="budget")
    for writer in (org.agent, org.host):
        assert writer.write("预算上限改成120万。")["reason"] == "protected_key"
    assert [item["key"] for item in org.agent.recall()["awaiting_review"]] == ["budget"]


def test_a_key_that_waits_against_a_keyless_memory_does_not_overwrite_it(org):
    org.agent.write("I live in Berlin.")
    org.agent.write("I live in Munich.", key="city")
    org.work()
    assert org.agent.write("I live in Bonn.", key="city")["outcome"] == "held"
    assert org.agent.contents() == ["I live in Berlin."]


def test_the_callers_keys_and_attributes_tell_subjects_apart(write):
    results = write(
        {"content": "The deadline is Friday.", "attributes": {"project": "a"}},
        {"content": "The deadline is Monday.", "attributes": {"project": "b"}},
        {"content": "I live in Berlin.", "key": "home.first"},
        {"content": "I live in Munich.", "key": "home.second"},
    )
    assert set(outcomes(results)) == {"created"}


def test_events_other_namespaces_and_what_is_out_of_use_are_no_rivals(org):
    org.agent.write("I live in Berlin.", memory_type="event")
    org.agent.write("I live in Paris.", namespace="crm")
    org.agent.delete(org.agent.write("I live in Rome."))
    org.agent.write("I live in Oslo.", ttl=60)
    org.backdate(Version, "expires_at", 1)
    assert org.agent.write("I live in Munich.")["outcome"] == "created"


def test_parallel_writers_leave_one_active_value(org):
    agent, cities = org.agent, ["Berlin", "Munich", "Bonn", "Kiel", "Ulm", "Jena"]
    results = at_once(*(lambda c=city: agent.write(f"I live in {c}.") for city in cities))
    assert sorted(outcomes(results)) == ["created"] + ["held"] * 5


def test_a_conflict_is_found_among_many_lookalikes_and_with_no_embeddings(org, model_server):
    with model_server.configured():
        model_server.down = True
        org.agent.write_all([f"合同HT-{n}的金额是{n}万。" for n in range(100, 160)])
        assert len(org.agent.contents()) == 60
        assert org.agent.write("合同HT-104的金额是7万。")["outcome"] == "held"


def test_keeping_both_makes_the_hold_a_memory_of_its_own(org):
    first = org.agent.write("I live in Berlin.", key="home", pinned=True)
    held = org.agent.write("I live in Munich.")
    kept = org.reviewer.approve(held, decision="keep_both")

    assert (kept["outcome"], kept["version"]) == ("created", 1)
    assert org.agent.history(first) == [("I live in Berlin.", "active")]
    [version] = org.agent.versions(kept)
    assert (version["key"], version["pinned"]) == (None, False)
    assert not any(result["contested"] for result in org.agent.recall()["results"])
    assert sorted(org.agent.recalled("live")) == ["I live in Berlin.", "I live in Munich."]
    assert org.reviewer.listed("reviews?status=approved")[0]["decision"]["decision"] == "keep_both"


def test_keeping_both_takes_a_keys_other_holds_along(org):
    org.agent.write("I live in Berlin.")
    org.agent.write("I live in Munich.", key="city")
    org.work()
    munich, bonn = (org.agent.write(f"I live in {c}.", key="city") for c in ("Munich", "Bonn"))
    kept = org.reviewer.approve(munich, decision="keep_both", content="I also live in Munich.")

    [waiting] = org.reviewer.listed("reviews")
    assert (waiting["memory_id"], waiting["content"]) == (kept["id"], "I live in Bonn.")
    assert org.reviewer.approve(bonn)["outcome"] == "superseded"


def test_there_is_no_keeping_both_of_one(org):
    held = org.agent.write("Likes tea.", confidence=0.5)
    assert org.reviewer.decide(held, "keep_both").json()["errors"][0]["field"] == "decision"


@pytest.mark.parametrize("earlier", ["I live in Leeds.", "I live in Paris."])
def test_statements_that_differ_in_one_word_are_always_read_in_full(write, earlier):
    assert outcomes(write(earlier, "I live in Madrid."))[1] in ("held", "superseded")


def test_one_turns_statements_replace_each_other_only_as_a_correction(org, judging):
    judging.surely_replaces("I have a cat.", "I have a dog.")
    said = org.agent.say("Remember: I have a cat. Remember: I have a dog.")
    assert said == [("I have a cat.", "created"), ("I have a dog.", "created")]


def test_a_note_about_what_came_after_replaces_no_other(org, write):
    earlier = "我在拉萨帮一位同事寄了单号zqc80x1621的包裹"
    write(earlier, "我和一位同事做完预算以后，把打印机送去修了，编号 zqc80x1642。")
    assert earlier in org.agent.contents()
