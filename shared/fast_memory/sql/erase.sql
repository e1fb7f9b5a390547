-- name: range
-- Everything from a position up. Returns how many memories, past versions and messages that was.
WITH gone_memories AS (DELETE FROM memories WHERE user_id = :user_id AND position >= :position RETURNING status, expires_at),
    gone_messages AS (DELETE FROM messages WHERE user_id = :user_id AND position >= :position RETURNING 1),
    gone_passages AS (DELETE FROM passages WHERE user_id = :user_id AND position >= :position),
    gone_vectors AS (DELETE FROM vectors WHERE user_id = :user_id AND position >= :position),
    gone_postings AS (DELETE FROM postings WHERE user_id = :user_id AND block >= :block)
SELECT json_build_object(
    'memories', count(*) FILTER (WHERE status IN ('active', 'flagged')),
    'versions', count(*) FILTER (WHERE status IN ('superseded', 'retired')),
    'messages', (SELECT count(*) FROM gone_messages)
) FROM gone_memories;

-- name: rest
WITH gone_conversations AS (DELETE FROM conversations WHERE user_id = :user_id RETURNING summary),
    gone_tombstones AS (DELETE FROM tombstones WHERE user_id = :user_id),
    gone_receipts AS (DELETE FROM receipts WHERE user_id = :user_id),
    gone_user AS (DELETE FROM users WHERE user_id = :user_id AND NOT :keep_user)
SELECT json_build_object('summaries', count(summary)) FROM gone_conversations;

-- name: preview
SELECT json_build_object(
    'memories', count(*) FILTER (WHERE status IN ('active', 'flagged')),
    'versions', count(*) FILTER (WHERE status IN ('superseded', 'retired')),
    'messages', (SELECT count(*) FROM messages WHERE user_id = :user_id),
    'summaries', (SELECT count(summary) FROM conversations WHERE user_id = :user_id)
) FROM memories WHERE user_id = :user_id AND (:system OR source <> 'system');

-- name: system_memories
SELECT to_json(m) FROM memories m WHERE user_id = :user_id AND source = 'system' ORDER BY position;

-- name: conversation
-- All of its messages, newest first, with the text of only so many.
SELECT to_json(m) FROM (
    SELECT session_id, id, position, parts, role, name, agent_id, sensitive, flagged, created_at, extraction,
        CASE WHEN row_number() OVER (ORDER BY position DESC) <= :with_text THEN left(content, 20000) ELSE '' END AS content
    FROM messages WHERE user_id = :user_id AND session_id = :session_id
) m ORDER BY position DESC;

-- name: settle_slots
-- After a forget. A slot with history left stays closed to anything older than that history. One with nothing left
-- loses its tombstone, whose name is a hash of a key that could be guessed.
WITH slots AS (
    SELECT wanted.slot, (
        SELECT max(last_observed_at) FROM memories
        WHERE user_id = :user_id AND slot = wanted.slot AND status IN ('superseded', 'retired')
    ) AS closed_at FROM unnest(CAST(:slots AS text[])) AS wanted (slot)
), reopened AS (
    DELETE FROM tombstones WHERE user_id = :user_id AND id = ANY(ARRAY(SELECT slot FROM slots WHERE closed_at IS NULL))
)
INSERT INTO tombstones AS t (user_id, id, closed_at) SELECT :user_id, slot, closed_at FROM slots WHERE closed_at IS NOT NULL
ON CONFLICT (user_id, id) DO UPDATE SET closed_at = greatest(t.closed_at, excluded.closed_at);
