-- name: purged
-- Unless another forget has come since.
UPDATE users SET stale_cache = false WHERE user_id = :user_id AND secret = :secret;
