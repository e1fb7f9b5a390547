-- name: summary
UPDATE conversations c SET summary = :summary, summary_through = m.position FROM messages m
WHERE c.user_id = :user_id AND c.session_id = :session_id AND c.summary IS NULL
    AND m.user_id = :user_id AND m.session_id = :session_id AND m.id = :last;
