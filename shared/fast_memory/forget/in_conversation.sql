-- name: memories
-- Through the index, those that have one of these terms, or a term that starts with one of the stems.
SELECT to_json(m) FROM ({indexed_under_the_terms}) hit,
    LATERAL (SELECT * FROM memories WHERE user_id = :user_id AND position = hit.position LIMIT 1) m
WHERE (expires_at IS NULL OR expires_at > :now) AND {memory_in_scope};
