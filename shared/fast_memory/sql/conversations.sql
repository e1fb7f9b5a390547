-- name: progress
-- How far each kind of background work is behind. The counts stop early: only whether it is time matters.
SELECT to_json(progress) FROM (
    SELECT c.summary, coalesce(c.summary_through, -1) AS summary_through, c.extract_at, c.summarise_at,
        coalesce(c.attempts, 0) AS attempts, coalesce(c.summary_attempts, 0) AS summary_attempts, c.forget_preview,
        waiting.*, unsummarised.*
    FROM (SELECT) always
    LEFT JOIN conversations c ON c.user_id = :user_id AND c.session_id = :session_id,
    LATERAL (
        SELECT count(*) AS pending, min(position) AS first_pending FROM (
            SELECT position FROM messages WHERE user_id = :user_id AND session_id = :session_id AND extraction = 'pending'
            ORDER BY position LIMIT 1000
        ) m
    ) waiting,
    LATERAL (
        SELECT count(*) AS unsummarised, coalesce(sum(size), 0) AS unsummarised_bytes FROM (
            SELECT octet_length(content) AS size FROM messages
            WHERE user_id = :user_id AND session_id = :session_id AND position >= 0
                AND position > coalesce(c.summary_through, -1)
            ORDER BY position LIMIT 500
        ) m
    ) unsummarised
) progress;

-- name: summary_is_for_another_agent
SELECT to_json(EXISTS (
    SELECT FROM messages WHERE user_id = :user_id AND session_id = :session_id
        AND agent_id IS NOT NULL AND agent_id IS DISTINCT FROM :agent_id
        AND position <= (SELECT summary_through FROM conversations WHERE user_id = :user_id AND session_id = :session_id)
));

-- name: schedule
-- Work that is due stays due, and work that failed keeps its retry time. Only the wait for idleness is postponed.
INSERT INTO conversations AS c (user_id, session_id, extract_at, summarise_at)
VALUES (:user_id, :session_id, :extract_at, :summarise_at)
ON CONFLICT (user_id, session_id) DO UPDATE SET
    extract_at = CASE WHEN c.attempts > 0 OR (c.extract_at <= :now AND excluded.extract_at > :now)
        THEN coalesce(c.extract_at, excluded.extract_at) ELSE coalesce(excluded.extract_at, c.extract_at) END,
    summarise_at = coalesce(c.summarise_at, excluded.summarise_at);

-- name: ask_for_summary
UPDATE conversations SET summarise_at = :now WHERE user_id = :user_id AND session_id = :session_id AND summarise_at IS NULL;

-- name: due
SELECT to_json(session_id) FROM conversations
WHERE user_id = :user_id AND (extract_at <= :now OR summarise_at <= :now) AND (leased_until IS NULL OR leased_until <= :now)
ORDER BY least(extract_at, summarise_at), session_id LIMIT 1;

-- name: lease
UPDATE conversations SET leased_until = :until
WHERE user_id = :user_id AND session_id = :session_id
    AND (leased_until IS NULL OR leased_until <= :now OR leased_until = :until)
RETURNING CAST('true' AS text);

-- name: release
UPDATE conversations SET leased_until = NULL WHERE user_id = :user_id AND session_id = :session_id AND leased_until = :until;

-- name: extract_at
UPDATE conversations SET extract_at = :at, attempts = :attempts WHERE user_id = :user_id AND session_id = :session_id;

-- name: summarise_at
UPDATE conversations SET summarise_at = :at, summary_attempts = :attempts
WHERE user_id = :user_id AND session_id = :session_id;

-- name: save_summary
INSERT INTO conversations AS c (user_id, session_id, summary, summary_through) VALUES (:user_id, :session_id, :summary, :through)
ON CONFLICT (user_id, session_id) DO UPDATE SET summary = excluded.summary, summary_through = excluded.summary_through;

-- name: summaries
SELECT to_json(c) FROM (
    SELECT session_id, summary, summary_through FROM conversations WHERE user_id = :user_id AND summary IS NOT NULL
) c;

-- name: drop_summaries
UPDATE conversations SET summary = NULL, summary_through = -1, summarise_at = :now
WHERE user_id = :user_id AND session_id = ANY(:session_ids);

-- name: save_preview
INSERT INTO conversations (user_id, session_id, forget_preview) VALUES (:user_id, :session_id, :preview)
ON CONFLICT (user_id, session_id) DO UPDATE SET forget_preview = excluded.forget_preview;

-- name: delete_empty
DELETE FROM conversations c WHERE user_id = :user_id AND session_id = ANY(:session_ids)
    AND NOT EXISTS (SELECT FROM messages WHERE user_id = :user_id AND session_id = c.session_id OFFSET 0);

-- name: retry
WITH retried AS (
    UPDATE messages SET extraction = 'pending' WHERE user_id = :user_id AND extraction = 'failed' RETURNING session_id
)
UPDATE conversations SET extract_at = :now, attempts = 0, summarise_at = :now, summary_attempts = 0
WHERE user_id = :user_id AND (attempts > 0 OR summary_attempts > 0 OR session_id IN (SELECT session_id FROM retried));

-- name: exists
SELECT to_json(true) FROM conversations WHERE user_id = :user_id AND session_id = :session_id;

-- name: restore_summary
UPDATE conversations c SET summary = :summary, summary_through = m.position FROM messages m
WHERE c.user_id = :user_id AND c.session_id = :session_id AND c.summary IS NULL
    AND m.user_id = :user_id AND m.session_id = :session_id AND m.id = :last;
