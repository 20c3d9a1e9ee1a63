"""The log is changed here as somebody with the database's admin role could change it."""

import json
import shutil
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from django.conf import settings
from django.db import DatabaseError, connection, connections

from audit import checkpoint_files, pending_entries, sealed_log
from audit.chain import Checkpoint
from memories import tasks
from memories.actions.compliance.seals import log_of
from tests.support.cast import OWNER, as_admin_role
from tests.support.installed import storing
from tests.support.parallel import at_once

COLUMNS = "organization_id, at, event, actor_kind, details"
COPY = (
    f"INSERT INTO audit_entry (id, {COLUMNS}) SELECT %s, {COLUMNS} FROM audit_entry WHERE id = %s"
)


@pytest.fixture(autouse=True)
def small_and_impatient(monkeypatch):
    monkeypatch.setattr(sealed_log, "BATCH", 4)
    monkeypatch.setattr(pending_entries, "PATIENCE_SECONDS", 0.05)


def verify(org):
    return org.compliance.ok("POST", "audit/verify")


def first_problem(org):
    """Asks twice, since the first verification's sealing must not mend anything."""
    found = verify(org)
    assert not found["intact"]
    assert verify(org)["problems"] == found["problems"]
    return found["problems"][0]["fault"], found["problems"][0]["entry"]


def ids_of(org):
    return sorted(entry["id"] for entry in org.compliance.listed("audit"))


def draw_id():
    return as_admin_role("SELECT nextval('audit_entry_id_seq')")[0][0]


@pytest.fixture
def sealed(org):
    org.agent.write_all([f"Note {n}" for n in range(4)])
    org.gap = draw_id()
    org.agent.write_all([f"Note {n}" for n in range(4, 8)])
    org.ids = ids_of(org)
    assert verify(org)["entries"] == len(org.ids)
    return org


@contextmanager
def open_writer(org):
    other = connections.create_connection("admin")
    other.set_autocommit(False)
    try:
        with other.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO audit_entry ({COLUMNS}) "
                "VALUES (%s, now(), 'key.created', 'operator', '{}') RETURNING id",
                [org.id],
            )
            yield other, cursor.fetchone()[0]
    finally:
        other.close()


def test_the_log_stays_intact_through_writes_and_erasures(sealed, outsider):
    outsider.agent.write("Theirs.")
    sealed.host.delete(sealed.agent.write("Brief."), hard=True)
    sealed.compliance.ok("POST", "erasures", {"owner_id": OWNER})
    found = verify(sealed)
    assert (found["intact"], found["entries"], found["unsealed"]) == (True, len(ids_of(sealed)), 0)
    assert sealed.compliance.ok("GET", "audit/seal")["head"] == found["head"]


def test_the_scheduled_task_seals(org, monkeypatch):
    monkeypatch.setattr(tasks, "for_each_organization", lambda action: action(org.operator))
    assert org.compliance.ok("GET", "audit/seal")["unsealed"] == len(ids_of(org))
    tasks.seal_audit_log()
    assert org.compliance.ok("GET", "audit/seal")["unsealed"] == 0


@pytest.mark.parametrize(
    "change",
    [
        "at = at + interval '1 microsecond'",
        "at = 'infinity'",
        "event = 'memory.held'",
        "actor_kind = 'system'",
        "actor_id = NULL",
        "owner_ref = gen_random_uuid()",
        "namespace_id = 0",
        "memory_id = NULL",
        "version = 9",
        """details = '{"n": 1e999}'""",
    ],
)
def test_an_edit_of_any_column_is_named(sealed, change):
    as_admin_role(f"UPDATE audit_entry SET {change} WHERE id = ANY(%s)", [sealed.ids[6:8]])
    assert first_problem(sealed) == ("changed", sealed.ids[6])


@pytest.mark.parametrize("place", [0, 3, 5, -1])
def test_a_dropped_entry_is_named(sealed, place):
    as_admin_role("DELETE FROM audit_entry WHERE id = %s", [sealed.ids[place]])
    assert first_problem(sealed) == ("missing", sealed.ids[place])


@pytest.mark.parametrize("where", ["before", "between", "beyond"])
def test_an_inserted_entry_is_named(sealed, where):
    new = {"before": -sealed.gap, "between": sealed.gap, "beyond": sealed.gap + 10**9}[where]
    as_admin_role(COPY, [new, sealed.ids[0]])
    assert first_problem(sealed) == ("inserted", new)
    as_admin_role("DELETE FROM audit_entry WHERE id = %s", [new])


def test_swapped_entries_are_named(sealed):
    one, other = sealed.ids[5], sealed.ids[9]
    for old, new in ((one, -one), (other, one), (-one, other)):
        as_admin_role("UPDATE audit_entry SET id = %s WHERE id = %s", [new, old])
    assert first_problem(sealed) == ("changed", one)


