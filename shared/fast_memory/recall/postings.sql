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
-- comes twice. OFFSET 0 keeps each range a lookup in the index. Patterns, if there are any, read the user's whole part of it.
SELECT p.term, string_agg(substr(array_send(p.positions), 21), '')
FROM generate_series(0, (SELECT next_position / :block_size FROM users WHERE user_id = :user_id)) AS blocks (block),
    unnest(CAST(:firsts AS text[]), CAST(:lasts AS text[])) AS wanted (first, last),
    LATERAL (
        SELECT term, positions FROM postings
        WHERE user_id = :user_id AND block = blocks.block AND term BETWEEN wanted.first AND wanted.last OFFSET 0
    ) p
GROUP BY p.term
UNION ALL
SELECT term, string_agg(substr(array_send(positions), 21), '') FROM postings
WHERE user_id = :user_id AND cardinality(CAST(:patterns AS text[])) > 0
    AND octet_length(term) >= :shortest AND term LIKE ANY (CAST(:patterns AS text[]))
GROUP BY term;
