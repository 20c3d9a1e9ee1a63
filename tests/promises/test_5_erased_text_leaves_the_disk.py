import random
import secrets
import shutil
import string
import struct

import pytest
from django.conf import settings
from django.db import DataError, connection
from django.utils import timezone
from django_q.models import Task

from memories.models import IndexEntry
from memoryhub.scrub import tables
from memoryhub.scrub.run import scrub_now
from tests.promises.test_5_text_lives_only_in_registered_tables import plant
from tests.support.cast import as_admin_role, user
from tests.support.disk import dump, file_of, files_holding


def letters(count):
    """A compressor finds nothing to shorten in them, so they reach the disk as they are."""
    return "".join(random.SystemRandom().sample(string.ascii_letters, count))


def plant_long_texts(org, owner_id):
    """One that is compressed in its row, one compressed into TOAST, and one moved there whole."""
    # Compression puts a byte of its own after every eight, so a longer mark would be split.
    marks = {name: letters(8) for name in ("compressed", "compressed in toast", "toast")}
    noise = secrets.token_hex(4_000)
    texts = [
        f"{marks['compressed']} {'la ' * 2_000}end",
        f"{marks['compressed in toast']} {'la ' * 3_000} {noise}",
        f"{marks['toast']} {noise}",
    ]
    org.agent.post(*map(user, texts), owner_id=owner_id, session_id="long")
    stored = as_admin_role(
        """SELECT pg_column_compression(content) IS NOT NULL,
            pg_column_toast_chunk_id(content) IS NOT NULL
        FROM memories_message WHERE content = ANY(%s) ORDER BY number""",
        [texts],
    )
    assert stored == [(True, False), (True, True), (False, True)]
    return marks


def plant_outside_tables(marker):
    """In the server's log, in a failed task's record, and in a copy that a crash left behind."""
    with pytest.raises(DataError):
        connection.cursor().execute("SELECT %s::integer", [marker])
    now = timezone.now()
    Task.objects.create(id=marker[:4], started=now, stopped=now, success=False, func=marker)
    as_admin_role("CHECKPOINT")
    owners = settings.DATA_DIR / file_of("memories_owner")
    shutil.copy(owners, owners.with_name("4000000000"))


def derived_from(org, written):
    with org.rows():
        entry = IndexEntry.objects.get(version__memory_id=written["id"])
    vector = struct.pack("=8f", *entry.vector[:8])
    return {"vector": vector, "term hashes": bytes(entry.analysis)}


@pytest.mark.parametrize("small_bytes", [2**40, -1], ids=["locked", "online"])
def test_no_byte_of_an_erased_owner_is_left_in_the_data_folder(
    org, monkeypatch, small_bytes, judging
):
    monkeypatch.setattr(tables, "SMALL_BYTES", small_bytes)
    marker, kept = f"quince{letters(8).lower()}", letters(14)
    org.agent.write(f"Stays: {kept}", owner_id=kept)
    plant(org, marker, judging)
    marks = {"marker": marker} | plant_long_texts(org, marker)
    written = org.agent.write(f"Lives in {letters(9)} by {letters(9)}.", owner_id=marker)
    needles = {name: mark.encode() for name, mark in marks.items()}
    as_admin_role("ANALYZE")
    sampled = "SELECT tablename, attname FROM pg_stats s WHERE strpos(s::text, %s) > 0"
    assert not as_admin_role(sampled, [marker])
    # As in a database that was analysed before its text columns were left out.
    as_admin_role("ALTER TABLE memories_owner ALTER external_id SET STATISTICS 10000")
    as_admin_role("ANALYZE memories_owner")
    as_admin_role("ALTER TABLE memories_owner ALTER external_id SET STATISTICS 0")
    assert as_admin_role(sampled, [marker])

    dumped = dump()
    assert all(needle in dumped for needle in needles.values())
    traces = needles | derived_from(org, written)
    assert set(files_holding(traces)) == set(traces)

    org.compliance.ok("POST", "erasures", {"owner_id": marker})

    dumped = dump()
    assert not any(needle in dumped for needle in needles.values())
    plant_outside_tables(marker)
    found = files_holding(traces)
    assert set(found) == set(traces)
    places = {file_of("memories_version"), file_of("owner_external_id"), "postgres.log"}
    assert places < found["marker"]
    assert any("pg_wal" in path for path in found["marker"])

    scrub = scrub_now()

    assert (scrub.status, scrub.unreached) == ("finished", [])
    assert set(files_holding(traces | {"kept": kept.encode()})) == {"kept"}
    assert not as_admin_role(sampled, [marker])
    assert org.agent.recalled(kept, owner_id=kept) == [f"Stays: {kept}"]


def test_nor_of_one_memory_or_conversation_whose_owner_stays(org):
    memory, said = letters(14), letters(14)
    needles = {"memory": memory.encode(), "said": said.encode()}
    written, _ = org.agent.write_all([f"Has a cat called {memory}.", "Likes tea."])
    org.agent.post(f"Hello, {said}")
    org.host.delete(written, hard=True)
    org.agent.ok("DELETE", "messages?owner_id=u1&session_id=chat-1")
    assert set(files_holding(needles)) == set(needles)

    scrub_now()

    assert files_holding(needles) == {}
    assert org.agent.contents() == ["Likes tea."]
