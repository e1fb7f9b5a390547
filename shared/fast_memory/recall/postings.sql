-- name: postings
-- One bytea for each term, in order: its blocks' arrays in binary, without their headers.
SELECT (
    SELECT string_agg(substr(array_send(p.positions), 21), '')
    FROM generate_series(0, (SELECT next_position / :block_size FROM users WHERE user_id = :user_id)) AS blocks (block),
        LATERAL (
            SELECT positions FROM postings WHERE user_id = :user_id AND block = blocks.block AND term = wanted.term LIMIT 1
        ) p
) FROM unnest(CAST(:terms AS text[])) WITH ORDINALITY AS wanted (term, place) ORDER BY place;

-- name: postings_alike
-- Each term that lies in one of the ranges or fits one of the patterns, and a bytea as above. A term that does both
-- comes twice. A range is a lookup in the index, which OFFSET 0 keeps apart from the join. Patterns read all of a
-- block's terms, so they are tried on the last two blocks, and on older ones only if they hold one of the :markers.
WITH blocks AS (
    SELECT block, block >= last - 1 AS is_recent
    FROM (SELECT next_position / :block_size AS last FROM users WHERE user_id = :user_id) u, generate_series(0, last) AS block
)
SELECT p.term, string_agg(substr(array_send(p.positions), 21), '')
FROM blocks, unnest(CAST(:firsts AS text[]), CAST(:lasts AS text[])) AS wanted (first, last),
    LATERAL (
        SELECT term, positions FROM postings
        WHERE user_id = :user_id AND block = blocks.block AND term BETWEEN wanted.first AND wanted.last OFFSET 0
    ) p
GROUP BY p.term
UNION ALL
SELECT p.term, string_agg(substr(array_send(p.positions), 21), '')
FROM (
    SELECT block FROM blocks WHERE cardinality(CAST(:patterns AS text[])) > 0 AND (is_recent OR EXISTS (
        SELECT FROM unnest(CAST(:markers AS text[])) AS marker, LATERAL (
            SELECT FROM postings WHERE user_id = :user_id AND block = blocks.block AND term = marker LIMIT 1
        ) marked
    )) OFFSET 0
) searched, LATERAL (
    SELECT term, positions FROM postings WHERE user_id = :user_id AND block = searched.block
        AND octet_length(term) >= :shortest AND term LIKE ANY (CAST(:patterns AS text[])) OFFSET 0
) p
GROUP BY p.term;

-- name: related
-- Each of the first terms that the user has said, and a bytea as above.
SELECT p.term, string_agg(substr(array_send(p.positions), 21), '')
FROM (
    SELECT last, (string_to_array(:terms, ' '))[1 : greatest(8, :lookups / (last + 1))] AS wanted
    FROM (SELECT next_position / :block_size AS last FROM users WHERE user_id = :user_id) u OFFSET 0
) w, generate_series(0, last) AS blocks (block), LATERAL (
    SELECT term, positions FROM postings WHERE user_id = :user_id AND block = blocks.block AND term = ANY(wanted) OFFSET 0
) p
GROUP BY p.term;
