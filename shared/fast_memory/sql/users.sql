-- name: lock_or_create
INSERT INTO users AS u (user_id, secret, timezone, created_at) VALUES (:user_id, :secret, :timezone, :now)
ON CONFLICT (user_id) DO UPDATE SET timezone = coalesce(excluded.timezone, u.timezone);

-- name: lock
SELECT to_json(u) FROM users u WHERE user_id = :user_id FOR UPDATE;

-- name: secret
-- Waits for a forget that is under way.
SELECT to_json(secret) FROM users WHERE user_id = :user_id FOR SHARE;

-- name: get
SELECT to_json(u) FROM users u WHERE user_id = :user_id;

-- name: state
-- The user, and the next moment at which time alone changes what they would be shown.
SELECT to_json(state) FROM (
    SELECT user_id, secret, revision, next_position, timezone, least(
        (SELECT min(expires_at) FROM memories WHERE user_id = :user_id AND expires_at > :now),
        (SELECT min(outdated_at) FROM messages WHERE user_id = :user_id AND outdated_at > :now)
    ) AS next_expiry
    FROM users WHERE user_id = :user_id
) state;

-- name: save
UPDATE users SET secret = :secret, revision = :revision, next_position = :next_position, has_cache = :has_cache,
    has_messages = :has_messages, has_forgotten = :has_forgotten, embedded_through = :embedded_through
WHERE user_id = :user_id;

-- name: count_model_calls
-- Also notes, before anything can be cached under the current secret, that there will be something to delete.
WITH counted AS (
    UPDATE users SET
        calls = CASE WHEN calls_since > :hour_ago THEN calls ELSE 0 END + :calls,
        calls_since = CASE WHEN calls_since > :hour_ago THEN calls_since ELSE :now END,
        has_cache = has_cache OR :caching
    WHERE user_id = :user_id RETURNING calls, calls_since
) SELECT json_build_array(calls, calls_since) FROM counted;

-- name: backlog
SELECT json_build_object(
    'pending', count(*) FILTER (WHERE extraction = 'pending') + (
        SELECT count(*) FROM passages
        WHERE user_id = :user_id AND CAST(:model AS text) IS NOT NULL AND model IS DISTINCT FROM :model AND position >= (
            SELECT CASE WHEN embedded_with = :model THEN embedded_through ELSE 0 END FROM users WHERE user_id = :user_id
        )
    ),
    'failed', count(*) FILTER (WHERE extraction = 'failed')
) FROM messages WHERE user_id = :user_id AND extraction IN ('pending', 'failed');

-- name: totals
SELECT json_build_object(
    'memories', count(*) FILTER (WHERE status = 'active'),
    'flagged', count(*) FILTER (WHERE status = 'flagged'),
    'messages', (SELECT count(*) FROM messages WHERE user_id = :user_id),
    'failed', (SELECT count(*) FROM passages WHERE user_id = :user_id AND model = :model AND signs IS NULL)
        + (SELECT count(*) FROM conversations WHERE user_id = :user_id AND summary_attempts >= :most_attempts)
) FROM memories WHERE user_id = :user_id AND (expires_at IS NULL OR expires_at > :now);

-- name: receipt
SELECT to_json(r) FROM receipts r WHERE user_id = :user_id AND key = :key;

-- name: save_receipt
INSERT INTO receipts (user_id, key, fingerprint, outcome) VALUES (:user_id, :key, :fingerprint, :outcome)
ON CONFLICT (user_id, key) DO UPDATE SET outcome = excluded.outcome;

-- name: tombstones
SELECT to_json(t) FROM unnest(CAST(:ids AS text[])) AS wanted (id),
    LATERAL (SELECT id, closed_at FROM tombstones WHERE user_id = :user_id AND id = wanted.id LIMIT 1) t;

-- name: add_tombstones
INSERT INTO tombstones AS t (user_id, id, closed_at)
SELECT :user_id, id, closed_at FROM json_to_recordset(:rows) AS r (id text, closed_at timestamptz)
ON CONFLICT (user_id, id) DO UPDATE SET closed_at = greatest(t.closed_at, excluded.closed_at);

-- name: hold
SELECT FROM users WHERE user_id = :user_id FOR UPDATE;

-- name: ping
SELECT FROM users WHERE user_id = :user_id;
