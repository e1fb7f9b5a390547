-- name: summarise_at
UPDATE conversations SET summarise_at = :at, summary_attempts = :attempts
WHERE user_id = :user_id AND session_id = :session_id;

-- name: save
INSERT INTO conversations AS c (user_id, session_id, summary, summary_through) VALUES (:user_id, :session_id, :summary, :through)
ON CONFLICT (user_id, session_id) DO UPDATE SET summary = excluded.summary, summary_through = excluded.summary_through;
