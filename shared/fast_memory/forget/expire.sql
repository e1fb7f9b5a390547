-- name: expired
SELECT to_json(m) FROM memories m WHERE user_id = :user_id AND expires_at <= :now LIMIT :limit;

-- name: old_history
SELECT to_json(m) FROM memories m
WHERE user_id = :user_id AND status IN ('superseded', 'retired') AND updated_at < :before LIMIT :limit;

-- name: old_messages
SELECT to_json(m) FROM (
    SELECT session_id, id, position, parts, role, '' AS content, created_at FROM messages
    WHERE user_id = :user_id AND (created_at < :before OR (:extracted AND extraction = 'done')) LIMIT :limit
) m;

-- name: over_the_cap
-- The least worth keeping: importance first, then how lately and how often the user said it.
SELECT to_json(m) FROM memories m
WHERE user_id = :user_id AND status = 'active' AND source = 'extracted' AND NOT (pinned OR stated_directly)
ORDER BY importance + 0.1 * ln(times_observed)
    + 0.3 / (1 + greatest(0, extract(epoch FROM CAST(:now AS timestamptz) - last_observed_at)) / (30 * 86400)) DESC,
    position DESC
OFFSET :cap LIMIT :limit;

-- name: within_the_cap
UPDATE users SET capped_to = :cap, capped_revision = revision WHERE user_id = :user_id;

-- name: drop_summaries
-- Those that cover a message which is too old to keep. Takes pairs of a conversation and a position. Messages age out
-- one by one, so a summary is written again only when its conversation is next used.
UPDATE conversations c SET summary = NULL, summary_through = -1 FROM jsonb_array_elements(:rows) AS gone
WHERE c.user_id = :user_id AND c.session_id = gone ->> 0 AND c.summary_through >= CAST(gone ->> 1 AS integer);

-- name: untie
-- The quotes outlive these messages, and their ties do not.
UPDATE memories SET untied = true WHERE user_id = :user_id AND id = ANY(ARRAY(
    SELECT memory_id FROM ties WHERE user_id = :user_id AND position = ANY(:positions) AND kind = 'source'
));
