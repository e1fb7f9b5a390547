-- name: memories
SELECT to_json(m) FROM memories m WHERE user_id = :user_id AND position > :after ORDER BY position LIMIT :limit;

-- name: messages
SELECT to_json(m) FROM (
    SELECT session_id, id, position, role, '' AS content, created_at FROM messages
    WHERE user_id = :user_id AND position > :after ORDER BY position LIMIT :limit
) m;

-- name: sessions
SELECT to_json(session_id) FROM conversations WHERE user_id = :user_id;
