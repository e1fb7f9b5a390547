-- name: range
-- Everything from a position up. Returns how many memories, past versions and messages that was.
WITH gone_memories AS (DELETE FROM memories WHERE user_id = :user_id AND position >= :position RETURNING status, expires_at),
    gone_messages AS (DELETE FROM messages WHERE user_id = :user_id AND position >= :position RETURNING 1),
    gone_ties AS (DELETE FROM ties WHERE user_id = :user_id AND position >= :position),
    gone_passages AS (DELETE FROM passages WHERE user_id = :user_id AND position >= :position),
    gone_packs AS (DELETE FROM packs WHERE user_id = :user_id AND position >= :position),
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
    gone_responses AS (DELETE FROM responses WHERE user_id = :user_id),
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

-- name: next_generation
UPDATE users SET generation = :generation WHERE user_id = :user_id;
