-- name: behind
SELECT to_json(user_id) FROM users WHERE format < :format LIMIT 500;

-- name: with_stale_packs
SELECT to_json(user_id) FROM users WHERE packed_through > 0 AND packed_revision <> revision LIMIT 500;

-- name: user_further_on
SELECT to_json(user_id) FROM users WHERE user_id > :after ORDER BY user_id OFFSET :users LIMIT 1;

-- name: delete_left_responses
DELETE FROM responses r WHERE user_id > :after AND user_id <= :through
    AND NOT EXISTS (SELECT FROM users u WHERE u.user_id = r.user_id);

-- name: drop_left_texts
-- The user's row has stayed, or has been made again. Texts last only as long as the messages that began their turn.
UPDATE responses r SET texts = NULL WHERE user_id > :after AND user_id <= :through AND texts IS NOT NULL AND NOT EXISTS (
    SELECT FROM messages m WHERE m.user_id = r.user_id AND m.session_id = r.session_id AND m.id = ANY(r.question_ids)
        AND m.user_id > :after AND m.user_id <= :through
);

-- name: delete_left_ties
DELETE FROM ties t WHERE user_id > :after AND user_id <= :through
    AND NOT EXISTS (SELECT FROM messages m WHERE m.user_id = t.user_id AND m.position = t.position
        AND m.user_id > :after AND m.user_id <= :through);  -- or a merge join would start at the first user every time

-- name: delete_left_packs
DELETE FROM packs p WHERE user_id > :after AND user_id <= :through
    AND NOT EXISTS (SELECT FROM users u WHERE u.user_id = p.user_id AND p.position < u.packed_through);
