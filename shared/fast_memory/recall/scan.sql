-- name: scan
-- Two bytea columns: traits and signs. Packs go as they are, since joining them here takes longer than sending them.
-- The passages after the last pack are joined, and so are those that expire, which seldom share a pack.
WITH owner AS (
    SELECT CASE WHEN packed_revision = revision THEN packed_through ELSE 0 END AS packed_through
    FROM users WHERE user_id = :user_id AND next_position <= :most
)
SELECT traits, CASE WHEN model = :model THEN signs END FROM packs
WHERE user_id = :user_id AND position < (SELECT packed_through FROM owner) AND {for_this_agent} AND expires_at IS NULL
UNION ALL
SELECT string_agg(traits, NULL), string_agg(CASE WHEN model = :model THEN signs END, NULL) FROM (
    SELECT traits, signs, sign_bits, model, agent_id FROM packs
    WHERE user_id = :user_id AND position < (SELECT packed_through FROM owner) AND expires_at > :lasting_past
    UNION ALL
    SELECT traits, {sign_bytes}, length(signs), model, agent_id FROM passages
    WHERE user_id = :user_id AND position >= (SELECT packed_through FROM owner)
        AND (expires_at IS NULL OR expires_at > :lasting_past)
) p WHERE {for_this_agent} GROUP BY CASE WHEN model = :model THEN sign_bits END;
