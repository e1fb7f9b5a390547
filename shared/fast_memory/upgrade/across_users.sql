-- name: behind
SELECT to_json(user_id) FROM users WHERE format < :format LIMIT 500;
