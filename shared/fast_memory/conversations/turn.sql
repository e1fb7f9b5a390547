-- name: seen
-- Those of these messages that are stored, or once were. Takes pairs of an id and its tombstone, returns the latter.
SELECT to_json(wanted ->> 1) FROM jsonb_array_elements(:rows) AS wanted
WHERE EXISTS (SELECT FROM messages WHERE user_id = :user_id AND session_id = :session_id AND id = wanted ->> 0 OFFSET 0)
    OR EXISTS (SELECT FROM tombstones WHERE user_id = :user_id AND id = wanted ->> 1 OFFSET 0);
