-- name: note
INSERT INTO forgotten_in_spaces (user_id, id, positions, at) VALUES (:user_id, :id, :positions, :at);

-- name: drop_notes
DELETE FROM forgotten_in_spaces WHERE user_id = :user_id;

-- name: redate
-- To after the erase's commit, so that it covers the replies that were stored until then.
UPDATE forgotten_in_spaces SET at = :at WHERE user_id = :user_id AND id = :id;

-- name: done
DELETE FROM forgotten_in_spaces WHERE user_id = :user_id AND id = :id;

-- name: replies
SELECT to_json(found) FROM (
    SELECT m.*, {all_ties} FROM (
        SELECT DISTINCT position FROM ties WHERE user_id = :user_id AND space = :space AND kind = 'elsewhere'
            AND (CAST(:positions AS integer[]) IS NULL OR lent_position = ANY(:positions))
    ) places, LATERAL (SELECT * FROM messages WHERE user_id = :user_id AND position = places.position LIMIT 1) m
    WHERE created_at <= :at LIMIT :limit
) found;
