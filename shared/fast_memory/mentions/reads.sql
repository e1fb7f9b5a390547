-- name: around
SELECT to_json(found) FROM (
    SELECT m.*, {all_ties} FROM (
        SELECT DISTINCT near.position FROM json_to_recordset(:rows) AS wanted (session_id text, message_id text), LATERAL (
            SELECT position FROM messages
            WHERE user_id = :user_id AND session_id = wanted.session_id AND id = wanted.message_id LIMIT 1
        ) source, LATERAL (
            (SELECT position FROM messages WHERE user_id = :user_id AND session_id = wanted.session_id AND position >= 0
                AND position < source.position ORDER BY position DESC LIMIT 1)
            UNION ALL
            (SELECT position FROM messages WHERE user_id = :user_id AND session_id = wanted.session_id AND position >= 0
                AND position >= source.position ORDER BY position LIMIT 1 + :following)
        ) near
    ) places, LATERAL (SELECT * FROM messages WHERE user_id = :user_id AND position = places.position LIMIT 1) m
) found;

-- name: at
SELECT to_json(found) FROM (
    SELECT m.*, {all_ties} FROM unnest(CAST(:positions AS integer[])) AS wanted (position),
        LATERAL (SELECT * FROM messages WHERE user_id = :user_id AND position = wanted.position LIMIT 1) m
) found;

-- name: last_said
SELECT to_json(found) FROM (
    SELECT m.*, {all_ties} FROM (
        SELECT * FROM messages WHERE user_id = :user_id AND position >= 0 ORDER BY position DESC LIMIT :limit
    ) m WHERE role = 'user'
) found;

-- name: tied
SELECT to_json(found) FROM (
    SELECT m.*, {all_ties} FROM (
        SELECT position FROM ties WHERE user_id = :user_id AND memory_id = ANY(:ids)
        UNION SELECT position FROM ties WHERE user_id = :user_id AND fact_key = ANY(:fact_keys)
    ) places, LATERAL (SELECT * FROM messages WHERE user_id = :user_id AND position = places.position LIMIT 1) m
) found;

-- name: facts_at_hand
SELECT to_json(m) FROM (
    SELECT t.memory_id AS id FROM (
        SELECT position FROM messages WHERE user_id = :user_id AND session_id = :session_id AND position >= 0
        ORDER BY position DESC LIMIT :recent
    ) recent, LATERAL (
        SELECT memory_id FROM ties WHERE user_id = :user_id AND position = recent.position AND kind IN ('source', 'request')
        OFFSET 0
    ) t
    UNION SELECT watching.id FROM unnest(CAST(:cues AS text[])) AS cues (cue), LATERAL (
        SELECT id FROM memories WHERE user_id = :user_id AND watch = '!' || cue
            AND (agent_id = :agent_id AND status = 'active' AND NOT sensitive AND erase_at IS NULL AND expires_at IS NULL) IS NOT TRUE
        UNION ALL
        (SELECT id FROM memories WHERE user_id = :user_id AND watch = cue AND least(ended_at, expires_at) >= :since LIMIT 5)
    ) watching
    UNION SELECT unnest(CAST(:ids AS text[]))
) wanted, LATERAL (SELECT * FROM memories WHERE user_id = :user_id AND id = wanted.id LIMIT 1) m;
