-- name: memories
-- What a briefing reads: its keys and categories, or everything, and of a series only the last few readings.
SELECT json_agg(m) FROM (
    SELECT * FROM (
        SELECT *, row_number() OVER (PARTITION BY key, lower(subject) ORDER BY observed_at DESC) AS reading,
            key LIKE ANY(:patterns) OR category = ANY(:reads) AS named
        FROM memories
        WHERE user_id = :user_id AND (expires_at IS NULL OR expires_at > :now)
            AND {memory_in_scope}
    ) m
    WHERE (NOT series OR reading <= :readings)
        AND (named OR pinned OR kind = 'instruction' OR (:everything AND NOT sensitive))
    ORDER BY pinned OR kind = 'instruction' DESC, importance DESC, observed_at DESC, position DESC LIMIT :limit
) m;

-- name: unextracted
-- The user's latest messages that no fact reflects yet.
SELECT json_agg(shown) FROM (
    SELECT {message_as_shown} FROM (
        SELECT * FROM messages WHERE user_id = :user_id AND extraction IN ('pending', 'failed') AND role = 'user'
        ORDER BY position DESC LIMIT 50
    ) m WHERE {message_in_scope}
) shown;
