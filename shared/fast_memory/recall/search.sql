-- name: scan
-- Two bytea columns: every visible passage's traits, and its Hamming distance to the query or -1.
-- A NULL separator is a tenth faster than an empty one.
SELECT string_agg(traits, NULL), string_agg(int2send(CAST(CASE
    WHEN model = :model AND length(signs) = :bits THEN bit_count(signs # CAST(:signs AS bit varying))
    ELSE -1 END AS smallint)), NULL)
FROM passages
WHERE user_id = :user_id AND {for_this_agent} AND (expires_at IS NULL OR expires_at > :lasting_past);

-- name: allowed
-- The positions within a scope that has more conditions than the scan can check.
SELECT json_agg(position) FROM (
    SELECT position FROM memories WHERE user_id = :user_id AND {memory_in_scope}
    UNION ALL
    SELECT position FROM messages WHERE user_id = :user_id AND {message_in_scope}
) allowed;

-- name: unextracted
-- The user's latest messages that no fact reflects yet: the last few, and behind any small talk the last few reports.
WITH waiting AS (
    SELECT position, content FROM messages WHERE user_id = :user_id AND extraction IN ('pending', 'failed') AND role = 'user'
    ORDER BY position DESC LIMIT 50
) SELECT json_agg(position) FROM (
    (SELECT position FROM waiting LIMIT 10)
    UNION ALL (SELECT position FROM waiting WHERE left(content, 400) ~ :self_report LIMIT 10)
) recent;

-- name: vectors
-- One bytea for each position, in order; empty where this model has made no vector.
SELECT (
    SELECT vector FROM vectors WHERE user_id = :user_id AND position = wanted.position
        AND starts_with(digest, :model_tag) AND length(vector) = :dimensions
) FROM unnest(CAST(:positions AS integer[])) WITH ORDINALITY AS wanted (position, place) ORDER BY place;
