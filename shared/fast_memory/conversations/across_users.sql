-- These read across users. Only the schedule and the owner's two lists do.

-- name: due_conversations
-- A page of them, the oldest first.
SELECT json_build_array(least(extract_at, summarise_at), user_id) FROM conversations
WHERE least(extract_at, summarise_at) BETWEEN :after_time AND :now
    AND (least(extract_at, summarise_at), user_id) > (:after_time, :after_user)
    AND (leased_until IS NULL OR leased_until <= :now)
ORDER BY least(extract_at, summarise_at), user_id LIMIT :limit;

-- name: next_embedder
SELECT to_json(min({embedded_by})) FROM users WHERE next_position > 0 AND {embedded_by} > :after;

-- name: embedded_by
SELECT to_json(user_id) FROM users
WHERE next_position > 0 AND ({embedded_by}, user_id) > (:model, :after) AND {embedded_by} <= :model
    AND (embedding_until IS NULL OR embedding_until <= :now)
ORDER BY {embedded_by}, user_id LIMIT :limit;
