"""An erased memory's words must not live on in the conversation that they came from."""

from collections.abc import Collection
from uuid import UUID

from memories import sql

# The message, and the assistant's turns on either side: one may have been confirmed, and the other
# often says it back.
_REDACT = """
    WITH quoted AS (
        SELECT message.session_id, message.number, source.origin
        FROM memories_version version
        JOIN memories_source source ON source.version_id = version.id
        JOIN memories_session session
            ON session.shelf_id = version.shelf_id AND session.external_id = source.session_id
        JOIN memories_message message
            ON message.session_id = session.id AND message.external_id = source.message_id
        WHERE version.memory_id = ANY(%s::uuid[])
    ), blanked AS (
        UPDATE memories_message message SET content = '', salience = 0, redacted = true
        FROM quoted
        WHERE message.session_id = quoted.session_id
            AND message.number BETWEEN quoted.number - (origin = 'confirmed')::int
                AND quoted.number + 1
            AND (message.number = quoted.number OR message.role = 'assistant')
    )
    UPDATE memories_session
    SET summary = '', summarized_through = 0, redactions = redactions + 1
    WHERE id IN (SELECT session_id FROM quoted)
"""


def redact_transcripts(memory_ids: Collection[UUID]) -> None:
    sql.run(_REDACT, [list(memory_ids)])
