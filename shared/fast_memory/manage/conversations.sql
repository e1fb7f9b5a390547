-- name: conversations
-- Steps through the index from one conversation's last message to the next one's, so it reads a row for each
-- conversation and not for each message. Only those on the page are counted.
WITH RECURSIVE last_messages AS (
    (
        SELECT session_id, created_at FROM messages WHERE user_id = :user_id AND position >= 0
        ORDER BY session_id DESC, position DESC LIMIT 1
    ) UNION ALL SELECT following.* FROM last_messages previous, LATERAL (
        SELECT session_id, created_at FROM messages
        WHERE user_id = :user_id AND position >= 0 AND session_id < previous.session_id
        ORDER BY session_id DESC, position DESC LIMIT 1
    ) following
)
SELECT to_json(conversation) FROM (
    SELECT page.*, first_message.*, (
        SELECT count(*) FROM messages WHERE user_id = :user_id AND session_id = page.session_id AND position >= 0
    ) AS messages FROM (
        SELECT session_id, created_at AS last_message_at FROM last_messages
        WHERE (created_at, session_id) < (:before_time, :before_id)
        ORDER BY created_at DESC, session_id DESC LIMIT :limit
    ) page, LATERAL (
        SELECT created_at AS started_at, left(content, :opening) AS opening FROM messages
        WHERE user_id = :user_id AND session_id = page.session_id AND position >= 0 ORDER BY position LIMIT 1
    ) first_message
) conversation ORDER BY last_message_at DESC, session_id DESC;
