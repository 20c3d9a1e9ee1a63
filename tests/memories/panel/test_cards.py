from memories.db import sql
from memories.models import Session
from memories.panel import cards
from tests.support.cast import as_admin_role


def test_a_memory_finds_its_conversation_without_reading_the_others(org):
    for n in range(200):
        org.agent.post("Hello", session_id=f"chat-{n}")
    org.agent.write_all(
        {"content": f"Note {n}.", "source": {"session_id": f"chat-{n}"}} for n in range(10)
    )
    for n in range(200):  # so that the planner expects an owner to have few sessions
        org.agent.post("Hello", owner_id=f"other-{n}")
    as_admin_role("ANALYZE")
    read = """SELECT idx_tup_fetch + seq_tup_read FROM pg_stat_xact_user_tables
        WHERE relname = 'memories_session'"""
    with org.rows():
        [(before,)] = sql.run(read)
        found = [memory.conversation for memory in cards.memories(org.operator)]
        [(after,)] = sql.run(read)
        named = Session.objects.filter(id__in=found).values_list("external_id", flat=True)
        assert set(named) == {f"chat-{n}" for n in range(10)}
    assert 0 < after - before <= 2 * len(found)
