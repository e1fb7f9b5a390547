-- name: quoted
SELECT to_json(m) FROM memories m WHERE user_id = :user_id AND quote IS NOT NULL;

-- name: summaries
SELECT to_json(c) FROM (
    SELECT session_id, summary, summary_through FROM conversations WHERE user_id = :user_id AND summary IS NOT NULL
) c;
