-- name: by_ids
SELECT to_json(found) FROM (
    SELECT m.*, {marks} FROM json_to_recordset(:rows) AS wanted (session_id text, message_id text), LATERAL (
        SELECT * FROM messages WHERE user_id = :user_id AND session_id = wanted.session_id AND id = wanted.message_id LIMIT 1
    ) m
) found;

-- name: page
-- Stops soon after `most_bytes`, but never before the second row, so that a caller can tell whether more follow.
SELECT to_json(m) FROM (
    SELECT *, {all_ties},
        sum(octet_length(content)) OVER (ORDER BY position ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING) AS bytes_before
    FROM (
        (SELECT * FROM messages WHERE user_id = :user_id AND CAST(:session_id AS text) IS NULL AND position > :after
            ORDER BY position LIMIT :limit)
        UNION ALL
        (SELECT * FROM messages WHERE user_id = :user_id AND session_id = :session_id AND position >= 0 AND position > :after
            ORDER BY position LIMIT :limit)
    ) m
) m WHERE coalesce(bytes_before, 0) <= :most_bytes AND {message_in_scope} ORDER BY position;

-- name: latest
-- Newest first.
SELECT to_json(m) FROM (
    SELECT *, {all_ties},
        sum(octet_length(content)) OVER (ORDER BY position DESC) - octet_length(content) AS bytes_after
    FROM (
        SELECT * FROM messages WHERE user_id = :user_id AND session_id = :session_id AND position >= 0 AND position < :before
        ORDER BY position DESC LIMIT :limit
    ) m
) m WHERE bytes_after <= :most_bytes AND {message_in_scope} ORDER BY position DESC;

-- name: insert
INSERT INTO messages (
    user_id, session_id, id, position, parts, role, name, content, agent_id, metadata, sensitive, flagged, approved,
    extraction, created_at
) SELECT
    :user_id, session_id, id, position, parts, role, name, content, agent_id, metadata, sensitive, flagged, approved,
    extraction, created_at
FROM json_populate_recordset(CAST(NULL AS messages), :rows);

-- name: delete
WITH untied AS (DELETE FROM ties WHERE user_id = :user_id AND position = ANY(:positions))
DELETE FROM messages WHERE user_id = :user_id AND position = ANY(:positions);
