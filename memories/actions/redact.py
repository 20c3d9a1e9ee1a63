"""An erased memory's words must not live on in the conversation that they came from."""

from collections.abc import Collection
from uuid import UUID

from memories import sql

# The message; what followed it before the user spoke again, which often says it back; a
# conclusion that it confirmed; and any other turn of the session that has the very words.
_REDACT = """
    WITH quoted AS (
        SELECT message.session_id, message.number - (source.origin = 'confirmed')::int AS first,
            (SELECT min(number) FROM memories_message
             WHERE session_id = message.session_id AND number > message.number AND role = 'user'
            ) AS next_turn,
            lower(rtrim(version.content, '.。!！')) AS words
        FROM memories_version version
        JOIN memories_source source ON source.version_id = version.id
        JOIN memories_session session
            ON session.shelf_id = version.shelf_id AND session.external_id = source.session_id
        JOIN memories_message message
            ON message.session_id = session.id AND message.external_id = source.message_id
        WHERE version.memory_id = ANY(%s::uuid[])
    ), blanked AS (
        UPDATE memories_message message SET content = '', salience = 0
        FROM quoted
        WHERE message.session_id = quoted.session_id AND (
            message.number >= first AND coalesce(message.number < next_turn, true)
            OR length(words) > 3 AND strpos(lower(message.content), words) > 0)
    )
    UPDATE memories_session
    SET summary = '', summarized_through = 0, redactions = redactions + 1
    WHERE id IN (SELECT session_id FROM quoted)
"""


def redact_transcripts(memory_ids: Collection[UUID]) -> None:
    sql.run(_REDACT, [list(memory_ids)])
