-- name: speakers
SELECT to_json(min(subject)) FROM memories WHERE user_id = :user_id AND subject IS NOT NULL AND by_subject
GROUP BY lower(subject) LIMIT 2;

-- name: drawn_from
-- The memories that these messages are a source of, and those of their conversations that no tie leads to.
SELECT to_json(m) FROM (
    SELECT memory_id AS id FROM ties WHERE user_id = :user_id AND position = ANY(:positions) AND kind = 'source'
    UNION
    SELECT id FROM memories WHERE user_id = :user_id AND untied AND quote IS NOT NULL
        AND jsonb_path_query_array(sources, '$[*].session_id') ?| CAST(:session_ids AS text[])
) drawn, LATERAL (SELECT * FROM memories WHERE user_id = :user_id AND id = drawn.id LIMIT 1) m;

-- name: conversation
-- All of its messages, newest first, with the text of only so many.
SELECT to_json(m) FROM (
    SELECT session_id, id, position, parts, role, name, agent_id, sensitive, flagged, created_at, extraction,
        CASE WHEN row_number() OVER (ORDER BY position DESC) <= :with_text THEN left(content, 20000) ELSE '' END AS content
    FROM messages WHERE user_id = :user_id AND session_id = :session_id
) m ORDER BY position DESC;

-- name: messages
SELECT to_json(m) FROM messages m WHERE user_id = :user_id AND id = ANY(:ids);
