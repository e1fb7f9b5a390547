-- name: by_keys
SELECT to_json(m) FROM unnest(CAST(:keys AS text[])) AS wanted (key),
    LATERAL (SELECT * FROM memories WHERE user_id = :user_id AND key = wanted.key OFFSET 0) m;

-- name: past
SELECT to_json(m) FROM memories m WHERE user_id = :user_id AND status IN ('superseded', 'retired')
ORDER BY updated_at DESC LIMIT 2000;

-- name: conversation
-- All of its messages, newest first, with the text of only so many.
SELECT to_json(m) FROM (
    SELECT session_id, id, position, parts, role, name, agent_id, sensitive, flagged, created_at, extraction,
        CASE WHEN row_number() OVER (ORDER BY position DESC) <= :with_text THEN left(content, 20000) ELSE '' END AS content
    FROM messages WHERE user_id = :user_id AND session_id = :session_id
) m ORDER BY position DESC;

-- name: messages
SELECT to_json(m) FROM messages m WHERE user_id = :user_id AND id = ANY(:ids);
