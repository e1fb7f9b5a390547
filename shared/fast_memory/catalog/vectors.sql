-- name: lease
INSERT INTO catalog AS c (is_the_row, embedding_until) VALUES (true, :until)
ON CONFLICT (is_the_row) DO UPDATE SET embedding_until = :until
WHERE c.embedding_until IS NULL OR c.embedding_until <= :now OR c.embedding_until = :until
RETURNING CAST('true' AS text);

-- name: release
UPDATE catalog SET embedding_until = NULL WHERE is_the_row AND embedding_until = :until;

-- name: done
SELECT to_json(coalesce(max(number) + 1, 0)) FROM catalog_vectors WHERE embedded = :embedded;

-- name: twins
SELECT found.* FROM unnest(CAST(:digests AS text[])) AS wanted (digest), LATERAL (
    SELECT json_build_array(digest, json_build_array(encode(signs, 'hex'), encode(vector, 'hex')))
    FROM catalog_vectors WHERE digest = wanted.digest LIMIT 1
) found;

-- name: save
INSERT INTO catalog_vectors (embedded, number, digest, signs, vector)
SELECT :embedded, number, digest, decode(signs, 'hex'), decode(vector, 'hex')
FROM json_to_recordset(:rows) AS r (number integer, digest text, signs text, vector text)
ON CONFLICT DO NOTHING;

-- name: finish
UPDATE catalog SET embedded = :embedded WHERE is_the_row;

-- name: delete_others
DELETE FROM catalog_vectors WHERE embedded < :embedded OR embedded > :embedded;

-- name: signs
-- Two bytea columns: the numbers of the entries that have a vector, and their signs.
SELECT string_agg(int4send(number), NULL), string_agg(signs, NULL) FROM catalog_vectors
WHERE embedded = :embedded AND length(signs) = :bytes;

-- name: vectors
-- One bytea column.
SELECT string_agg(vector, NULL ORDER BY number) FROM catalog_vectors
WHERE embedded = :embedded AND number = ANY(:numbers);
