-- These read across users. Only the schedule and the owner's two lists do.

-- name: with_due_conversations
SELECT json_build_array(user_id, min(least(extract_at, summarise_at))) FROM conversations
WHERE least(extract_at, summarise_at) <= :now AND (leased_until IS NULL OR leased_until <= :now)
GROUP BY user_id ORDER BY min(least(extract_at, summarise_at)) LIMIT :limit;

-- name: with_unembedded
SELECT to_json(user_id) FROM users
WHERE next_position > 0 AND (embedded_through < next_position OR embedded_with IS DISTINCT FROM :model)
    AND (embedding_until IS NULL OR embedding_until <= :now)
LIMIT :limit;
