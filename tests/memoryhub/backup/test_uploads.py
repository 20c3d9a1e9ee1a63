"""Imported files in a bucket, through erasure, backup and restore."""

from types import SimpleNamespace

import pytest

from tests.support.cast import Org, tables_holding
from tests.support.installed import command, installed_in, storing
from tests.support.transfer import finish, imported, sheet, upload


@pytest.fixture
def here(migrated, s3, tmp_path, monkeypatch):
    monkeypatch.setattr("django.conf.settings.IMPORT_FILE_DAYS", 30)
    place = s3.new_place()
    with installed_in(tmp_path, migrated, **place):
        yield SimpleNamespace(org=Org(), place=place, file=tmp_path / "backup")


def holds(s3, place, word):
    return any(word in data for data in s3.objects(place).values())


def erase(org, owner_id):
    return org.admin.ok("POST", "erasures", {"owner_id": owner_id})


def test_a_restore_brings_files_to_a_new_bucket_but_none_that_was_erased(here, s3):
    org = here.org
    kept = imported(org, tea := sheet("Likes tea."))
    waiting = upload(org, sheet("Keeps bees."))
    imported(org, sheet("Owns a hovercraft.", owner_id="leaver"))
    upload(org, sheet("Owns a zeppelin.", owner_id="newcomer"))  # of whom the backup has no row
    command("backup", here.file)
    for owner_id, word in [("leaver", b"hovercraft"), ("newcomer", b"zeppelin")]:
        assert holds(s3, here.place, word)
        assert erase(org, owner_id)["counts"]["uploads"] == 1
        assert not holds(s3, here.place, word)

    with storing(**(new := s3.new_place())):
        command("restore", here.file, "--yes", "--ledger", f"{here.place['STORAGE']}/ledger")
        assert not holds(s3, new, b"hovercraft") and not holds(s3, new, b"zeppelin")
        assert not tables_holding("hovercraft")
        assert org.admin.call("GET", f"imports/{kept['id']}/file").getvalue() == tea
        finish(org, org.admin.ok("POST", f"imports/{waiting['id']}/start"))
        assert org.agent.contents() == ["Keeps bees.", "Likes tea."]
        assert org.admin.ok("POST", "audit/verify")["intact"]


def test_a_restore_drops_later_files_and_keeps_what_a_later_hold_withheld(here, s3):
    org = here.org
    run = imported(org, sheet("Owns a hovercraft.", owner_id="leaver"))
    command("backup", here.file)
    org.admin.ok("POST", "legal-holds", {"owner_id": "leaver"})
    erase(org, "leaver")
    upload(org, sheet("Owns a zeppelin."))

    command("restore", here.file, "--yes")
    assert holds(s3, here.place, b"hovercraft") and not holds(s3, here.place, b"zeppelin")
    assert org.admin.status("GET", f"imports/{run['id']}/file") == 404
    [hold] = org.admin.listed("legal-holds")
    org.admin.ok("DELETE", f"legal-holds/{hold['id']}")
    assert not holds(s3, here.place, b"hovercraft")
    command("restore", here.file, "--yes")
    assert not holds(s3, here.place, b"hovercraft") and not org.admin.listed("legal-holds")


def test_an_erasure_that_cannot_reach_a_file_or_the_ledger_changes_nothing(here, s3):
    imported(here.org, sheet("Owns a hovercraft.", owner_id="leaver"))
    for setting in ("FILE_STORAGE", "LEDGER_STORAGE"):
        with storing(**{setting: "s3://missing"}):
            assert here.org.admin.status("POST", "erasures", {"owner_id": "leaver"}) == 503
        assert holds(s3, here.place, b"hovercraft") and tables_holding("hovercraft")
