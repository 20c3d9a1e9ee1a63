-- A change here needs a migration that runs this file again.

-- Reads what `POST context` needs of a session, and logs a key's read of it, in one round trip.
--
-- It answers NULL if there is no such session in the namespaces given (NULL stands for all). The
-- turns come newest first: those within `budget` tokens, and at least `least_turns`, and back to
-- the user's last one. If there are older ones, the weightiest of them follow, from either side of
-- what has been summarized. It runs as the caller, under row-level security.
CREATE OR REPLACE FUNCTION memories_read_session(
    organization bigint, owner_name text, space_name text, folded_space_name text,
    session_name text, namespaces bigint[], budget bigint, least_turns int, most_turns int,
    most_lines int, opening int, read_id uuid, reading_key uuid
) RETURNS json LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off
-- Or the planner, which cannot know a session's length, sorts all of its turns to find a few.
SET enable_sort = off
AS $$
DECLARE
    whose uuid;
    talk record;
    turn record;
    turns json[] := '{}';
    spent bigint := 0;
    oldest int;
    asked boolean := false;
    has_older boolean := false;
    weightiest json;
BEGIN
    PERFORM set_config('memoryhub.organization', organization::text, true);
    -- The name may be an alias. Under row-level security, a join on `coalesce` could use no index.
    SELECT coalesce(merged_into_id, id) INTO whose FROM memories_owner
    WHERE organization_id = organization AND external_id = owner_name;
    SELECT session.*, shelf.owner_id, shelf.namespace_id INTO talk
    FROM (SELECT * FROM memories_shelf WHERE owner_id = whose AND NOT withheld OFFSET 0) shelf
    JOIN memories_session session ON session.shelf_id = shelf.id
    WHERE session.external_id = session_name
        AND (namespaces IS NULL OR shelf.namespace_id = ANY(namespaces))
        -- The exact spelling comes first, as in the lookup on `Namespace.name`.
        AND shelf.namespace_id = coalesce(
            (SELECT id FROM memories_namespace
                WHERE organization_id = organization AND name = space_name),
            (SELECT id FROM memories_namespace
                WHERE organization_id = organization AND folded_name = folded_space_name LIMIT 1));
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;

    -- The condition is `DIALOGUE`.
    FOR turn IN
        SELECT * FROM memories_message
        WHERE session_id = talk.id AND number <= talk.last_number
            AND role IN ('user', 'assistant') AND content <> ''
        ORDER BY number DESC
    LOOP
        spent := spent + turn.tokens;
        has_older := cardinality(turns) >= most_turns
            OR spent > budget AND cardinality(turns) >= least_turns AND asked;
        EXIT WHEN has_older;
        oldest := turn.number;
        asked := asked OR turn.role = 'user';
        turns := turns || json_build_array(
            turn.salience, turn.number, turn.speaker, turn.role, turn.content, turn.tokens,
            turn.external_id, turn.speaker_owner_id, turn.at, turn.utc_offset);
    END LOOP;

    IF has_older THEN
        SELECT json_agg(json_build_array(salience, number, speaker, role, left(content, opening)))
        INTO weightiest
        FROM (VALUES (talk.summarized_through, oldest),
            (0, least(talk.summarized_through + 1, oldest))) span(after, before)
        CROSS JOIN LATERAL (
            SELECT * FROM memories_message
            WHERE session_id = talk.id AND salience > 0 AND number > after AND number < before
            ORDER BY salience DESC, number DESC LIMIT most_lines) older
        WHERE before > after + 1;
    END IF;

    IF reading_key IS NOT NULL THEN
        -- Nothing is answered before the recall that follows has committed, which also flushes
        -- this row to disk. So a request waits for the disk once.
        PERFORM set_config('synchronous_commit', 'off', true);
        INSERT INTO memories_recall (
            id, organization_id, kind, at, actor_kind, actor_id, owner_ref, asked,
            session_id, namespace_id)
        VALUES (
            read_id, organization, 'read', now(), 'key', reading_key, talk.owner_id, false,
            talk.id, talk.namespace_id);
    END IF;
    RETURN json_build_array(
        to_json(turns), has_older, coalesce(weightiest, '[]'), talk.summary,
        talk.summarized_through, talk.state, talk.state_version, talk.state_expires_at);
END
$$;
