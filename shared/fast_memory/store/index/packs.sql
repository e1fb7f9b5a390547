-- name: unpack
DELETE FROM packs WHERE user_id = :user_id AND position = ANY(ARRAY(
    SELECT p.position FROM ({blocks_to_pack}) blocks, LATERAL (
        SELECT position FROM packs WHERE user_id = :user_id AND position >= start AND position < start + :size OFFSET 0
    ) p
));

-- name: pack
INSERT INTO packs (user_id, position, agent_id, expires_at, model, sign_bits, traits, signs)
SELECT :user_id, p.* FROM ({blocks_to_pack}) blocks, LATERAL (
    SELECT min(position), agent_id, expires_at, model, length(signs), string_agg(traits, NULL), string_agg({sign_bytes}, NULL)
    FROM passages WHERE user_id = :user_id AND position >= start AND position < start + :size
    GROUP BY agent_id, expires_at, model, length(signs)
) p;
