-- name: add_passages
-- A memory whose text is unchanged keeps its position, and with it its vector.
INSERT INTO passages (user_id, position, part, starts, ends, traits, agent_id, expires_at)
SELECT :user_id, position, part, starts, ends, decode(traits, 'hex'), agent_id, expires_at
FROM json_to_recordset(:rows) AS r (
    position integer, part smallint, starts integer, ends integer, traits text, agent_id text, expires_at timestamptz
)
ON CONFLICT (user_id, position) DO UPDATE SET
    traits = excluded.traits, agent_id = excluded.agent_id, expires_at = excluded.expires_at;

-- name: rewrite_traits
-- A message that was rewritten may now split into more pieces than it has, and `part` keeps those off the next item.
UPDATE passages p SET traits = decode(r.traits, 'hex')
FROM json_to_recordset(:rows) AS r (position integer, part smallint, traits text)
WHERE p.user_id = :user_id AND p.position = r.position AND p.part = r.part AND p.traits <> decode(r.traits, 'hex');

-- name: add_postings
INSERT INTO postings AS p (user_id, block, term, positions)
SELECT :user_id, :block, key, CAST(value AS integer[]) FROM json_each_text(:terms)
ON CONFLICT (user_id, block, term) DO UPDATE SET positions = p.positions || excluded.positions;

-- name: remove_passages
WITH removed AS (DELETE FROM vectors WHERE user_id = :user_id AND position = ANY(:positions))
DELETE FROM passages WHERE user_id = :user_id AND position = ANY(:positions);

-- name: remove_postings
-- Goes by position and not by term, so that nothing is left even if the text would now be split differently.
-- :bits has the :positions again, counted from the block's :first, since a bit is quicker to look up.
WITH emptied AS (
    DELETE FROM postings WHERE user_id = :user_id AND block = :block AND positions <@ CAST(:positions AS integer[])
)
UPDATE postings SET positions = ARRAY(
    SELECT p FROM unnest(positions) AS p WHERE get_bit((SELECT decode(:bits, 'hex')), p - :first) = 0
)
WHERE user_id = :user_id AND block = :block
    AND positions && CAST(:positions AS integer[]) AND NOT positions <@ CAST(:positions AS integer[]);
