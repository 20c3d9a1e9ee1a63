"""Backups of an external database, which is a second one in the tests' own cluster.

The commands run in this process, with its settings pointed at that installation.
"""

import io
import json
import os
import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from threading import Event
from uuid import uuid4

import pytest
from cryptography.exceptions import InvalidTag
from django.conf import settings
from django.core.management import CommandError
from django.db import DatabaseError, connections

from audit import signing
from memories.actions.compliance import ledger
from memoryhub.backup import archive, encryption, restore, unfinished
from tests.support.cast import OWNER, Org, as_admin_role, tables_holding
from tests.support.installed import command, installed_in, refusal
from tests.support.parallel import at_once
from tests.support.processes import Installation


@pytest.fixture
def here(migrated, tmp_path):
    """Backed up, after which one owner was erased and one memory written."""
    with installed_in(tmp_path / "here", migrated):
        org = Org()
        org.agent.say("记住，我平时喜欢简短回复")
        org.agent.write("Owns a hovercraft.\t\\N", owner_id="leaver")
        org.admin.listed("keys")
        org.file = tmp_path / "first.backup"
        command("backup", org.file)
        org.admin.ok("POST", "erasures", {"owner_id": "leaver"})
        org.agent.write("Written later.")
        yield org


def verify(org):
    return org.admin.ok("POST", "audit/verify")


def test_an_older_backup_comes_back_without_what_was_erased_since(here):
    sealed_before = verify(here)["entries"]
    indexes = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' ORDER BY 1"
    indexes_before = as_admin_role(indexes)
    assert "carried out again: 1" in command("restore", here.file, "--yes")

    assert as_admin_role(indexes) == indexes_before
    assert "简短" in here.agent.recalled("回复风格")[0]
    assert not tables_holding("hovercraft") and not tables_holding("Written later")
    here.agent.write("Written after the restore.")
    found = verify(here)
    assert found["intact"]
    kept = here.events().index("owner.erased")  # the first entry of the restore's own
    assert [each["entries_lost"] for each in found["restores"]] == [sealed_before - kept]
    assert list((settings.DATA_DIR / "checkpoints/replaced").rglob("*.json"))


def readable_in(path):
    """Every byte of a file, and whatever a decompressor makes of it from any place on."""
    raw = path.read_bytes()
    found = [raw]
    for start in range(len(raw)):
        with suppress(zlib.error):
            found.append(zlib.decompressobj(-15).decompress(raw[start : start + 2_000]))
    return b"".join(found)


def test_neither_a_backup_nor_the_draft_of_a_killed_one_can_be_read(here, tmp_path, monkeypatch):
    def keep_what_a_kill_would_leave(writer, manifest):
        [draft] = tmp_path.glob(".killed.*")
        shutil.copy(draft, tmp_path / "left")

    monkeypatch.setattr(archive.Writer, "finish", keep_what_a_kill_would_leave)
    command("backup", tmp_path / "killed")
    assert "简短".encode() not in readable_in(here.file) + readable_in(tmp_path / "left")
    assert b"Berlin" in readable_in(Path(__file__).parents[1] / "released/format-1.backup")


def test_a_member_of_any_size_comes_back_only_whole_and_under_its_name():
    def opened(name, stored):
        with encryption.decrypted(name, io.BytesIO(stored)) as member:
            return member.read()

    for plain in (b"", os.urandom(300_000)):
        stored = b"".join(encryption.encrypted("a", [plain[:10], plain[10:]]))
        assert opened("a", stored) == plain
        for name, spoilt in (("b", stored), ("a", stored[:-1])):
            with pytest.raises(InvalidTag):
                opened(name, spoilt)


def test_no_restore_hides_tampering(here, tmp_path):
    verify(here)
    [(last,)] = as_admin_role("DELETE FROM audit_entry WHERE event = 'owner.erased' RETURNING id")
    as_admin_role("DELETE FROM audit_seal WHERE number > 1")
    command("backup", tmp_path / "tampered.backup")

    for _ in range(2):
        command("restore", here.file, "--yes")
    assert [each["replaced_bad_entry"] for each in verify(here)["restores"]] == [last, None]
    assert f"failed at entry {last}" in command("audit", "verify")

    command("restore", tmp_path / "tampered.backup", "--yes")
    assert verify(here)["problems"][0]["entry"] == last
    with pytest.raises(CommandError, match="failed verification"):
        command("audit", "verify", "--org", here.name)


def test_a_backup_taken_amid_writes_is_consistent(here, tmp_path):
    done = Event()

    def write():
        while not done.is_set():
            here.agent.write(uuid4().hex, owner_id=uuid4().hex)
            verify(here)

    def back_up():
        try:
            command("backup", tmp_path / "busy.backup")
        finally:
            done.set()

    at_once(write, back_up)
    command("restore", tmp_path / "busy.backup", "--yes")
    assert verify(here)["intact"]
    written = as_admin_role("SELECT count(*) FROM audit_entry WHERE event = 'memory.created'")
    assert as_admin_role("SELECT count(*) + 1 FROM memories_memory") == written  # one was erased


