-- name: memory
SELECT to_json(m) FROM memories m
WHERE user_id = :user_id AND position > :after AND (expires_at IS NULL OR expires_at > :now)
ORDER BY position LIMIT :limit;

-- name: conversation
SELECT json_build_object('session_id', session_id, 'summary', summary, 'through_message_id', (
    SELECT id FROM messages WHERE user_id = :user_id AND session_id = c.session_id AND position >= 0
        AND position <= c.summary_through ORDER BY position DESC LIMIT 1
)) FROM conversations c WHERE user_id = :user_id AND session_id > :after AND summary IS NOT NULL
    AND (summary_until IS NULL OR summary_until > :now)
ORDER BY session_id LIMIT :limit;

-- name: tombstone
SELECT json_build_object('id', id, 'closed_at', closed_at) FROM tombstones WHERE user_id = :user_id AND id > :after
ORDER BY id LIMIT :limit;

-- name: response
SELECT to_json(r) FROM (
    SELECT id, previous_id, session_id, agent_id, question_ids, steps, texts, created_at FROM responses
    WHERE user_id = :user_id AND id > :after ORDER BY id LIMIT :limit
) r;