def test_a_cut_tail_stays_found_while_sealing_goes_on(sealed):
    as_admin_role("DELETE FROM audit_entry WHERE id = ANY(%s)", [sealed.ids[4:]])
    as_admin_role("DELETE FROM audit_seal WHERE organization_id = %s AND number > 1", [sealed.id])
    sealed.agent.write("Afterwards.")
    assert first_problem(sealed) == ("missing", sealed.ids[4])
    assert verify(sealed)["unsealed"] == 0


def test_a_recomputed_chain_is_found_with_or_without_its_files(sealed, monkeypatch):
    as_admin_role("UPDATE audit_entry SET version = 9 WHERE id = %s", [sealed.ids[6]])
    as_admin_role("DELETE FROM audit_seal WHERE organization_id = %s", [sealed.id])
    real = Path(checkpoint_files.storage().location)
    with storing(CHECKPOINT_STORAGE=real / "forged"), monkeypatch.context() as forger:
        forger.setattr(settings, "SIGNING_KEY", "not the real one")
        assert verify(sealed)["intact"]
    assert first_problem(sealed) == ("changed", sealed.ids[6])

    shutil.copytree(real / f"forged/{sealed.id}", real / str(sealed.id), dirs_exist_ok=True)
    assert first_problem(sealed) == ("false_checkpoint", sealed.ids[0])


def test_checkpoints_that_were_taken_away_are_missed_and_not_made_again(sealed):
    shutil.rmtree(checkpoint_files.storage().path(str(sealed.id)))
    sealed.agent.write("Afterwards.")
    assert first_problem(sealed) == ("no_checkpoint", sealed.ids[0])


def test_a_changed_seal_is_found(sealed):
    change = "UPDATE audit_seal SET head = '' WHERE organization_id = %s AND number = 2"
    as_admin_role(change, [sealed.id])
    assert first_problem(sealed) == ("false_seal", sealed.ids[4])


def test_a_crash_between_a_checkpoint_and_its_seal_does_no_harm(sealed):
    checkpoint = Checkpoint.after(log_of(sealed.id).tip(), sealed.id)
    checkpoint_files.add(sealed.id, checkpoint.number, checkpoint.signed())
    sealed.agent.write("Afterwards.")
    assert (verify(sealed)["intact"], verify(sealed)["entries"]) == (True, len(ids_of(sealed)))


@pytest.mark.parametrize("ending", ["commit", "rollback"])
def test_an_open_transaction_holds_nothing_up_and_may_end_either_way(sealed, ending):
    with open_writer(sealed) as (writer, late):
        for batch in range(2):
            sealed.agent.write_all([f"Later {batch} {n}" for n in range(5)])
            found = verify(sealed)
            assert (found["intact"], found["entries"]) == (True, len(ids_of(sealed)))
        getattr(writer, ending)()
    assert log_of(sealed.id).verify().intact  # before the late entry is sealed
    found = verify(sealed)
    assert (found["intact"], found["entries"], found["unsealed"]) == (True, len(ids_of(sealed)), 0)

    if ending == "commit":
        as_admin_role("DELETE FROM audit_entry WHERE id = %s", [late])
        assert first_problem(sealed) == ("missing", late)
    else:
        as_admin_role(COPY, [late, sealed.ids[0]])
        assert first_problem(sealed) == ("inserted", late)


def test_writers_and_sealers_at_once(sealed):
    def work(n):
        for step in range(5):
            sealed.agent.write(f"Step {step}", owner_id=f"owner-{n}")
            assert verify(sealed)["problems"] == []

    at_once(*(partial(work, n) for n in range(4)))
    assert verify(sealed)["entries"] == len(ids_of(sealed))


@pytest.mark.parametrize("statement", ["UPDATE audit_seal SET head = ''", "DELETE FROM audit_seal"])
def test_the_applications_role_cannot_rewrite_seals(org, statement):
    with pytest.raises(DatabaseError, match="permission denied"), org.rows():
        connection.cursor().execute(statement)


def test_staff_of_some_namespaces_may_not_verify_or_export_the_whole(org):
    limited = org.key("compliance", namespaces=["crm"])
    assert limited.status("POST", "audit/verify") == 403
    assert limited.status("GET", "audit/sealed.jsonl") == 403
    assert "/audit/verify" not in org.signed_in("compliance", namespaces=["crm"]).get("/audit").text


def test_a_checkpoint_holds_only_ids_hashes_and_times(sealed):
    assert set(json.loads(checkpoint_files.read(sealed.id, 1))) == {
        *("kind", "organization", "number", "at", "previous", "head", "through", "settled"),
        *("ids", "marks", "restores", "public_key", "signature"),
    }