def test_a_crash_leaves_the_old_data_or_a_database_that_nothing_will_use(here, monkeypatch):
    def crash(*arguments):
        raise DatabaseError("the connection was lost")

    with monkeypatch.context() as early:
        early.setattr(unfinished, "mark", crash)
        assert "The restore failed" in refusal("restore", here.file, "--yes")
    assert "Written later." in here.agent.contents()

    with monkeypatch.context() as late:
        late.setattr(restore, "reapply_ledger", crash)
        assert "The restore failed" in refusal("restore", here.file, "--yes")
    assert tables_holding("hovercraft")
    assert "did not finish" in refusal("org", "list")
    assert "did not finish" in refusal("backup", here.file.with_name("second.backup"))

    command("restore", here.file, "--yes")
    assert not tables_holding("hovercraft")
    assert (verify(here)["intact"], len(verify(here)["restores"])) == (True, 1)


def repacked(source, change):
    output = io.BytesIO()
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(output, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return output.getvalue()


def with_manifest(source, sign=signing.signed, **changes):
    def change(name, data):
        if name != archive.MANIFEST:
            return data
        manifest = json.loads(data) | changes
        return json.dumps(sign({k: v for k, v in manifest.items() if k != "signature"}))

    return repacked(source, change)


def test_each_refusal_is_one_sentence_and_loses_nothing(here, tmp_path, monkeypatch):
    whole, bad = here.file.read_bytes(), tmp_path / "bad.backup"
    middle = len(whole) // 4
    for content, said in [
        (b"", "not a memoryhub backup"),
        (b"-- PostgreSQL database dump", "not a memoryhub backup"),
        (repacked(here.file, lambda name, data: b"other"), "not a memoryhub backup"),
        (whole[:-30], "cut short or damaged"),
        (whole[:middle] + bytes(200) + whole[middle + 200 :], "cut short or damaged"),
        (repacked(here.file, lambda _, data: data + b" "), "or damaged"),
        (with_manifest(here.file, sign=dict), "or damaged"),
        (with_manifest(here.file, format=3), "newer format"),
        (with_manifest(here.file, migrations=[["memories", "9999"]]), "or a newer one"),
    ]:
        bad.write_bytes(content)
        assert said in refusal("restore", bad, "--yes")

    with monkeypatch.context() as patch:
        patch.setattr(settings, "SIGNING_KEY", "another")
        assert "needs the signing key" in refusal("restore", here.file, "--yes")
    monkeypatch.setattr("sys.stdin", io.StringIO())
    assert "pass --yes" in refusal("restore", here.file)
    other = connections.create_connection("default")
    other.ensure_connection()
    assert "stop every server" in refusal("restore", here.file, "--yes")
    other.close()
    assert "exists already" in refusal("backup", here.file)
    assert "Cannot write" in refusal("backup", tmp_path / "nowhere/x.backup")
    assert "Written later." in here.agent.contents()
    assert verify(here)["restores"] == []


def test_only_the_ledger_that_saw_the_backup_will_do(here, tmp_path):
    shutil.move(own := ledger.storage().location, real := tmp_path / "real")
    assert "--without-ledger" in refusal("restore", here.file, "--yes")
    assert "another installation's" in refusal("restore", here.file, "--ledger", own)

    assert "not a folder" in refusal("restore", here.file, "--ledger", tmp_path / "nowhere")

    assert "may be back" in command("restore", here.file, "--yes", "--without-ledger")
    assert tables_holding("hovercraft")
    assert "--without-ledger" in refusal("restore", here.file, "--yes")
    command("restore", here.file, "--yes", "--ledger", real)
    assert not tables_holding("hovercraft")
    command("restore", here.file, "--yes")  # the ledger here has taken that one in
    assert not tables_holding("hovercraft")


def test_a_ledger_with_a_line_changed_or_missing_is_refused(here, tmp_path):
    here.admin.ok("POST", "erasures", {"owner_id": OWNER})
    whole = shutil.copytree(ledger.storage().location, tmp_path / "whole")
    [line] = (settings.DATA_DIR / "ledger/0").glob("2-*")
    line.write_bytes(line.read_bytes()[:-1])
    assert f"{line} is damaged" in refusal("restore", here.file, "--yes")
    line.unlink()
    assert "lacks line 2" in refusal("restore", here.file, "--yes")
    assert "carried out again: 2" in command("restore", here.file, "--yes", "--ledger", whole)


def test_a_new_machine_needs_only_the_file_two_secrets_and_the_ledger(here, tmp_path):
    arguments = ("restore", here.file, "--ledger", ledger.storage())
    with Installation(tmp_path / "new") as new:
        assert "needs the hash key and signing key" in new.run(*arguments).stderr
        (new.data / "secrets/hash_key").write_text(settings.HASH_KEY)
        (new.data / "secrets/signing_key").write_text(settings.SIGNING_KEY)
        assert "carried out again: 1" in new.ok(*arguments)
        assert f"{here.name}: intact" in new.ok("audit", "verify")
