-- name: scan
-- Two bytea columns: every visible passage's traits, and its Hamming distance to the query or -1.
-- A NULL separator is a tenth faster than an empty one.
SELECT string_agg(traits, NULL), string_agg(int2send(CAST(CASE
    WHEN model = :model AND length(signs) = :bits THEN bit_count(signs # CAST(:signs AS bit varying))
    ELSE -1 END AS smallint)), NULL)
FROM passages
WHERE user_id = :user_id AND (agent_id IS NULL OR :every_agent OR agent_id = :agent_id)
    AND (expires_at IS NULL OR expires_at > :now);

-- name: postings
-- One bytea for each term, in order: its blocks' arrays in binary, without their headers.
SELECT (
    SELECT string_agg(substr(array_send(p.positions), 21), '')
    FROM generate_series(0, (SELECT next_position / :block_size FROM users WHERE user_id = :user_id)) AS blocks (block),
        LATERAL (
            SELECT positions FROM postings WHERE user_id = :user_id AND block = blocks.block AND term = wanted.term LIMIT 1
        ) p
) FROM unnest(CAST(:terms AS text[])) WITH ORDINALITY AS wanted (term, place) ORDER BY place;

-- name: allowed
-- The positions that pass a request's filters. A message has no category or key, so those filters leave messages out.
SELECT json_agg(position) FROM (
    SELECT position FROM memories
    WHERE user_id = :user_id AND status = 'active' AND (:include_sensitive OR NOT sensitive)
        AND (CAST(:categories AS text[]) IS NULL OR category = ANY(:categories))
        AND (CAST(:metadata AS jsonb) IS NULL OR CAST(metadata AS jsonb) @> :metadata)
    UNION ALL
    SELECT position FROM messages
    WHERE user_id = :user_id AND :episodes AND (:include_sensitive OR NOT sensitive) AND CAST(:categories AS text[]) IS NULL
        AND (CAST(:metadata AS jsonb) IS NULL OR CAST(metadata AS jsonb) @> :metadata)
) allowed;

-- name: undistilled
-- The user's latest messages that no fact reflects yet: the last few, and behind any small talk the last few reports.
WITH waiting AS (
    SELECT position, content FROM messages WHERE user_id = :user_id AND extraction IN ('pending', 'failed') AND role = 'user'
    ORDER BY position DESC LIMIT 50
) SELECT json_agg(position) FROM (
    (SELECT position FROM waiting LIMIT 10)
    UNION ALL (SELECT position FROM waiting WHERE left(content, 400) ~ :self_report LIMIT 10)
) recent;

-- name: undistilled_messages
-- The same in full, for a briefing, which ranks nothing.
SELECT json_agg(m) FROM (
    SELECT * FROM messages WHERE user_id = :user_id AND extraction IN ('pending', 'failed') AND role = 'user'
    ORDER BY position DESC LIMIT 50
) m
WHERE NOT flagged AND (agent_id IS NULL OR agent_id = :agent_id) AND CAST(:categories AS text[]) IS NULL
    AND (CAST(:metadata AS jsonb) IS NULL OR CAST(metadata AS jsonb) @> :metadata);

-- name: memories
SELECT json_agg(m) FROM unnest(CAST(:positions AS integer[])) AS wanted (position), LATERAL (
    SELECT position, id, content, key, value, unit, kind, category, subject, importance, confidence, pinned, sensitive,
        source, observed_at, last_observed_at, times_observed, expires_at, agent_id, knowledge_keys, metadata, status,
        flag_reason, supersedes, quote, series, created_at, updated_at
    FROM memories WHERE user_id = :user_id AND position = wanted.position LIMIT 1
) m;

-- name: messages
SELECT json_agg(m) FROM unnest(CAST(:positions AS integer[])) AS wanted (position), LATERAL (
    SELECT position, id, session_id, role, name, content, created_at, agent_id, metadata, sensitive, flagged,
        outdated_at, extraction
    FROM messages WHERE user_id = :user_id AND position = wanted.position LIMIT 1
) m;

-- name: vectors
-- One bytea for each position, in order; empty where this model has made no vector.
SELECT (
    SELECT vector FROM vectors WHERE user_id = :user_id AND position = wanted.position
        AND starts_with(digest, :model_tag) AND length(vector) = :dimensions
) FROM unnest(CAST(:positions AS integer[])) WITH ORDINALITY AS wanted (position, place) ORDER BY place;

-- name: briefing
-- What a briefing reads: its keys and categories, or everything, and of a series only the last few readings.
SELECT json_agg(m) FROM (
    SELECT * FROM (
        SELECT *, row_number() OVER (PARTITION BY key, lower(subject) ORDER BY observed_at DESC) AS reading,
            key LIKE ANY(:patterns) OR category = ANY(:reads) AS named
        FROM memories
        WHERE user_id = :user_id AND status = 'active' AND (expires_at IS NULL OR expires_at > :now)
            AND (agent_id IS NULL OR agent_id = :agent_id) AND (:include_sensitive OR NOT sensitive)
            AND (CAST(:categories AS text[]) IS NULL OR category = ANY(:categories))
            AND (CAST(:metadata AS jsonb) IS NULL OR CAST(metadata AS jsonb) @> :metadata)
    ) m
    WHERE (NOT series OR reading <= :readings)
        AND (named OR pinned OR kind = 'instruction' OR (:everything AND NOT sensitive))
    ORDER BY pinned OR kind = 'instruction' DESC, importance DESC, observed_at DESC, position DESC LIMIT :limit
) m;
