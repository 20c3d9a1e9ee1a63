"""Attribute filters. Attributes are text, so the database applies them, not the cached index."""

from typing import Any

from psycopg.types.json import Jsonb

from memories.db import sql

_MATCHING = """
    SELECT uuid_send(version.id) FROM memories_version version
    WHERE shelf_id = ANY(%(shelves)s::bigint[]) AND attributes <> '{}' AND NOT EXISTS (
        SELECT FROM jsonb_each(%(wanted)s) AS wanted(name, value),
            LATERAL (SELECT version.attributes -> wanted.name) AS stored(value)
        WHERE NOT coalesce(
            stored.value = wanted.value
            OR stored.value @> jsonb_build_array(wanted.value)
            OR jsonb_path_exists(stored.value, 'lax $[*] ? (@ starts with $prefix)',
                jsonb_build_object('prefix', wanted.value -> 'prefix')),
            false))
"""


def with_attributes(shelf_ids: list[int], wanted: dict[str, Any]) -> set[bytes]:
    """The ids of the versions that match every filter. An attribute matches if it equals the wanted
    value, is a list that contains it, or starts with the given `prefix`."""
    return {row[0] for row in sql.run(_MATCHING, {"shelves": shelf_ids, "wanted": Jsonb(wanted)})}
