-- name: due
SELECT to_json(session_id) FROM conversations
WHERE user_id = :user_id AND (extract_at <= :now OR summarise_at <= :now) 
    AND coalesce(greatest(leased_until, reserved_until) <= :now, true)
ORDER BY least(extract_at, summarise_at), session_id LIMIT 1;

-- name: retry
WITH retried AS (
    UPDATE messages SET extraction = 'pending' WHERE user_id = :user_id AND extraction = 'failed' RETURNING session_id
)
UPDATE conversations SET extract_at = :now, attempts = 0, summarise_at = :now, summary_attempts = 0
WHERE user_id = :user_id AND (attempts > 0 OR summary_attempts > 0 OR session_id IN (SELECT session_id FROM retried));
