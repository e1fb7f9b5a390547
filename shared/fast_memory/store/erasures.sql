-- name: hold
INSERT INTO unlogged_erasures (user_id, id, entry) VALUES (:user_id, :id, :entry);

-- name: release
DELETE FROM unlogged_erasures WHERE user_id = :user_id AND id = :id;

-- name: is_waiting
SELECT to_json(EXISTS (SELECT FROM messages WHERE user_id = :user_id AND extraction IN ('pending', 'failed') AND role = 'user'));
