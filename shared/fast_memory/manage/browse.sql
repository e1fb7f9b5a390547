-- name: memories
SELECT to_json(m) FROM memories m
WHERE user_id = :user_id AND position < :before AND (expires_at IS NULL OR expires_at > :now)
    AND (:status = 'all' OR status = :status)
    AND (CAST(:key AS text) IS NULL OR key = :key)
    AND (CAST(:key_prefix AS text) IS NULL OR starts_with(key, :key_prefix))
    AND (CAST(:category AS text) IS NULL OR category = :category)
    AND (CAST(:subject AS text) IS NULL OR lower(subject) = lower(:subject)
        OR lower(:subject) IN (SELECT lower(alias) FROM json_array_elements_text(aliases) AS alias))
    AND (CAST(:agent_id AS text) IS NULL OR agent_id = :agent_id)
    AND (CAST(:since AS timestamptz) IS NULL OR updated_at >= :since)
ORDER BY position DESC LIMIT :limit;

-- name: sentences
-- A stretch that is tied in two ways is listed once, under the closer kind.
SELECT json_build_object('position', position, 'starts', starts, 'sentence', json_build_object(
    'text', substr(m.content, starts + 1, ends - starts), 'kind', kind, 'session_id', m.session_id, 'message_id', m.id,
    'role', m.role, 'created_at', m.created_at
)) FROM (
    SELECT DISTINCT ON (position, starts) * FROM (
        SELECT position, starts, ends, kind FROM ties WHERE user_id = :user_id AND memory_id = :memory_id OFFSET 0
    ) theirs WHERE (position, starts) > (:after_position, :after_start)
    ORDER BY position, starts, array_position(CAST(:kinds AS text[]), kind) LIMIT :limit
) tie, LATERAL (
    SELECT session_id, id, role, content, created_at FROM messages WHERE user_id = :user_id AND position = tie.position LIMIT 1
) m ORDER BY position, starts;

-- name: user
SELECT {user_as_listed} FROM users WHERE user_id = :user_id AND {is_a_user};

-- name: totals
SELECT json_build_object(
    'memories', count(*) FILTER (WHERE status = 'active'),
    'flagged', count(*) FILTER (WHERE status = 'flagged'),
    'messages', (SELECT count(*) FROM messages WHERE user_id = :user_id),
    'failed', (SELECT count(*) FROM passages WHERE user_id = :user_id AND model = :model AND signs IS NULL)
        + (SELECT count(*) FROM conversations WHERE user_id = :user_id AND summary_attempts >= :most_attempts)
) FROM memories WHERE user_id = :user_id AND (expires_at IS NULL OR expires_at > :now);

-- name: ping
SELECT FROM users WHERE user_id = :user_id;

-- name: history
-- Newest first, as `Memory.age_order` has it. Only the versions on the page are read whole.
SELECT (SELECT to_json(m) FROM memories m WHERE user_id = :user_id AND id = page.id) FROM (
    SELECT versions.id FROM memories named, LATERAL (
        SELECT id, true AS is_current, last_observed_at, position, expires_at FROM memories
        WHERE user_id = :user_id AND slot = named.slot AND status IN ('active', 'flagged')
        UNION ALL
        SELECT id, false, last_observed_at, position, expires_at FROM memories
        WHERE user_id = :user_id AND slot = named.slot AND status IN ('superseded', 'retired')
        OFFSET 0
    ) versions
    WHERE named.user_id = :user_id AND named.id = :memory_id AND (versions.expires_at IS NULL OR versions.expires_at > :now)
    ORDER BY is_current DESC, versions.last_observed_at DESC, versions.position DESC OFFSET :skip LIMIT :limit
) page;
