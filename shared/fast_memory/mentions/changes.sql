-- name: insert
INSERT INTO ties AS t (user_id, position, memory_id, kind, starts, ends, fact_key, outdated_at, holds_again_at,
    sensitive, flagged, agent_id, space, lent_position, name)
SELECT :user_id, position, memory_id, kind, starts, ends, fact_key, outdated_at, holds_again_at, sensitive, flagged, agent_id,
    space, lent_position, concat_ws(' ', memory_id, kind, starts)
FROM json_populate_recordset(CAST(NULL AS ties), :rows)
ON CONFLICT (user_id, position, name) DO NOTHING;

-- name: move
WITH moved AS (DELETE FROM ties WHERE user_id = :user_id AND memory_id = :old_id RETURNING *)
INSERT INTO ties (user_id, position, memory_id, kind, starts, ends, sensitive, flagged, name)
SELECT :user_id, position, heir, kind, starts, ends, sensitive, flagged, concat_ws(' ', heir, kind, starts)
FROM moved, CAST(:new_id AS text) AS heir ON CONFLICT DO NOTHING;

-- name: drop
DELETE FROM ties WHERE user_id = :user_id AND memory_id = ANY(:ids) AND (CAST(:kind AS text) IS NULL OR kind = :kind);

-- name: follow
UPDATE ties t SET fact_key = f.fact_key, outdated_at = f.outdated_at, sensitive = f.sensitive, flagged = f.flagged,
    agent_id = f.agent_id
FROM json_to_recordset(:rows) AS f (
    id text, fact_key text, outdated_at timestamptz, sensitive boolean, flagged boolean, agent_id text
)
WHERE t.user_id = :user_id AND t.memory_id = ANY(ARRAY(SELECT fact ->> 'id' FROM json_array_elements(:rows) AS fact))
    AND t.memory_id = f.id;

-- name: follow_earlier_wordings
-- A version that was only put in other words, or whose value came back, holds for as long as the fact does.
WITH ended AS (
    SELECT worded.id, min(f.outdated_at) AS outdated_at
    FROM json_to_recordset(:rows) AS f (slot text, outdated_at timestamptz), LATERAL (
        SELECT id FROM memories WHERE user_id = :user_id AND slot = f.slot AND status IN ('superseded', 'retired')
            AND ended_at <= f.outdated_at ORDER BY ended_at DESC LIMIT 100
    ) worded GROUP BY worded.id
), outdated AS (
    UPDATE ties t SET outdated_at = coalesce(t.outdated_at, ended.outdated_at), holds_again_at = NULL FROM ended
    WHERE t.user_id = :user_id AND t.memory_id = ANY(ARRAY(SELECT id FROM ended)) AND t.memory_id = ended.id
        AND (t.outdated_at IS NULL OR t.holds_again_at <= ended.outdated_at)
    RETURNING t.position, ended.outdated_at
)
UPDATE conversations c SET summary_until = least(c.summary_until, o.outdated_at) FROM outdated o, LATERAL (
    SELECT session_id FROM messages WHERE user_id = :user_id AND position = o.position LIMIT 1
) m WHERE c.user_id = :user_id AND c.session_id = m.session_id AND c.summary_through >= o.position;

-- name: hold_again
-- Vegetarian, then not, then vegetarian again: what was said the first time is true once more.
WITH back AS (
    SELECT earlier.id, f.since FROM json_to_recordset(:rows) AS f (slot text, value text, since timestamptz), LATERAL (
        SELECT id FROM memories WHERE user_id = :user_id AND slot = f.slot AND status IN ('superseded', 'retired')
            AND expires_at IS NULL AND (lower(value #>> '{}') = lower(f.value) OR (
                -- "black coffee" is "black" again, if the earlier content had the other word.
                string_to_array(lower(value #>> '{}'), ' ') <@ string_to_array(lower(f.value), ' ')
                AND string_to_array(lower(f.value), ' ') <@ string_to_array(lower(content), ' ')
            )) OFFSET 0
    ) earlier
)
UPDATE ties t SET holds_again_at = back.since FROM back
WHERE t.user_id = :user_id AND t.memory_id = ANY(ARRAY(SELECT id FROM back)) AND t.memory_id = back.id;

-- name: outdate_summaries
-- A summary may have a value from a sentence that is not tied to the fact. Writing it again costs only tokens.
UPDATE conversations SET summary_until = :now WHERE user_id = :user_id AND summary IS NOT NULL
    AND EXISTS (SELECT FROM unnest(CAST(:values AS text[])) AS ended (value) WHERE strpos(lower(summary), ended.value) > 0);

-- name: check_summaries
-- A summary lasts until a sentence that it covers is outdated. One that covers a sentence which is now hidden is dropped.
WITH covered AS (
    SELECT m.session_id, min(t.position) FILTER (WHERE t.sensitive OR t.flagged OR t.agent_id IS DISTINCT FROM m.agent_id
            AND t.agent_id IS NOT NULL) AS first_hidden,
        min(t.position) FILTER (WHERE t.outdated_at IS NOT NULL AND t.kind IN ('source', 'echo')) AS first_outdated,
        min(t.outdated_at) FILTER (WHERE t.kind IN ('source', 'echo')) AS outdated_at
    FROM ties t, LATERAL (SELECT session_id, agent_id FROM messages WHERE user_id = :user_id AND position = t.position LIMIT 1) m
    WHERE t.user_id = :user_id AND t.memory_id = ANY(:ids) GROUP BY m.session_id
)
UPDATE conversations c SET
    summary = CASE WHEN first_hidden <= summary_through THEN NULL ELSE summary END,
    summary_through = CASE WHEN first_hidden <= summary_through THEN -1 ELSE summary_through END,
    summary_until = CASE WHEN first_outdated <= summary_through THEN least(summary_until, outdated_at) ELSE summary_until END
FROM covered
WHERE c.user_id = :user_id AND c.session_id = covered.session_id AND least(first_hidden, first_outdated) <= summary_through;
