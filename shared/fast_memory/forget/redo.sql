-- name: has_come_back
-- Whether an erased user has stored anything since.
SELECT to_json(
    EXISTS (SELECT FROM messages WHERE user_id = :user_id AND created_at > :at)
    OR EXISTS (
        SELECT FROM memories WHERE user_id = :user_id AND NOT (:keeps_system AND source = 'system')
            AND (last_observed_at > :at OR (source <> 'extracted' AND created_at > :at))
    )
);

-- name: memories
SELECT to_json(m) FROM memories m
WHERE user_id = :user_id AND position > :after AND NOT (:keeps_system AND source = 'system') ORDER BY position LIMIT :limit;

-- name: messages
SELECT to_json(m) FROM (
    SELECT session_id, id, position, parts, role, '' AS content, created_at FROM messages
    WHERE user_id = :user_id AND created_at <= :at LIMIT :limit
) m;

-- name: drop_summaries
-- Each is written again when its conversation is next used.
WITH emptied AS (
    DELETE FROM conversations c WHERE user_id = :user_id
        AND NOT EXISTS (SELECT FROM messages WHERE user_id = :user_id AND session_id = c.session_id OFFSET 0)
    RETURNING session_id
)
UPDATE conversations SET summary = NULL, summary_through = -1
WHERE user_id = :user_id AND session_id NOT IN (SELECT session_id FROM emptied);

-- name: summarised
SELECT to_json(session_id) FROM conversations WHERE user_id = :user_id AND session_id = ANY(:session_ids) AND summary IS NOT NULL;
