import csv
import io
import json
import re

import pytest

from memoryhub import audit_export
from tests.support.cast import OWNER, SESSION, assistant, tables_holding


def test_one_page_says_why_the_agent_believes_something(org):
    org.agent.write("预算上限是80万。")
    [found] = org.agent.post(assistant("预算有变吗？"), "预算上限改成120万。", wait=True)["results"]
    recall_id = org.key(name="Quote bot").recall("预算")["recall_id"]
    page = org.signed_in("compliance").get(f"/memories/{found['id']}").text

    expected = [
        "预算有变吗？",
        "<mark>预算上限改成120万。</mark>",
        "Extracted by rule",
        "replace v1",
    ]
    assert [text for text in (*expected, "Quote bot", recall_id) if text not in page] == []


def test_an_owner_is_found_by_id_or_name_within_ones_namespaces(org):
    org.agent.write("Likes tea.", owner_id="c-77", owner_name="林晓雯", namespace="crm")
    org.agent.write("Likes gin.", owner_id="c-7")

    def found(api, text):
        return [o["owner_id"] for o in api.ok("POST", "owners/search", {"text": text})["results"]]

    assert (found(org.compliance, "c-7"), found(org.compliance, "晓雯")) == (
        ["c-7", "c-77"],
        ["c-77"],
    )
    assert found(org.key("compliance", namespaces=["crm"]), "C-7") == ["c-77"]
    assert found(org.compliance, "%") == []


def test_an_owners_page_shows_exports_and_erases_all_that_is_held(org):
    org.agent.say("I own a hovercraft.", "Maybe I prefer aisle seats.")
    browser = org.signed_in("compliance")
    path = re.search(r"/owners/[\w-]{36}", browser.post("/owners", {"search": OWNER}).text)[0]
    assert browser.get(path).text.count("hovercraft") == 2
    assert "aisle" in browser.get(f"{path}?status=held").text
    assert "hovercraft" in browser.post(f"{path}/export").text

    assert "Receipt" in browser.post(f"{path}/erase", {"sure": "on"}, follow=True).text
    assert not tables_holding("hovercraft")


def test_staff_reading_is_audited_once_a_sitting_and_an_agents_is_not(org):
    written = org.agent.write("Likes tea.")
    org.agent.contents()
    assert org.events("event=owner.read") == []
    for _ in range(2):
        org.reviewer.contents()
        org.compliance.versions(written)
    org.signed_in("compliance").get(f"/memories/{written['id']}")
    assert len(org.events("event=owner.read")) == 3


@pytest.mark.parametrize("name", ["=cmd|' /C calc'!A0", " +1", "@SUM(A1)", "-2,3\n4"])
def test_the_csv_is_safe_in_a_spreadsheet(org, name):
    org.key(name=name).write("Likes tea.", owner_name="Una")
    body = org.compliance.call("GET", "audit/export.csv?event=memory.created").getvalue()
    [row] = csv.DictReader(io.StringIO(body.decode("utf-8-sig"), newline=""))
    assert row["actor_name"] == f"'{name}"
    assert b"Una" not in body


def test_an_export_is_whole_in_order_and_itself_audited(org, monkeypatch):
    monkeypatch.setattr(audit_export, "CHUNK", 3)
    org.agent.write_all(f"Note {n}." for n in range(7))
    lines = org.signed_in("compliance").get("/audit/export.jsonl").getvalue().splitlines()
    events = [json.loads(line)["event"] for line in lines]
    assert (events[-1], events) == ("audit.exported", org.events()[: len(events)])
    assert org.compliance.status("GET", "audit/export.csv?since=never") == 400


def test_the_bulk_screen_previews_before_it_changes(org):
    org.agent.write_all(["Free shipping.", "Likes tea."])
    browser, form = org.signed_in("compliance"), {"contains": "shipping"}
    assert browser.post("/bulk", {"contains": ""}).status_code == 400
    page = browser.post("/bulk", form).text
    assert ("1 memory would change" in page, len(org.agent.contents())) == (True, 2)

    browser.post(
        "/bulk", form | {"previewed_at": re.search(r'previewed_at" value="(.*?)"', page)[1]}
    )
    assert org.agent.contents() == ["Likes tea."]
    browser.post(re.search(r"/bulk/[\w-]+/undo", browser.get("/bulk").text)[0])
    assert len(org.agent.contents()) == 2


def test_a_staff_keys_recall_context_and_state_are_audited_and_an_agents_are_not(org):
    org.agent.ok("PUT", "state", SESSION | {"value": {"step": 1}})
    calls = [
        ("POST", "recall", {"owner_id": OWNER}),
        ("POST", "context", SESSION),
        ("GET", f"state?owner_id={OWNER}&session_id=chat-1", None),
    ]
    for call in calls:
        org.agent.ok(*call)
        org.key("admin").ok(*call)
    assert org.events(f"owner_id={OWNER}").count("owner.read") == len(calls)
