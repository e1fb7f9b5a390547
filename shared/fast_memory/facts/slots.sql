-- name: current
SELECT to_json(m) FROM unnest(CAST(:slots AS text[])) AS wanted (slot), LATERAL (
    SELECT * FROM memories WHERE user_id = :user_id AND slot = wanted.slot AND status IN ('active', 'flagged') LIMIT 1
) m;

-- name: earlier
-- The past versions of these slots that held between the two times, and the first one after.
SELECT to_json(m) FROM unnest(CAST(:slots AS text[])) AS wanted (slot), LATERAL (
    (SELECT * FROM memories WHERE user_id = :user_id AND slot = wanted.slot AND status IN ('superseded', 'retired')
        AND greatest(last_observed_at, ended_at) >= :earliest AND observed_at <= :latest)
    UNION ALL
    (SELECT * FROM memories WHERE user_id = :user_id AND slot = wanted.slot AND status IN ('superseded', 'retired')
        AND observed_at > :latest ORDER BY observed_at LIMIT 1)
) m;

-- name: events
SELECT to_json(m) FROM unnest(CAST(:keys AS text[])) AS wanted (key), LATERAL (
    SELECT * FROM memories WHERE user_id = :user_id AND key = wanted.key AND kind = 'event' AND status = 'active'
    ORDER BY position DESC LIMIT 100
) m;
