-- name: secret
-- Waits for a forget that is under way.
SELECT to_json(secret) FROM users WHERE user_id = :user_id FOR SHARE;

-- name: count
-- Also notes, before anything can be cached under the current secret, that there will be something to delete.
WITH counted AS (
    UPDATE users SET
        calls = CASE WHEN calls_since > :hour_ago THEN calls ELSE 0 END + :calls,
        calls_since = CASE WHEN calls_since > :hour_ago THEN calls_since ELSE :now END,
        has_cache = has_cache OR :caching
    WHERE user_id = :user_id RETURNING calls, calls_since
) SELECT json_build_array(calls, calls_since) FROM counted;
