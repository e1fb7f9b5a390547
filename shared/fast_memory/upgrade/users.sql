-- name: clear_marks
-- Whole messages were marked by searching for a value, often wrongly. A tie without a memory can only be left from a
-- user of this id whom the earlier release erased while both ran.
WITH cleared AS (UPDATE messages SET outdated_at = NULL WHERE user_id = :user_id AND outdated_at IS NOT NULL)
DELETE FROM ties t WHERE user_id = :user_id
    AND NOT EXISTS (SELECT FROM memories WHERE user_id = :user_id AND id = t.memory_id OFFSET 0);

-- name: date_history
-- A version ended when the next was observed. History can now be recalled, so it is as restricted as what followed it.
WITH versions AS (
    SELECT id, lead(observed_at) OVER by_age AS next_observed_at, lead(value #>> '{}') OVER by_age AS next_value,
        bool_or(sensitive AND status = 'active') OVER whole AS now_sensitive, max(agent_id) OVER whole AS now_agent_id
    FROM memories WHERE user_id = :user_id
    WINDOW whole AS (PARTITION BY slot), by_age AS (whole ORDER BY status IN ('active', 'flagged'), observed_at, position)
)
UPDATE memories m SET
    ended_at = least(m.expires_at, CASE WHEN m.status = 'retired' THEN m.last_observed_at
        ELSE greatest(m.observed_at, coalesce(v.next_observed_at, m.updated_at)) END),
    refined = coalesce(m.status = 'superseded' AND m.value #>> '{}' = v.next_value, false),
    sensitive = m.sensitive OR v.now_sensitive, agent_id = coalesce(m.agent_id, v.now_agent_id)
FROM versions v
WHERE m.user_id = :user_id AND m.id = v.id AND m.status IN ('superseded', 'retired') AND m.ended_at IS NULL;

-- name: page
SELECT to_json(m) FROM memories m
WHERE user_id = :user_id AND position > :after 
    AND (status <> 'active' OR quote IS NOT NULL OR sensitive OR agent_id IS NOT NULL OR expires_at IS NOT NULL)
ORDER BY position LIMIT :limit;

-- name: memories_between
SELECT to_json(m) FROM memories m WHERE user_id = :user_id AND position > :after AND position <= :through;

-- name: messages_between
SELECT to_json(m) FROM messages m WHERE user_id = :user_id AND position > :after AND position <= :through;
