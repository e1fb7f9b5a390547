-- name: containing
-- The messages that hold any of these terms.
SELECT to_json(m) FROM (
    SELECT DISTINCT passage.owner FROM generate_series(0, :last_block) AS blocks (block),
        LATERAL (
            SELECT unnest(positions) AS position FROM postings
            WHERE user_id = :user_id AND block = blocks.block AND term = ANY(:terms) OFFSET 0
        ) hit,
        LATERAL (
            SELECT position - part AS owner FROM passages WHERE user_id = :user_id AND position = hit.position LIMIT 1
        ) passage
) owners, LATERAL (SELECT * FROM messages WHERE user_id = :user_id AND position = owners.owner LIMIT 1) m;

-- name: restrict
-- A message inherits the restrictions of the facts drawn from it, and so do the replies that may repeat it. A summary
-- that covers a message which is now hidden is dropped.
WITH restriction AS (
    SELECT target.position, bool_or(r.sensitive) AS sensitive, bool_or(r.flagged) AS flagged,
        max(r.agent_id) AS agent_id, min(r.outdated_at) AS outdated_at
    FROM json_to_recordset(:rows) AS r (
        session_id text, message_id text, sensitive boolean, flagged boolean, agent_id text, outdated_at timestamptz
    ), LATERAL (
        SELECT position FROM messages WHERE user_id = :user_id AND session_id = r.session_id AND id = r.message_id LIMIT 1
    ) source, LATERAL (
        SELECT position, count(*) FILTER (WHERE role = 'user') OVER (ORDER BY position) AS questions FROM messages
        WHERE user_id = :user_id AND session_id = r.session_id AND position >= 0 AND position >= source.position
        ORDER BY position LIMIT 20
    ) target
    WHERE target.questions <= 1
    GROUP BY target.position
), change AS (
    SELECT r.*, was.session_id, (r.sensitive OR r.flagged) AND NOT (was.sensitive OR was.flagged) AS hidden
    FROM restriction r, LATERAL (SELECT * FROM messages WHERE user_id = :user_id AND position = r.position LIMIT 1) was
), restricted AS (
    UPDATE messages m SET sensitive = m.sensitive OR c.sensitive, flagged = m.flagged OR c.flagged,
        agent_id = coalesce(m.agent_id, c.agent_id), outdated_at = least(m.outdated_at, c.outdated_at)
    FROM change c
    WHERE m.user_id = :user_id AND m.position = ANY(ARRAY(SELECT position FROM change)) AND m.position = c.position
)
UPDATE conversations v SET summary = NULL, summary_through = -1 FROM change c
WHERE v.user_id = :user_id AND v.session_id = c.session_id AND c.hidden AND v.summary_through >= c.position;

-- name: release
-- Undoes `flagged` for an approved memory's source and its reply, unless another flagged memory holds them back.
UPDATE messages SET flagged = false, approved = true WHERE user_id = :user_id AND position = ANY(ARRAY(
    SELECT target.position FROM messages source, LATERAL (
        SELECT position, count(*) FILTER (WHERE role = 'user') OVER (ORDER BY position) AS questions FROM messages
        WHERE user_id = :user_id AND session_id = :session_id AND position >= 0 AND position >= source.position
        ORDER BY position LIMIT 20
    ) target
    WHERE source.user_id = :user_id AND source.session_id = :session_id AND source.id = :message_id
        AND target.questions <= 1
)) AND NOT EXISTS (
    SELECT FROM memories WHERE user_id = :user_id AND status = 'flagged' AND sources @> jsonb_build_array(
        jsonb_build_object('session_id', CAST(:session_id AS text), 'message_id', CAST(:message_id AS text))
    )
);

-- name: outdate
UPDATE messages SET outdated_at = least(outdated_at, :at) WHERE user_id = :user_id AND position = ANY(:positions);

-- name: ending
-- Values, each with the time at which it stops holding: those with an expiry and, given `since`, those replaced after it.
SELECT json_build_array(value, max(ends_at)) FROM (
    SELECT value #>> '{}' AS value, expires_at AS ends_at FROM memories
    WHERE user_id = :user_id AND expires_at IS NOT NULL AND status = 'active'
    UNION ALL
    SELECT past.value #>> '{}', coalesce(present.observed_at, past.last_observed_at) FROM memories past
    LEFT JOIN LATERAL (
        SELECT observed_at, value FROM memories
        WHERE user_id = :user_id AND slot = past.slot AND status IN ('active', 'flagged') LIMIT 1
    ) present ON true
    WHERE CAST(:since AS timestamptz) IS NOT NULL AND past.user_id = :user_id AND past.status IN ('superseded', 'retired')
        AND past.value #>> '{}' IS DISTINCT FROM present.value #>> '{}'
        AND coalesce(present.observed_at, past.last_observed_at) > :since
) ending WHERE value IS NOT NULL GROUP BY value LIMIT 2000;
