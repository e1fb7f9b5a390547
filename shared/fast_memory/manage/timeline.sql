-- name: timeline
-- Each event, and each past version beside the one that came next. Other words for the same thing are no change.
SELECT to_json(entry) FROM (
    SELECT at, id,
        (SELECT m FROM memories m WHERE user_id = :user_id AND id = page.id) AS memory,
        (SELECT m FROM memories m WHERE user_id = :user_id AND id = page.next_id) AS successor
    FROM (
        SELECT * FROM (
            SELECT id, refined, status = 'active' AS is_current, kind = 'event' AND NOT series AS is_event,
                CASE WHEN status = 'active' THEN coalesce(happened_at, observed_at) ELSE ended_at END AS at,
                lead(id) OVER (PARTITION BY slot ORDER BY status = 'active', last_observed_at, position) AS next_id
            FROM memories
            WHERE user_id = :user_id AND status <> 'flagged' AND (expires_at IS NULL OR expires_at > :now)
        ) versions
        WHERE CASE WHEN is_event THEN is_current ELSE NOT is_current AND NOT refined END
            AND (at, id) < (:before_time, :before_id)
        ORDER BY at DESC, id DESC LIMIT :limit
    ) page
) entry ORDER BY at DESC, id DESC;
