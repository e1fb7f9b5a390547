-- These read across users. Only the schedule and the owner's two lists do.

-- name: users
-- A row that only counts the model calls of an unknown id is no user.
SELECT json_build_object('user_id', user_id, 'created_at', created_at) FROM users
WHERE user_id >= :prefix AND user_id <= :prefix || chr(1114111) AND user_id > :after AND next_position > 0
ORDER BY user_id LIMIT :limit;

-- name: flagged
SELECT to_json(m) FROM memories m
WHERE status = 'flagged' AND starts_with(user_id, :prefix) AND (user_id, id) > (:after_user, :after_id)
    AND (expires_at IS NULL OR expires_at > :now)
ORDER BY user_id, id LIMIT :limit;
