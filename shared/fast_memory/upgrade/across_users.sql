-- name: behind
SELECT to_json(user_id) FROM users WHERE format < :format LIMIT 500;

-- name: with_stale_packs
SELECT to_json(user_id) FROM users WHERE packed_through > 0 AND packed_revision <> revision LIMIT 500;

-- name: delete_packs_of_the_erased
DELETE FROM packs p WHERE NOT EXISTS (SELECT FROM users u WHERE u.user_id = p.user_id AND p.position < u.packed_through);
