-- name: settle_slots
-- After a forget. A slot with history left stays closed to anything older than that history. One with nothing left
-- loses its tombstone, whose name is a hash of a key that could be guessed.
WITH slots AS (
    SELECT wanted.slot, (
        SELECT max(last_observed_at) FROM memories
        WHERE user_id = :user_id AND slot = wanted.slot AND status IN ('superseded', 'retired')
    ) AS closed_at FROM unnest(CAST(:slots AS text[])) AS wanted (slot)
), reopened AS (
    DELETE FROM tombstones WHERE user_id = :user_id AND id = ANY(ARRAY(
        SELECT unnest(ARRAY[slot, :system || slot]) FROM slots WHERE closed_at IS NULL
    ))
)
INSERT INTO tombstones AS t (user_id, id, closed_at) SELECT :user_id, slot, closed_at FROM slots WHERE closed_at IS NOT NULL
ON CONFLICT (user_id, id) DO UPDATE SET closed_at = greatest(t.closed_at, excluded.closed_at);

-- name: drop_summaries
UPDATE conversations SET summary = NULL, summary_through = -1, summarise_at = :now
WHERE user_id = :user_id AND session_id = ANY(:session_ids);

-- name: delete_empty_conversations
DELETE FROM conversations c WHERE user_id = :user_id AND session_id = ANY(:session_ids)
    AND NOT EXISTS (SELECT FROM messages WHERE user_id = :user_id AND session_id = c.session_id OFFSET 0);

-- name: release_ties
-- The text that a doubtful tie covers stays, and so does its restriction: it may still hint at the fact.
WITH theirs AS (
    SELECT memory_id FROM ties WHERE user_id = :user_id AND fact_key = ANY(:fact_keys) UNION SELECT unnest(CAST(:ids AS text[]))
), released AS (
    DELETE FROM ties WHERE user_id = :user_id AND memory_id = ANY(ARRAY(SELECT memory_id FROM theirs))
        AND NOT (kind IN ('reply', 'maybe') AND (sensitive OR agent_id IS NOT NULL))
)
UPDATE ties SET fact_key = NULL, outdated_at = NULL, flagged = false
WHERE user_id = :user_id AND memory_id = ANY(ARRAY(SELECT memory_id FROM theirs))
    AND kind IN ('reply', 'maybe') AND (sensitive OR agent_id IS NOT NULL);
