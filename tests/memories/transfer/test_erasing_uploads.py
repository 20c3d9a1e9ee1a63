import pytest

from memories.actions.imports import control, receive, work
from memories.actions.maintenance.sweep import sweep
from memories.models import Memory, Upload
from tests.support.cast import OWNER, days_ago, tables_holding, user
from tests.support.transfer import (
    chat_log,
    finish,
    imported,
    post_form,
    sheet,
    skipped,
    stored_files,
    undone,
    upload,
    uploaded,
)


@pytest.fixture(autouse=True)
def _originals_are_kept(monkeypatch):
    monkeypatch.setattr("django.conf.settings.IMPORT_FILE_DAYS", 30)


@pytest.fixture
def marker(org):
    return f"quince{org.id}x"


def erase(org, **what):
    return org.compliance.ok("POST", "erasures", what)


def hold(org, owner_id):
    return org.compliance.ok("POST", "legal-holds", {"owner_id": owner_id})["id"]


def test_an_owner_who_is_only_in_a_preview_can_be_erased(org, marker):
    others = sheet("Likes tea.")
    imported(org, others)
    run = upload(org, sheet(marker, owner_id=marker), f"{marker}.csv")
    assert marker.encode() in stored_files(org)

    assert erase(org, owner_id=marker)["counts"]["uploads"] == 1
    assert (stored_files(org), tables_holding(marker)) == (others, set())
    assert org.admin.status("POST", f"imports/{run['id']}/start") == 409


def test_an_erased_owner_returns_from_neither_a_running_nor_a_repeated_import(
    org, marker, monkeypatch
):
    monkeypatch.setattr(work, "BATCH", 1)
    theirs = {"owner_id": marker, "content": f"Grows {marker}."}
    data = sheet(theirs, "Likes tea.", theirs | {"content": f"Sells {marker}."})
    run = upload(org, data, start=True)
    work.work(org.id, run["id"], seconds=0)
    erase(org, owner_id=marker)
    assert (finish(org, run)["stage"], stored_files(org)) == ("stopped", b"")

    again = imported(org, data)
    assert skipped(org, again) == [("row 2", "erased"), ("row 4", "erased")]
    assert org.agent.contents() == ["Likes tea."]
    assert (stored_files(org), tables_holding(marker)) == (b"", set())
    since = sheet("Is back.", owner_id=marker, occurred_at=days_ago(0))
    assert imported(org, since)["outcomes"] == {"created": 1}


def test_an_erasure_reaches_a_file_that_is_still_being_read(org, marker, monkeypatch):
    add = receive._Intake.add

    def add_then_erase(intake, part):
        add(intake, part)
        erase(org, owner_id=marker)

    monkeypatch.setattr(receive._Intake, "add", add_then_erase)
    response = post_form(org.admin, {"file": uploaded(sheet(marker, owner_id=marker))})
    assert (response.status_code, stored_files(org)) == (409, b"")


@pytest.mark.parametrize("what", ["memory", "session"])
def test_erasing_a_memory_or_a_session_takes_every_copy_of_the_file(org, marker, what):
    data = chat_log(user(f"I own a {marker}.", at=days_ago(3)))
    imported(org, data, owner_id=OWNER)
    upload(org, data, owner_id=OWNER)
    [memory] = org.agent.listed(f"memories?owner_id={OWNER}")
    session = {"owner_id": OWNER, "session_id": memory["source"]["session_id"]}

    erase(org, **session if what == "session" else {"memory_id": memory["id"]})
    assert stored_files(org) == b""
    assert skipped(org, imported(org, data, owner_id=OWNER)) == [("conversation 1", "erased")]
    assert (stored_files(org), tables_holding(marker)) == (b"", set())


def test_a_deleted_memory_stays_deleted_and_its_purge_takes_only_its_files(org, marker):
    others = sheet("Likes tea.")
    imported(org, others)
    imported(org, sheet(f"Grows {marker}."))
    org.agent.delete(org.agent.recall(marker)["results"][0])
    reworked = imported(org, sheet(f"Grows {marker}.", importance=0.9))
    assert skipped(org, reworked) == [("row 2", "suppressed")]

    org.backdate(Memory, "removed_at", 31)
    sweep(org.operator)
    assert (stored_files(org), tables_holding(marker)) == (others, set())


@pytest.mark.parametrize("erased", [OWNER, "u2"])
def test_a_legal_hold_keeps_the_file_out_of_use_until_it_is_lifted(org, marker, erased):
    data = sheet("Likes tea.", {"content": "Likes gin.", "owner_id": "u2"})
    run = imported(org, data, f"{marker}.csv")
    held = hold(org, OWNER)
    assert org.admin.status("DELETE", f"imports/{run['id']}/file") == 409

    erase(org, owner_id=erased)
    work.resume(org.operator)
    assert (stored_files(org), tables_holding(marker)) == (data, set())
    assert org.admin.status("GET", f"imports/{run['id']}/file") == 404
    org.compliance.ok("DELETE", f"legal-holds/{held}")
    assert stored_files(org) == b""


def test_undoing_under_a_hold_withholds_the_transcript(org, marker):
    run = imported(org, chat_log(user(f"Hello {marker}.")), owner_id=OWNER)
    held = hold(org, OWNER)
    assert undone(org, run)["stage"] == "undone"
    assert org.agent.listed(f"sessions?owner_id={OWNER}") == []
    assert tables_holding(marker) == {"memories_message"}
    org.compliance.ok("DELETE", f"legal-holds/{held}")
    assert (stored_files(org), tables_holding(marker)) == (b"", set())


def test_a_preview_is_kept_for_a_day_and_an_original_for_thirty(org):
    upload(org, sheet("Likes gin."))
    run = imported(org, data := sheet("Likes tea."))
    for days, left in ((2, data), (29, b"")):
        org.backdate(Upload, "expires_at", days)
        work.resume(org.operator)
        assert stored_files(org) == left
    assert undone(org, run)["stage"] == "undone"
    assert org.agent.contents() == []


def test_a_file_that_a_restored_database_does_not_know_is_removed(org):
    upload(org, sheet("Likes gin."))
    with org.rows():
        Upload.objects.all().delete()
    work.resume(org.operator)
    assert stored_files(org) == b""


def test_a_row_that_could_not_be_read_may_be_anybodys(org, marker):
    org.agent.write("Likes gin.", owner_id=marker)
    run = imported(org, sheet("Likes tea.") + f"{marker},Likes rum, a lot\n".encode())
    assert skipped(org, run) == [("row 3", "extra_cells")]
    erase(org, owner_id=marker)
    assert stored_files(org) == b""


def test_an_erasure_cuts_short_a_download_of_the_file(org, marker, monkeypatch):
    monkeypatch.setattr(control, "BLOCK_BYTES", 8)
    run = upload(org, data := sheet(marker, owner_id=marker))
    response = org.admin.call("GET", f"imports/{run['id']}/file")
    blocks = iter(response.streaming_content)
    next(blocks)
    erase(org, owner_id=marker)
    assert (list(blocks), int(response["Content-Length"])) == ([], len(data))
