-- name: memories
SELECT to_json(m) FROM memories m WHERE user_id = :user_id AND position > :after ORDER BY position LIMIT :limit;

-- name: messages
SELECT to_json(m) FROM (
    SELECT session_id, id, position, role, '' AS content, created_at FROM messages
    WHERE user_id = :user_id AND position > :after ORDER BY position LIMIT :limit
) m;

-- name: sessions
SELECT to_json(session_id) FROM conversations WHERE user_id = :user_id;

-- name: with_ties
SELECT to_json(found) FROM (
    SELECT m.*, {all_ties} FROM unnest(CAST(:positions AS integer[])) AS wanted (position),
        LATERAL (SELECT * FROM messages WHERE user_id = :user_id AND position = wanted.position LIMIT 1) m
) found;
