-- These read across users. Only the schedule and the owner's lists do.

-- name: users
SELECT {user_as_listed} FROM users
WHERE user_id >= :prefix AND user_id <= :prefix || chr(1114111) AND user_id > :after AND {is_a_user}
ORDER BY user_id LIMIT :limit;

-- name: flagged
SELECT to_json(found) FROM (
    SELECT m.*, (SELECT coalesce(timezone, 'UTC') FROM users WHERE user_id = m.user_id) AS timezone FROM memories m
    WHERE status = 'flagged' AND (starts_with(user_id, :prefix) OR starts_with(user_id, :space_prefix))
        AND (user_id, id) > (:after_user, :after_id) AND (expires_at IS NULL OR expires_at > :now)
    ORDER BY user_id, id LIMIT :limit
) found ORDER BY user_id, id;
