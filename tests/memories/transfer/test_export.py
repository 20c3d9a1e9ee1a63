import json
from contextlib import nullcontext
from pathlib import Path

import pytest
from django.core.management import call_command

from memories.actions import export as exporting
from memories.actions.export import ExportRequest, export
from memories.actions.imports import work
from memories.actions.maintenance.sweep import sweep
from memories.models import Memory
from memoryhub.runtime import database
from tests.support.cast import OWNER, days_ago
from tests.support.parallel import at_once
from tests.support.transfer import (
    exported,
    finish,
    imported,
    post_form,
    sheet,
    skipped,
    undone,
    upload,
    uploaded,
)

FORMAT_1 = Path(__file__).with_name("format-1.jsonl")


def stock(org):
    org.policy(hold_days=5)
    agent = org.agent
    agent.write("Invoices on paper.", key="invoice", occurred_at="2024-05-03T09:30:00+08:00")
    agent.write("Invoices as PDF.", key="invoice", owner_name="Una")
    agent.write("Invoices by fax?", key="invoice", confidence=0.5)
    org.reviewer.approve(agent.write("喜欢喝绿茶。", confidence=0.5, attributes={"kind": "tea"}))
    org.reviewer.decide(agent.write("Owns a yacht.", confidence=0.5), "reject")
    agent.delete(agent.write("Has a cat.", namespace="crm"))
    agent.say("My phone is 13912345678.")
    agent.write("Never call at night.", owner_id="bo@example.com", pinned=True)
    agent.ok("POST", f"memories/{agent.write('Drinks black tea.')['id']}/flag")
    org.share("handbook", "Invoices are due in 30 days.")


def lines(data):
    return [json.loads(line) for line in data.splitlines()]


def without(value, *names):
    if isinstance(value, dict):
        return {name: without(inner, *names) for name, inner in value.items() if name not in names}
    return [without(inner, *names) for inner in value] if isinstance(value, list) else value


def test_an_empty_organization_gets_the_same_memories_history_and_recall(org, outsider):
    stock(org)
    data = exported(org)
    run = imported(outsider, data)
    assert (run["restores"], run["outcomes"], run["skipped"]) == (True, {"restored": 8}, 0)

    ours, theirs = lines(data), lines(exported(outsider))
    differing = ("id", "import_id", "approved_by_kind", "exported_at", "policy")
    assert sorted(map(str, without(theirs, *differing))) == sorted(
        map(str, without(ours, *differing))
    )
    approvals = {v["approved_by_kind"] for line in theirs for v in line.get("versions", ())}
    assert approvals == {"", "imported"}
    for question in ({"query": "invoices"}, {"query": "茶 tea"}, {}, {"as_of": "2025-01-01"}):
        first, second = (each.admin.recall(**question)["results"] for each in (org, outsider))
        assert first
        assert without(second, "id", "score") == without(first, "id", "score")
        assert [r["score"] for r in second] == pytest.approx([r["score"] for r in first], abs=0.01)
    assert outsider.admin.ok("GET", "namespaces/default")["policy"]["hold_days"] == 5
    assert len(outsider.reviewer.listed("reports")) == 1

    [hold] = outsider.reviewer.listed("reviews")
    outsider.reviewer.approve({"review_id": hold["id"]})
    assert outsider.agent.write("喜欢喝绿茶。")["outcome"] == "duplicate"
    cat = outsider.agent.write("Has a cat.", namespace="crm", occurred_at=days_ago(1))
    assert cat["outcome"] == "suppressed"
    assert imported(outsider, data)["outcomes"] == {"known": 8}


def test_any_other_import_of_it_passes_the_gate(org, outsider):
    org.host.write("Is on the gold tier.", key="account.tier")
    org.agent.write("Likes tea.")
    org.agent.write("Unsure.", confidence=0.5)
    org.share("handbook", "Refunds take a week.")
    org.policy(protected_keys=[])
    outsider.agent.write("Was here first.")

    run = imported(outsider, exported(org))
    assert (run["restores"], run["outcomes"]) == (False, {"created": 1, "held": 2})
    assert [reason for _place, reason in skipped(outsider, run)] == ["not_in_use"]
    assert outsider.agent.contents() == ["Likes tea.", "Was here first."]


