-- name: allowed
-- The positions within a scope that has more conditions than the scan can check.
SELECT json_agg(position) FROM (
    SELECT position FROM memories WHERE user_id = :user_id AND {memory_in_scope}
    UNION ALL
    SELECT position FROM messages WHERE user_id = :user_id AND {message_in_scope}
) allowed;

-- name: unextracted
-- The user's latest messages that no fact reflects yet: the last few, and behind any small talk the last few reports.
WITH waiting AS (
    SELECT position, content FROM messages WHERE user_id = :user_id AND extraction IN ('pending', 'failed') AND role = 'user'
    ORDER BY position DESC LIMIT 50
) SELECT json_agg(position) FROM (
    (SELECT position FROM waiting LIMIT 10)
    UNION ALL (SELECT position FROM waiting WHERE left(content, 400) ~ :self_report LIMIT 10)
) recent;
