-- name: pending
SELECT to_json(found) FROM (
    SELECT m.*, {marks} FROM messages m WHERE user_id = :user_id AND session_id = :session_id AND extraction = 'pending'
    ORDER BY position LIMIT :limit
) found;

-- name: lease
UPDATE conversations SET leased_until = :until
WHERE user_id = :user_id AND session_id = :session_id
    AND (leased_until IS NULL OR leased_until <= :now OR leased_until = :until)
RETURNING CAST('true' AS text);

-- name: exists
SELECT to_json(true) FROM conversations WHERE user_id = :user_id AND session_id = :session_id;

-- name: release
UPDATE conversations SET leased_until = NULL WHERE user_id = :user_id AND session_id = :session_id AND leased_until = :until;

-- name: set_extraction
UPDATE messages SET extraction = :extraction WHERE user_id = :user_id AND position = ANY(:positions);

-- name: extract_at
UPDATE conversations SET extract_at = :at, attempts = :attempts WHERE user_id = :user_id AND session_id = :session_id;
