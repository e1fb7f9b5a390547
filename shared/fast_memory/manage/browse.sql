-- name: memories
SELECT to_json(m) FROM memories m
WHERE user_id = :user_id AND position < :before AND (expires_at IS NULL OR expires_at > :now)
    AND (:status = 'all' OR status = :status)
    AND (CAST(:key AS text) IS NULL OR key = :key)
    AND (CAST(:key_prefix AS text) IS NULL OR starts_with(key, :key_prefix))
    AND (CAST(:category AS text) IS NULL OR category = :category)
    AND (CAST(:subject AS text) IS NULL OR lower(subject) = lower(:subject)
        OR lower(:subject) IN (SELECT lower(alias) FROM json_array_elements_text(aliases) AS alias))
    AND (CAST(:agent_id AS text) IS NULL OR agent_id = :agent_id)
    AND (CAST(:since AS timestamptz) IS NULL OR updated_at >= :since)
ORDER BY position DESC LIMIT :limit;

-- name: totals
SELECT json_build_object(
    'memories', count(*) FILTER (WHERE status = 'active'),
    'flagged', count(*) FILTER (WHERE status = 'flagged'),
    'messages', (SELECT count(*) FROM messages WHERE user_id = :user_id),
    'failed', (SELECT count(*) FROM passages WHERE user_id = :user_id AND model = :model AND signs IS NULL)
        + (SELECT count(*) FROM conversations WHERE user_id = :user_id AND summary_attempts >= :most_attempts)
) FROM memories WHERE user_id = :user_id AND (expires_at IS NULL OR expires_at > :now);

-- name: ping
SELECT FROM users WHERE user_id = :user_id;
