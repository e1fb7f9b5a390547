-- name: progress
-- How far each kind of background work is behind. The counts stop early: only whether it is time matters.
SELECT to_json(progress) FROM (
    SELECT valid.*, c.extract_at, c.summarise_at, c.reserved_until,
        coalesce(c.attempts, 0) AS attempts, coalesce(c.summary_attempts, 0) AS summary_attempts, c.forget_preview,
        waiting.*, unsummarised.*
    FROM (SELECT) always
    LEFT JOIN conversations c ON c.user_id = :user_id AND c.session_id = :session_id,
    LATERAL (
        SELECT summary_is_stale, CASE WHEN NOT summary_is_stale THEN c.summary END AS summary,
            CASE WHEN summary_is_stale THEN -1 ELSE coalesce(c.summary_through, -1) END AS summary_through
        FROM (SELECT coalesce(c.summary IS NOT NULL AND c.summary_until <= :now, false) AS summary_is_stale) checked
    ) valid,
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
                AND position > valid.summary_through
            ORDER BY position LIMIT 500
        ) m
    ) unsummarised
) progress;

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

-- name: reserve
UPDATE conversations SET reserved_until = :until WHERE user_id = :user_id AND session_id = :session_id;
