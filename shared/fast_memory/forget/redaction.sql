-- name: quoting
-- The memories with these ids, and those with an untied quote that may hold one of the words.
SELECT to_json(m) FROM (
    SELECT unnest(CAST(:ids AS text[])) AS id
    UNION
    SELECT id FROM memories WHERE user_id = :user_id AND untied AND quote IS NOT NULL
        AND lower(quote || CAST(sources AS text)) LIKE ANY(:patterns)
) quoting, LATERAL (SELECT * FROM memories WHERE user_id = :user_id AND id = quoting.id LIMIT 1) m;

-- name: summaries
SELECT to_json(c) FROM (
    SELECT session_id, summary, summary_through FROM conversations WHERE user_id = :user_id AND summary IS NOT NULL
        AND (session_id = ANY(:session_ids) OR lower(summary) LIKE ANY(:patterns))
) c;

-- name: has_loose_text
-- Whether a quote or a summary could repeat a fact with no message to lead to it.
SELECT to_json(
    (SELECT min(position) FROM memories WHERE user_id = :user_id AND untied AND quote IS NOT NULL) IS NOT NULL
    OR EXISTS (SELECT FROM conversations WHERE user_id = :user_id)
);
