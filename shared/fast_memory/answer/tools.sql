-- name: by_label
-- A label is the start of an id, and ids are hexadecimal.
SELECT to_json(m) FROM memories m WHERE user_id = :user_id AND id >= :label AND id < :label || 'g' AND status = 'active'
    AND (expires_at IS NULL OR expires_at > :now) AND {memory_in_scope} LIMIT 2;

-- name: save_preview
INSERT INTO conversations (user_id, session_id, forget_preview) VALUES (:user_id, :session_id, :preview)
ON CONFLICT (user_id, session_id) DO UPDATE SET forget_preview = excluded.forget_preview;
