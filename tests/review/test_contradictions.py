import pytest

from review.contradictions.find import find_contradictions
from tests.support.cast import tables_holding

BERLIN, MUNICH = "I live in Berlin.", "I live in Munich."


def check(org):
    find_contradictions(org.operator, seconds=60)
    return org.reviewer.listed("contradictions")


def contents(pair):
    return [side["version"]["content"] for side in pair["memories"]]


def settle(org, pair, decision, **fields):
    body = {"decision": decision, **fields}
    return org.reviewer.call("POST", f"contradictions/{pair['id']}/decision", body)


@pytest.fixture
def pair(org):
    org.agent.write_all([BERLIN, "Likes tea.", {"content": "I live in Ulm.", "owner_id": "other"}])
    assert check(org) == []
    org.agent.write(MUNICH, namespace="crm")
    [found] = check(org)
    return found


def test_a_pair_across_namespaces_is_queued_once(org, pair):
    assert contents(pair) == [BERLIN, MUNICH]
    org.agent.write(BERLIN)
    assert [again["id"] for again in check(org)] == [pair["id"]]

    assert settle(org, pair, "keep_both").json()["decision"] == "keep_both"
    org.agent.write(BERLIN)
    assert check(org) == []
    assert settle(org, pair, "keep_both").status_code == 409


def test_one_key_with_two_values_is_a_contradiction_and_one_value_is_not(org):
    for namespace, tone in (("default", "Formal."), ("crm", "Chatty, with emoji.")):
        org.agent.write(tone, key="tone", namespace=namespace)
        org.agent.write("PDF", key="format", namespace=namespace)
    assert [contents(pair) for pair in check(org)] == [["Formal.", "Chatty, with emoji."]]


def test_keeping_one_deletes_the_other(org, pair):
    assert settle(org, pair, "keep_one", keep=pair["id"]).status_code == 400
    assert settle(org, pair, "keep_one").json()["errors"][0]["field"] == "keep"
    settle(org, pair, "keep_one", keep=pair["memories"][1]["memory_id"])
    assert org.agent.contents() == [MUNICH, "Likes tea."]
    assert org.reviewer.contents("&status=deleted") == [BERLIN]


def test_merging_across_namespaces_leaves_each_the_merged_words(org, pair):
    merged = "I live in Berlin in summer and in Munich in winter."
    assert settle(org, pair, "merge", content=merged).status_code == 200
    assert org.agent.contents() == [merged, merged, "Likes tea."]
    assert check(org) == []


def test_an_edit_that_contradicts_is_found_and_merges_into_one(org):
    _, tea = org.agent.write_all([BERLIN, "Likes tea."])
    org.agent.edit(tea, content=MUNICH)
    [pair] = check(org)
    assert settle(org, pair, "merge", content="I live in Berlin and Munich.").status_code == 200
    assert org.agent.contents() == ["I live in Berlin and Munich."]


def test_what_a_reviewer_kept_both_of_is_not_asked_again(org):
    _, held = org.agent.write_all([BERLIN, MUNICH])
    org.reviewer.approve(held, decision="keep_both")
    assert check(org) == []


def test_a_pair_closes_when_either_side_changes(org, pair):
    org.agent.delete({"id": pair["memories"][0]["memory_id"]})
    assert check(org) == []
    assert settle(org, pair, "keep_both").json()["code"] == "outdated"


def test_a_reviewer_must_see_both_sides(org, pair):
    assert org.key("reviewer", namespaces=["crm"]).listed("contradictions") == []


@pytest.mark.parametrize("side", [0, 1])
def test_erasing_either_memory_erases_the_note(org, pair, side):
    settle(org, pair, "keep_both", note="pied-a-terre")
    org.host.delete({"id": pair["memories"][side]["memory_id"]}, hard=True)
    assert not tables_holding("pied-a-terre")


def test_the_screen_settles_a_pair_and_keeps_what_was_typed_on_an_error(org, pair):
    browser, place = org.signed_in("reviewer"), f"/contradictions/{pair['id']}"
    assert "<mark>Munich</mark>" in browser.get("/contradictions").text
    refused = browser.post(f"{place}/decision", {"decision": "merge", "note": "<i>hm</i>"})
    assert (refused.status_code, "&lt;i&gt;hm" in refused.text) == (400, True)

    browser.post(f"{place}/decision", {"keep": pair["memories"][0]["memory_id"]})
    assert "Kept one" in browser.get(place).text
    assert org.agent.contents() == [BERLIN, "Likes tea."]
