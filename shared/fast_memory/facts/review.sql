-- name: to_be_erased
SELECT to_json(m) FROM memories m WHERE user_id = :user_id AND erase_at = :at;

-- name: release_sources
-- A message that was flagged as a whole is released with its reply. An import does not flag an approved one again.
UPDATE messages SET flagged = false, approved = approved OR :approved WHERE user_id = :user_id AND position = ANY(ARRAY(
    SELECT target.position FROM json_to_recordset(:rows) AS wanted (session_id text, message_id text), LATERAL (
        SELECT position FROM messages WHERE user_id = :user_id AND session_id = wanted.session_id AND id = wanted.message_id
        LIMIT 1
    ) source, LATERAL (
        SELECT position, count(*) FILTER (WHERE role = 'user') OVER (ORDER BY position) AS questions FROM messages
        WHERE user_id = :user_id AND session_id = wanted.session_id AND position >= 0 AND position >= source.position
        ORDER BY position LIMIT 20
    ) target WHERE target.questions <= 1
));
