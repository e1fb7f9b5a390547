-- name: summary_is_for_another_agent
SELECT to_json(EXISTS (
    SELECT FROM messages WHERE user_id = :user_id AND session_id = :session_id AND NOT coalesce({for_this_agent}, false)
        AND position <= (SELECT summary_through FROM conversations WHERE user_id = :user_id AND session_id = :session_id)
));
