-- A look-up by a list is written as a LATERAL join with a LIMIT or OFFSET, here and in the other files. That makes it
-- one index probe for each item, even when the planner has no statistics and takes the user for a small one.

-- name: current
SELECT to_json(m) FROM unnest(CAST(:slots AS text[])) AS wanted (slot), LATERAL (
    SELECT * FROM memories WHERE user_id = :user_id AND slot = wanted.slot AND status IN ('active', 'flagged') LIMIT 1
) m;

-- name: earlier
-- The past versions of these slots that were being observed between the two times.
SELECT to_json(m) FROM unnest(CAST(:slots AS text[])) AS wanted (slot), LATERAL (
    SELECT * FROM memories WHERE user_id = :user_id AND slot = wanted.slot AND status IN ('superseded', 'retired')
        AND last_observed_at >= :earliest AND observed_at <= :latest OFFSET 0
) m;

-- name: by_ids
SELECT to_json(m) FROM unnest(CAST(:ids AS text[])) AS wanted (id),
    LATERAL (SELECT * FROM memories WHERE user_id = :user_id AND id = wanted.id LIMIT 1) m;

-- name: by_label
-- A label is the start of an id, and ids are hexadecimal.
SELECT to_json(m) FROM memories m WHERE user_id = :user_id AND id >= :label AND id < :label || 'g' AND status = 'active'
LIMIT 2;

-- name: versions
-- Every version of the facts that these ids belong to.
SELECT to_json(m) FROM (
    SELECT DISTINCT named.slot FROM unnest(CAST(:ids AS text[])) AS wanted (id),
        LATERAL (SELECT slot FROM memories WHERE user_id = :user_id AND id = wanted.id LIMIT 1) named
) facts, LATERAL (
    SELECT * FROM memories WHERE user_id = :user_id AND slot = facts.slot AND status IN ('active', 'flagged')
    UNION ALL
    SELECT * FROM memories WHERE user_id = :user_id AND slot = facts.slot AND status IN ('superseded', 'retired')
    OFFSET 0
) m;

-- name: by_keys
SELECT to_json(m) FROM unnest(CAST(:keys AS text[])) AS wanted (key),
    LATERAL (SELECT * FROM memories WHERE user_id = :user_id AND key = wanted.key OFFSET 0) m;

-- name: quoted
SELECT to_json(m) FROM memories m WHERE user_id = :user_id AND quote IS NOT NULL;

-- name: count
SELECT to_json(count(*)) FROM memories WHERE user_id = :user_id AND status IN ('active', 'flagged')
    AND (expires_at IS NULL OR expires_at > :now);

-- name: page
SELECT to_json(m) FROM memories m
WHERE user_id = :user_id AND position < :before AND (expires_at IS NULL OR expires_at > :now)
    AND (:status = 'all' OR status = :status)
    AND (CAST(:key AS text) IS NULL OR key = :key)
    AND (CAST(:key_prefix AS text) IS NULL OR starts_with(key, :key_prefix))
    AND (CAST(:category AS text) IS NULL OR category = :category)
    AND (CAST(:subject AS text) IS NULL OR lower(subject) = lower(:subject))
    AND (CAST(:agent_id AS text) IS NULL OR agent_id = :agent_id)
    AND (CAST(:since AS timestamptz) IS NULL OR updated_at >= :since)
ORDER BY position DESC LIMIT :limit;

-- name: insert
INSERT INTO memories (
    user_id, id, slot, position, status, content, key, value, unit, kind, category, subject, agent_id, importance,
    confidence, pinned, sensitive, series, source, knowledge_keys, metadata, flag_reason, supersedes, quote, sources,
    stated_directly, times_observed, observed_at, last_observed_at, expires_at, created_at, updated_at
) SELECT
    :user_id, id, slot, position, status, content, key, value, unit, kind, category, subject, agent_id, importance,
    confidence, pinned, sensitive, series, source, knowledge_keys, metadata, flag_reason, supersedes, quote, sources,
    stated_directly, times_observed, observed_at, last_observed_at, expires_at, created_at, updated_at
FROM json_populate_recordset(CAST(NULL AS memories), :rows);

-- name: delete
DELETE FROM memories WHERE user_id = :user_id AND id = ANY(:ids);

-- name: ending
-- Values, each with the time at which it stops holding: those with an expiry and, given `since`, those replaced after it.
SELECT json_build_array(value, max(ends_at)) FROM (
    SELECT value #>> '{}' AS value, expires_at AS ends_at FROM memories
    WHERE user_id = :user_id AND expires_at IS NOT NULL AND status = 'active'
    UNION ALL
    SELECT past.value #>> '{}', coalesce(present.observed_at, past.last_observed_at) FROM memories past
    LEFT JOIN LATERAL (
        SELECT observed_at, value FROM memories
        WHERE user_id = :user_id AND slot = past.slot AND status IN ('active', 'flagged') LIMIT 1
    ) present ON true
    WHERE CAST(:since AS timestamptz) IS NOT NULL AND past.user_id = :user_id AND past.status IN ('superseded', 'retired')
        AND past.value #>> '{}' IS DISTINCT FROM present.value #>> '{}'
        AND coalesce(present.observed_at, past.last_observed_at) > :since
) ending WHERE value IS NOT NULL GROUP BY value LIMIT 2000;

-- name: past
SELECT to_json(m) FROM memories m WHERE user_id = :user_id AND status IN ('superseded', 'retired')
ORDER BY updated_at DESC LIMIT 2000;
