-- name: flagged
SELECT json_agg(shown) FROM (
    SELECT {memory_as_shown} FROM memories
    WHERE user_id = :user_id AND status = 'flagged' AND (expires_at IS NULL OR expires_at > :now)
    ORDER BY position DESC LIMIT :limit
) shown;
