-- name: bar
INSERT INTO tombstones (user_id, id, closed_at) SELECT :user_id, id, :now FROM unnest(CAST(:ids AS text[])) AS barred (id)
WHERE EXISTS (SELECT FROM messages WHERE user_id = :user_id AND extraction IN ('pending', 'failed') AND role = 'user')
ON CONFLICT (user_id, id) DO UPDATE SET closed_at = excluded.closed_at;

-- name: lift
DELETE FROM tombstones t WHERE user_id = :user_id AND id >= :prefix AND id < :prefix || 'g' AND NOT EXISTS (
    SELECT FROM messages WHERE user_id = :user_id AND extraction IN ('pending', 'failed') AND created_at <= t.closed_at
);
