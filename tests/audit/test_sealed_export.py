import json

import pytest
from django.conf import settings

from audit import log, sealed_export, sealed_log, signing
from tests.support.cast import as_admin_role
from tests.support.processes import Installation


@pytest.fixture
def lines(org, monkeypatch):
    """The heading, then a checkpoint at 1, 6, 11 and 16, each with four entries but the last."""
    monkeypatch.setattr(sealed_log, "BATCH", 4)
    org.agent.write_all([f"Note {n}" for n in range(9)])
    return download(org)


def download(org):
    body = org.compliance.call("GET", "audit/sealed.jsonl").getvalue()
    return [json.loads(line) for line in body.splitlines()]


def check(lines):
    texts = [line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines]
    return sealed_export.check(texts, signing.public_key()).found


def test_an_export_is_whole_and_ends_with_its_own_entry(org, lines):
    found = check(lines)
    assert (found.intact, found.entries) == (True, len(org.compliance.listed("audit")))
    assert lines[-1]["event"] == "audit.exported"


# What is done to the lines, what is found, and which of the original lines it names.
CHANGES = {
    "edit": (lambda s: [*s[:8], s[8] | {"version": 9}, *s[9:]], "changed", 8),
    "new field": (lambda s: [*s[:8], s[8] | {"note": ""}, *s[9:]], "changed", 8),
    "garble": (lambda s: [*s[:8], b"\xff{", *s[9:]], "missing", 8),
    "drop": (lambda s: s[:8] + s[9:], "missing", 8),
    "repeat": (lambda s: [*s[:8], s[3], *s[8:]], "inserted", 3),
    "append": (lambda s: [*s, s[3]], "inserted", 3),
    "reorder": (lambda s: [*s[:8], s[9], s[8], *s[10:]], "reordered", 8),
    "cut": (lambda s: s[:9], "missing", 9),
    "cut at a checkpoint": (lambda s: s[:11], "no_checkpoint", 12),
    "drop a stretch": (lambda s: s[:1] + s[6:], "false_checkpoint", 7),
    "drop a checkpoint": (lambda s: s[:1] + s[2:], "no_checkpoint", 2),
    "recompute": (lambda s: [*s[:6], s[6] | {"head": "00" * 32}, *s[7:]], "false_checkpoint", 7),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_changed_export_fails(lines, name):
    change, fault, line = CHANGES[name]
    first = check(change(lines)).problems[0]
    assert first.fault in ({"changed", fault} if name == "garble" else {fault})
    assert first.entry == lines[line]["id"]


def test_the_database_and_the_file_spell_an_odd_entry_alike(org):
    details = {"zz": [1.5, 1e21, {"b": None, "aa": True}], "名": '"details":null\n\x1f\x7f\\/é😀'}
    with org.rows():
        log.record(org.operator, '"details":null\t\x01\x7f名/', **details)
    assert check(download(org)).intact


def test_an_export_of_a_changed_log_fails(org, lines):
    as_admin_role("DELETE FROM audit_entry WHERE id = %s", [lines[8]["id"]])
    assert check(download(org)).problems[0].entry == lines[8]["id"]


def test_a_chain_signed_anew_by_another_key_is_refused(org, lines, monkeypatch):
    with monkeypatch.context() as forger:
        forger.setattr(settings, "SIGNING_KEY", "not the real one")
        forged = download(org)
    with pytest.raises(sealed_export.Unusable, match="not signed with that key"):
        check(forged)


def test_the_plain_export_is_not_taken_for_a_sealed_one(org):
    with pytest.raises(sealed_export.Unusable, match="not a sealed export"):
        check(org.compliance.call("GET", "audit/export.jsonl").getvalue().splitlines())


def test_the_command_checks_with_no_database(org, lines, tmp_path):
    file = tmp_path / "audit.jsonl"
    command = ("audit", "check", file, "--key", signing.public_key())
    with Installation(tmp_path) as auditor:
        file.write_text("\n".join(map(json.dumps, lines)))
        assert "intact" in auditor.ok(*command)

        file.write_text("\n".join(map(json.dumps, lines[:-1])))
        done = auditor.run(*command)
        assert (done.returncode, f"Entry {lines[-1]['id']} " in done.stdout) == (1, True)
        assert not (auditor.data / "postgres").exists()
