-- name: summary
UPDATE conversations c SET summary = :summary, summary_through = m.position,
    summary_until = (SELECT min(outdated_at) FROM ties WHERE user_id = :user_id AND outdated_at > :now AND position <= m.position)
FROM messages m
WHERE c.user_id = :user_id AND c.session_id = :session_id AND c.summary IS NULL
    AND m.user_id = :user_id AND m.session_id = :session_id AND m.id = :last;

-- name: system_slots
SELECT to_json(wanted.slot) FROM unnest(CAST(:slots AS text[])) AS wanted (slot) WHERE EXISTS (
    SELECT FROM memories WHERE user_id = :user_id AND slot = wanted.slot AND status IN ('active', 'flagged') AND source = 'system'
    OFFSET 0
);
