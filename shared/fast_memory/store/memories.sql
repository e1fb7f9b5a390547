-- A look-up by a list is written as a LATERAL join with a LIMIT or OFFSET, here and in the other files. That makes it
-- one index probe for each item, even when the planner has no statistics and takes the user for a small one.

-- name: by_ids
SELECT to_json(m) FROM unnest(CAST(:ids AS text[])) AS wanted (id),
    LATERAL (SELECT * FROM memories WHERE user_id = :user_id AND id = wanted.id LIMIT 1) m
WHERE {memory_in_scope};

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

-- name: count
SELECT to_json(count(*)) FROM memories WHERE user_id = :user_id AND status IN ('active', 'flagged')
    AND (expires_at IS NULL OR expires_at > :now);

-- name: insert
INSERT INTO memories (
    user_id, id, slot, position, status, content, key, value, unit, kind, category, subject, agent_id, importance,
    confidence, pinned, sensitive, series, source, knowledge_keys, metadata, flag_reason, supersedes, quote, sources,
    stated_directly, times_observed, observed_at, last_observed_at, expires_at, created_at, updated_at,
    happened_at, ended_at, refined, aliases, by_subject, erase_at, untied, watch
) SELECT
    :user_id, id, slot, position, status, content, key, value, unit, kind, category, subject, agent_id, importance,
    confidence, pinned, sensitive, series, source, knowledge_keys, metadata, flag_reason, supersedes, quote, sources,
    stated_directly, times_observed, observed_at, last_observed_at, expires_at, created_at, updated_at,
    happened_at, ended_at, refined, aliases, by_subject, erase_at, untied, watch
FROM json_populate_recordset(CAST(NULL AS memories), :rows);

-- name: delete
DELETE FROM memories WHERE user_id = :user_id AND id = ANY(:ids);
