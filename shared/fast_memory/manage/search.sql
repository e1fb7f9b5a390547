-- name: memories
-- The index knows accents and other forms of a word. The text itself adds parts of words, quotes and flagged memories.
-- An id is found whatever its status: the label in an old context may be history by now.
SELECT to_json(m) FROM memories m
WHERE user_id = :user_id AND position < :before AND (expires_at IS NULL OR expires_at > :now) AND (
    id BETWEEN :id_from AND :id_to
    OR (:status = 'all' OR status = :status) AND (
        position IN ({holding_every_term})
        OR concat_ws(' ', content, key COLLATE "default", value, subject, category, quote) ILIKE ALL(CAST(:patterns AS text[]))
    )
) ORDER BY position DESC LIMIT :limit;

-- name: messages
-- By their words; by their conversation's id; and by the id or label of a memory that they are tied to.
-- `position + 0` keeps the planner on the index of ties by memory.
SELECT to_json(page) FROM (
    SELECT m.*, {all_ties} FROM (
        (
            SELECT found.position FROM ({holding_every_term} ORDER BY 1 DESC) found, LATERAL (
                SELECT FROM messages WHERE user_id = :user_id AND position = found.position
                    AND content ILIKE ALL(CAST(:patterns AS text[])) LIMIT 1
            ) checked WHERE found.position < :before ORDER BY found.position DESC LIMIT :limit
        ) UNION (
            SELECT position FROM messages
            WHERE CAST(:every_term AS bigint) = 0 AND user_id = :user_id AND position < :before
                AND content ILIKE ALL(CAST(:patterns AS text[]))
            ORDER BY position DESC LIMIT :limit
        ) UNION (
            SELECT position FROM messages
            WHERE user_id = :user_id AND session_id = :name AND position >= 0 AND position < :before
            ORDER BY position DESC LIMIT :limit
        ) UNION (
            SELECT position FROM ties
            WHERE user_id = :user_id AND memory_id BETWEEN :id_from AND :id_to AND position + 0 < :before
        ) ORDER BY position DESC LIMIT :limit
    ) places, LATERAL (SELECT * FROM messages WHERE user_id = :user_id AND position = places.position LIMIT 1) m
) page ORDER BY position DESC;
