-- name: save
-- A turn that a forget overtakes after it was stored is asked again under the same id.
INSERT INTO responses (user_id, id, previous_id, session_id, agent_id, question_ids, steps, texts, loans, created_at)
SELECT :user_id, id, previous_id, session_id, agent_id, question_ids, steps, texts, :loans, created_at
FROM json_populate_record(CAST(NULL AS responses), :row)
ON CONFLICT (user_id, id) DO UPDATE SET steps = excluded.steps, texts = excluded.texts, loans = excluded.loans;

-- name: chain
WITH RECURSIVE chain AS (
    SELECT *, 1 AS links, coalesce(octet_length(CAST(texts AS text)), 0) AS bytes FROM responses
    WHERE user_id = :user_id AND id = ANY(:ids) AND created_at >= :since AND {for_this_agent}
    UNION ALL
    SELECT earlier.*, chain.links + 1, chain.bytes + coalesce(octet_length(CAST(earlier.texts AS text)), 0)
    FROM chain, LATERAL (
        SELECT * FROM responses
        WHERE user_id = :user_id AND id = chain.previous_id AND created_at >= :since AND {for_this_agent} LIMIT 1
    ) earlier
    WHERE (chain.links > 1 OR chain.id = :last_id) AND chain.links < :limit AND chain.bytes < :most_bytes
) SELECT to_json(chain) FROM chain;

-- name: borrowing
SELECT to_json(r) FROM responses r WHERE user_id = :user_id AND loans && :loans AND created_at <= :at LIMIT :limit;

-- name: said
SELECT to_json(found) FROM (
    SELECT m.*, {all_ties} FROM json_array_elements(:rows) AS wanted, LATERAL (
        SELECT * FROM messages
        WHERE user_id = :user_id AND session_id = wanted ->> 0 AND id = wanted ->> 1 AND {message_in_scope} LIMIT 1
    ) m
) found;

-- name: last_wish
SELECT to_json(max(updated_at)) FROM memories WHERE user_id = :user_id AND erase_at IS NOT NULL;

-- name: delete_orphans
DELETE FROM responses r WHERE user_id = :user_id AND session_id = ANY(:session_ids) AND NOT EXISTS (
    SELECT FROM messages WHERE user_id = :user_id AND session_id = r.session_id OFFSET 0
);

-- name: drop_texts
UPDATE responses SET texts = NULL WHERE user_id = :user_id AND texts IS NOT NULL;

-- name: drop_texts_of_turns
UPDATE responses SET texts = NULL WHERE user_id = :user_id AND texts IS NOT NULL AND question_ids && :message_ids;

-- name: delete_old
DELETE FROM responses WHERE user_id = :user_id AND id = ANY(ARRAY(
    SELECT id FROM responses WHERE user_id = :user_id AND created_at < :before LIMIT :limit
));
