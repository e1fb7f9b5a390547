-- The only statements that read across users: the schedule's, and the owner's two lists.

-- name: with_expired
SELECT to_json(user_id) FROM (
    SELECT user_id FROM memories WHERE expires_at <= :now AND position >= 0 LIMIT :limit
) due GROUP BY user_id;

-- name: with_old_history
SELECT to_json(user_id) FROM (
    SELECT user_id FROM memories WHERE status IN ('superseded', 'retired') AND updated_at < :before LIMIT :limit
) due GROUP BY user_id;

-- name: with_old_messages
SELECT to_json(user_id) FROM (
    SELECT user_id FROM messages WHERE created_at < :before AND position >= 0
    UNION ALL SELECT user_id FROM messages WHERE :distilled AND extraction = 'done' LIMIT :limit
) due GROUP BY user_id;

-- name: with_over_the_cap
SELECT to_json(user_id) FROM memories WHERE status = 'active' AND source = 'extracted' AND NOT (pinned OR stated_directly)
GROUP BY user_id HAVING count(*) > :cap LIMIT :limit;

-- name: with_due_conversations
SELECT json_build_array(user_id, min(least(extract_at, summarise_at))) FROM conversations
WHERE least(extract_at, summarise_at) <= :now AND (leased_until IS NULL OR leased_until <= :now)
GROUP BY user_id ORDER BY min(least(extract_at, summarise_at)) LIMIT :limit;

-- name: with_unembedded
SELECT to_json(user_id) FROM users
WHERE next_position > 0 AND (embedded_through < next_position OR embedded_with IS DISTINCT FROM :model)
    AND (embedding_until IS NULL OR embedding_until <= :now)
LIMIT :limit;

-- name: users
SELECT json_build_object('user_id', user_id, 'created_at', created_at) FROM users
WHERE user_id >= :prefix AND user_id <= :prefix || chr(1114111) AND user_id > :after ORDER BY user_id LIMIT :limit;

-- name: flagged
SELECT to_json(m) FROM memories m
WHERE status = 'flagged' AND starts_with(user_id, :prefix) AND (user_id, id) > (:after_user, :after_id)
    AND (expires_at IS NULL OR expires_at > :now)
ORDER BY user_id, id LIMIT :limit;
