-- name: hide_passages
-- From recall only: a forget still finds the message through its terms.
UPDATE passages SET expires_at = :now WHERE user_id = :user_id AND position = ANY(:positions);
