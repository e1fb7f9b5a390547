-- name: by_ids
SELECT to_json(t) FROM unnest(CAST(:ids AS text[])) AS wanted (id),
    LATERAL (SELECT id, closed_at FROM tombstones WHERE user_id = :user_id AND id = wanted.id LIMIT 1) t;

-- name: add
INSERT INTO tombstones AS t (user_id, id, closed_at)
SELECT :user_id, id, closed_at FROM json_to_recordset(:rows) AS r (id text, closed_at timestamptz)
ON CONFLICT (user_id, id) DO UPDATE SET closed_at = greatest(t.closed_at, excluded.closed_at);
