-- name: by_keys
SELECT json_agg(shown) FROM (
    SELECT {memory_as_shown} FROM unnest(CAST(:keys AS text[])) AS wanted (wanted_key), LATERAL (
        SELECT * FROM memories WHERE user_id = :user_id AND key = wanted_key AND NOT series AND kind <> 'event'
            AND (expires_at IS NULL OR expires_at > :now) AND {memory_in_scope} OFFSET 0
    ) m
) shown;

-- name: lent
SELECT to_json(shown) FROM (
    SELECT id, content, value, status FROM unnest(CAST(:positions AS integer[])) AS wanted (place), LATERAL (
        SELECT * FROM memories WHERE user_id = :user_id AND position = wanted.place LIMIT 1
    ) m WHERE (expires_at IS NULL OR expires_at > :now) AND {memory_in_scope}
) shown
UNION ALL
SELECT to_json(shown) FROM (
    SELECT id, content, {all_ties} FROM unnest(CAST(:positions AS integer[])) AS wanted (place), LATERAL (
        SELECT * FROM messages WHERE user_id = :user_id AND position = wanted.place LIMIT 1
    ) m WHERE {message_in_scope}
) shown;
