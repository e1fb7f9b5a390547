-- name: insert
INSERT INTO messages (
    user_id, session_id, id, position, parts, role, name, content, agent_id, metadata, sensitive, flagged, approved,
    outdated_at, extraction, created_at
) SELECT
    :user_id, session_id, id, position, parts, role, name, content, agent_id, metadata, sensitive, flagged, approved,
    outdated_at, extraction, created_at
FROM json_populate_recordset(CAST(NULL AS messages), :rows);

-- name: delete
DELETE FROM messages WHERE user_id = :user_id AND position = ANY(:positions);

-- name: seen
-- Those of these messages that are stored, or once were. Takes pairs of an id and its tombstone, returns the latter.
SELECT to_json(wanted ->> 1) FROM jsonb_array_elements(:rows) AS wanted
WHERE EXISTS (SELECT FROM messages WHERE user_id = :user_id AND session_id = :session_id AND id = wanted ->> 0 OFFSET 0)
    OR EXISTS (SELECT FROM tombstones WHERE user_id = :user_id AND id = wanted ->> 1 OFFSET 0);

-- name: by_ids
SELECT to_json(m) FROM json_to_recordset(:rows) AS wanted (session_id text, message_id text), LATERAL (
    SELECT * FROM messages WHERE user_id = :user_id AND session_id = wanted.session_id AND id = wanted.message_id LIMIT 1
) m;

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

-- name: page
-- Stops soon after `most_bytes`, but never before the second row, so that a caller can tell whether more follow.
SELECT to_json(m) FROM (
    SELECT *, sum(octet_length(content)) OVER (ORDER BY position ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING) AS bytes_before
    FROM (
        SELECT * FROM messages
        WHERE user_id = :user_id AND position > :after AND (CAST(:session_id AS text) IS NULL OR session_id = :session_id)
        ORDER BY position LIMIT :limit
    ) page
) m WHERE coalesce(bytes_before, 0) <= :most_bytes ORDER BY position;

-- name: latest
-- Newest first.
SELECT to_json(m) FROM (
    SELECT *, sum(octet_length(content)) OVER (ORDER BY position DESC) - octet_length(content) AS bytes_after FROM (
        SELECT * FROM messages WHERE user_id = :user_id AND session_id = :session_id AND position >= 0 AND position < :before
        ORDER BY position DESC LIMIT :limit
    ) recent
) m WHERE bytes_after <= :most_bytes ORDER BY position DESC;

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

-- name: pending
SELECT to_json(m) FROM messages m WHERE user_id = :user_id AND session_id = :session_id AND extraction = 'pending'
ORDER BY position LIMIT :limit;

-- name: set_extraction
UPDATE messages SET extraction = :extraction WHERE user_id = :user_id AND position = ANY(:positions);

-- name: in_any_session
SELECT to_json(m) FROM messages m WHERE user_id = :user_id AND id = ANY(:ids);
