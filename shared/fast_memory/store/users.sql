-- name: lock_or_create
INSERT INTO users AS u (user_id, secret, timezone, format, created_at) VALUES (:user_id, :secret, :timezone, :format, :now)
ON CONFLICT (user_id) DO UPDATE SET timezone = excluded.timezone
WHERE excluded.timezone IS NOT NULL AND excluded.timezone IS DISTINCT FROM u.timezone;  -- it locks the row either way

-- name: lock
SELECT to_json(u) FROM users u WHERE user_id = :user_id FOR UPDATE;

-- name: hold
SELECT FROM users WHERE user_id = :user_id FOR UPDATE;

-- name: get
SELECT to_json(u) FROM users u WHERE user_id = :user_id;

-- name: state
-- The user, and the next moment at which time alone changes what they would be shown.
SELECT to_json(state) FROM (
    SELECT user_id, secret, revision, next_position, timezone, least(
        (SELECT min(expires_at) FROM memories WHERE user_id = :user_id AND expires_at > :now),
        (SELECT min(outdated_at) FROM ties WHERE user_id = :user_id AND outdated_at > :now)
    ) AS next_expiry, ({catalog_state}) AS catalog
    FROM users WHERE user_id = :user_id
) state;

-- name: secret
SELECT to_json(secret) FROM users WHERE user_id = :user_id;

-- name: is_unchanged
SELECT to_json(revision = :revision AND secret = :secret) FROM users WHERE user_id = :user_id;

-- name: save
UPDATE users SET secret = :secret, revision = :revision, next_position = :next_position, has_cache = :has_cache,
    has_messages = :has_messages, has_forgotten = :has_forgotten, embedded_through = :embedded_through,
    packed_through = :packed_through, packed_revision = :packed_revision, stale_cache = :stale_cache,
    room_through = :room_through, format = :format, upgraded_through = :upgraded_through, created_at = :created_at
WHERE user_id = :user_id;

-- name: end_embedding_lease
UPDATE users SET embedding_until = NULL WHERE user_id = :user_id;

-- name: backlog
SELECT json_build_object(
    'pending', count(*) FILTER (WHERE extraction = 'pending') + (
        SELECT CASE WHEN count(*) > :left_for_recall THEN count(*) ELSE 0 END FROM passages
        WHERE CAST(:model AS text) IS NOT NULL AND {unembedded}
    ),
    'failed', count(*) FILTER (WHERE extraction = 'failed')
) FROM messages WHERE user_id = :user_id AND extraction IN ('pending', 'failed');
