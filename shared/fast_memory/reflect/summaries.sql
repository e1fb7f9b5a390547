-- name: summarise_at
UPDATE conversations SET summarise_at = :at, summary_attempts = :attempts
WHERE user_id = :user_id AND session_id = :session_id;

-- name: save
-- It lasts until the first sentence that it covers is outdated.
INSERT INTO conversations AS c (user_id, session_id, summary, summary_through, summary_until)
SELECT :user_id, :session_id, :summary, :through, min(t.outdated_at) FROM ties t, LATERAL (
    SELECT session_id FROM messages WHERE user_id = :user_id AND position = t.position LIMIT 1
) m WHERE t.user_id = :user_id AND t.outdated_at > :now AND t.kind IN ('source', 'echo') AND t.position <= :through
    AND m.session_id = :session_id
ON CONFLICT (user_id, session_id) DO UPDATE SET
    summary = excluded.summary, summary_through = excluded.summary_through, summary_until = excluded.summary_until;
