-- These read across users. Only the schedule and the owner's two lists do.

-- name: with_expired
SELECT to_json(user_id) FROM (
    SELECT user_id FROM memories WHERE expires_at <= :now AND position >= 0 LIMIT :limit
) due GROUP BY user_id;

-- name: with_old_history
SELECT to_json(user_id) FROM (
    SELECT user_id FROM memories WHERE status IN ('superseded', 'retired') AND position >= 0 AND updated_at < :before
    ORDER BY updated_at LIMIT :limit
) due GROUP BY user_id;

-- name: with_old_messages
SELECT to_json(user_id) FROM (
    (SELECT user_id FROM messages WHERE created_at < :before AND position >= 0 ORDER BY created_at LIMIT :limit)
    UNION ALL (SELECT user_id FROM messages WHERE :extracted AND extraction = 'done' AND position >= 0 LIMIT :limit)
) due GROUP BY user_id;

-- name: with_old_responses
SELECT to_json(user_id) FROM (SELECT user_id FROM responses WHERE created_at < :before LIMIT :limit) due GROUP BY user_id;

-- name: with_over_the_cap
-- Or who may be: they have changed since they were last counted.
SELECT to_json(user_id) FROM users WHERE next_position > 0 AND {most_extracted} > :cap ORDER BY {most_extracted} LIMIT :limit;

-- name: with_stale_cache
SELECT to_json(u) FROM users u WHERE stale_cache LIMIT :limit;

-- name: to_erase
SELECT json_build_array(user_id, json_agg(id)) FROM (
    SELECT user_id, id FROM memories WHERE erase_at <= :now LIMIT :limit
) due GROUP BY user_id;

-- name: next_due
-- The first moment at which time alone gives the schedule work. A new kind of timed work must be added here.
SELECT to_json(extract(epoch FROM min(due))) FROM (
    SELECT min(expires_at) AS due FROM memories WHERE position >= 0
    UNION ALL SELECT min(erase_at) FROM memories
    UNION ALL SELECT min(least(extract_at, summarise_at)) FROM conversations WHERE :has_model
    UNION ALL SELECT min(created_at) + :responses_days * interval '24 hours' FROM responses
    UNION ALL SELECT min(created_at) + :messages_days * interval '24 hours' FROM messages WHERE position >= 0
    UNION ALL SELECT min(updated_at) + :history_days * interval '24 hours' FROM memories
        WHERE status IN ('superseded', 'retired') AND position >= 0
) kinds;

-- name: unlogged
SELECT entry FROM unlogged_erasures LIMIT :limit;

-- name: users
SELECT to_json(user_id) FROM users WHERE user_id > :after ORDER BY user_id LIMIT :limit;

-- name: replace_secrets
-- The cache may hold answers from after a backup, under revisions that will be used again.
UPDATE users SET secret = replace(CAST(gen_random_uuid() AS text) || CAST(gen_random_uuid() AS text), '-', '')
WHERE user_id = ANY(:user_ids);

-- name: forgotten_in_spaces
SELECT to_json(note) FROM forgotten_in_spaces note ORDER BY at LIMIT :limit;

-- name: borrowers
SELECT to_json(user_id) FROM (
    (
        SELECT DISTINCT user_id FROM ties WHERE space = :space AND user_id > :after AND kind = 'elsewhere'
            AND (CAST(:positions AS integer[]) IS NULL OR lent_position = ANY(:positions))
        ORDER BY user_id LIMIT :limit
    ) UNION SELECT user_id FROM responses WHERE loans && :loans AND user_id > :after
) members ORDER BY user_id LIMIT :limit;
