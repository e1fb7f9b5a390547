-- name: scan
-- Two bytea columns: traits and signs. A NULL separator is a tenth faster than an empty one.
SELECT string_agg(traits, NULL), string_agg(CASE WHEN model = :model THEN signs END, NULL)
FROM (SELECT packed_through FROM users WHERE user_id = :user_id AND next_position <= :most) u, LATERAL (
    SELECT traits, signs, sign_bits, model, agent_id, expires_at FROM packs
    WHERE user_id = :user_id AND position < packed_through
    UNION ALL
    SELECT traits, {sign_bytes}, length(signs), model, agent_id, expires_at FROM passages
    WHERE user_id = :user_id AND position >= packed_through
    OFFSET 0
) p
WHERE {for_this_agent} AND (expires_at IS NULL OR expires_at > :lasting_past)
GROUP BY CASE WHEN model = :model THEN sign_bits END;
