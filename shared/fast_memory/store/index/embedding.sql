-- name: first_unembedded
WITH p AS (SELECT * FROM passages WHERE {unembedded} ORDER BY position LIMIT :limit) SELECT {text_to_embed};

-- name: latest_unembedded
WITH p AS (SELECT * FROM passages WHERE {unembedded} ORDER BY position DESC LIMIT :limit)
SELECT {text_to_embed} ORDER BY p.position DESC;

-- name: twins
-- Vectors of texts that were embedded before.
SELECT json_build_object('digest', wanted.digest, 'vector', encode(v.vector, 'hex'), 'signs', (
    SELECT signs FROM passages WHERE user_id = :user_id AND position = v.position
)) FROM unnest(CAST(:digests AS text[])) AS wanted (digest),
    LATERAL (SELECT position, vector FROM vectors WHERE user_id = :user_id AND digest = wanted.digest LIMIT 1) v;

-- name: save_vectors
-- Only for passages that are still there, and only if no forget has come in between.
WITH saved AS (
    UPDATE passages p SET model = :model, signs = CAST(r.signs AS bit varying)
    FROM json_to_recordset(:rows) AS r (position integer, digest text, signs text, vector text)
    WHERE p.user_id = :user_id AND p.position = ANY(:positions) AND p.position = r.position
        AND (SELECT secret FROM users WHERE user_id = :user_id AND embedding_until = :lease) = :secret
    RETURNING r.*
), refused AS (
    DELETE FROM vectors WHERE user_id = :user_id AND position = ANY(ARRAY(SELECT position FROM saved WHERE vector IS NULL))
)
INSERT INTO vectors (user_id, position, digest, vector)
SELECT :user_id, position, digest, decode(vector, 'hex') FROM saved WHERE vector IS NOT NULL
ON CONFLICT (user_id, position) DO UPDATE SET digest = excluded.digest, vector = excluded.vector;

-- name: advance_embedded
UPDATE users u SET revision = revision + :changes, packed_revision = packed_revision + :changes, embedded_with = :model,
    embedded_through = coalesce((
        SELECT position FROM passages WHERE user_id = :user_id AND model IS DISTINCT FROM :model
            AND position >= CASE WHEN u.embedded_with = :model THEN u.embedded_through ELSE 0 END
        ORDER BY position LIMIT 1
    ), next_position)
WHERE user_id = :user_id AND embedding_until = :lease
RETURNING CAST(embedded_through < next_position AS text);

-- name: lease
UPDATE users SET embedding_until = :until
WHERE user_id = :user_id AND (embedding_until IS NULL OR embedding_until <= :now OR embedding_until = :until)
    AND (embedded_through < next_position OR embedded_with IS DISTINCT FROM :model)
RETURNING CAST('true' AS text);

-- name: lease_unless_busy
UPDATE users SET embedding_until = :now WHERE user_id = :user_id AND EXISTS (
    SELECT FROM users WHERE user_id = :user_id AND revision = :revision AND (embedding_until IS NULL OR embedding_until < :now)
    FOR UPDATE SKIP LOCKED
);

-- name: release
UPDATE users SET embedding_until = NULL WHERE user_id = :user_id AND embedding_until = :until;

-- name: retry
WITH refused AS (
    UPDATE passages SET model = NULL WHERE user_id = :user_id AND model IS NOT NULL AND signs IS NULL RETURNING position
)
UPDATE users SET embedded_through = least(embedded_through, (SELECT min(position) FROM refused)),
    revision = revision + 1, packed_revision = packed_revision + 1
WHERE user_id = :user_id AND EXISTS (SELECT FROM refused);