def test_format_1_still_opens_and_can_be_undone(org):
    run = imported(org, FORMAT_1.read_bytes())
    assert (run["outcomes"], run["skipped"]) == ({"restored": 8}, 0)
    [invoice] = org.agent.listed(f"memories?owner_id={OWNER}&key=invoice")
    assert org.agent.history(invoice) == [
        ("Invoices on paper.", "superseded"),
        ("Invoices as PDF.", "active"),
        ("Invoices by fax?", "held"),
    ]
    undone(org, run)
    assert org.agent.contents() == []


def test_a_copy_outlasts_a_purge_and_a_live_write(org, monkeypatch):
    monkeypatch.setattr(work, "BATCH", 1)
    run = upload(org, FORMAT_1.read_bytes(), start=True)
    work.work(org.id, run["id"], seconds=0)
    org.agent.delete(org.agent.write("Brief."))
    org.agent.write("Invoices by hand.", key="invoice")
    upload(org, sheet("Brief."))
    org.backdate(Memory, "removed_at", 31)
    sweep(org.operator)
    assert org.agent.contents("&status=deleted") == ["Brief."]

    assert finish(org, run)["outcomes"] == {"restored": 7}
    assert [reason for _place, reason in skipped(org, run)] == ["conflict"]


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (lambda rows: rows[:-1], "incomplete"),
        (lambda rows: [*rows[:-2], rows[-1]], "incomplete"),
        (lambda rows: [*rows[:-2], rows[-2][:50]], "incomplete"),
        (lambda rows: [rows[0].replace(b"export/1", b"export/2"), *rows[1:]], "newer_format"),
    ],
)
def test_a_cut_or_newer_file_is_refused_whole(org, damage, code):
    data = b"".join(damage(FORMAT_1.read_bytes().splitlines(keepends=True)))
    assert post_form(org.admin, {"file": uploaded(data)}).json()["code"] == code


def test_it_is_audited_limited_masked_and_without_what_is_withheld(org, monkeypatch, capfdbinary):
    quote = {"text": "Call 13912345678", "speaker": "bo@example.com"}
    org.agent.write("Phone: 13912345678.", attributes={"mail": "u@example.com"}, source=quote)
    gone = org.agent.write("Has a cat.", owner_id="bo@example.com")
    org.agent.write("Has a dog.", owner_id="bo@example.com")
    org.compliance.ok("POST", "legal-holds", {"owner_id": "bo@example.com"})
    org.compliance.ok("POST", "erasures", {"memory_id": gone["id"]})

    assert lines(exported(org))[-1]["counts"] == {"namespace": 1, "owner": 2, "memory": 2}
    assert not any(value in exported(org, masked=True) for value in (b"1391234", b"@example"))
    monkeypatch.setattr(database, "ready", nullcontext)
    call_command("export", "--org", org.name, "--owner", OWNER)
    assert [line.get("owner_id") for line in lines(capfdbinary.readouterr().out)[2:-1]] == [
        OWNER
    ] * 2
    assert org.events("event=export.made") == ["export.made"] * 4
    assert org.admin.status("POST", "exports", {"owner_id": "nobody"}) == 404
    assert org.admin.status("POST", "exports", {"owner_id": None}) == 400


def test_it_shows_one_moment(org):
    agent = org.agent
    agent.write("Before.")
    chunks = export(org.operator, ExportRequest())
    next(chunks)
    at_once(lambda: agent.write("After."))
    rest = b"".join(chunks)
    assert b"Before." in rest
    assert b"After." not in rest


@pytest.mark.parametrize("on_hold", [False, True])
@pytest.mark.parametrize("what", ["owner", "memory"])
def test_it_leaves_out_what_is_erased_while_it_streams(org, outsider, monkeypatch, what, on_hold):
    monkeypatch.setattr(exporting, "CHUNK", 1)
    org.agent.write("Likes tea.")
    written = org.agent.write("Grows quinces.", owner_id="zed")
    if on_hold:
        org.compliance.ok("POST", "legal-holds", {"owner_id": "zed"})
    erased = {"owner_id": "zed"} if what == "owner" else {"memory_id": written["id"]}
    chunks = iter(org.compliance.call("POST", "exports", {}).streaming_content)
    start = next(chunks) + next(chunks)
    at_once(lambda: org.compliance.ok("POST", "erasures", erased))

    data = start + b"".join(chunks)
    assert b"quinces" not in data
    assert what == "memory" or b'"zed"' not in data
    assert imported(outsider, data)["outcomes"] == {"restored": 1}
